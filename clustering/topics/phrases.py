"""Every phrase of a list that could be a label: where it occurs, and how much it looks like a name for something."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, intern, kernel, mix, spread, step
from clustering.text.boilerplate import Repeats
from clustering.text.lexicon import LINK, NUMBER, QUERY, STOP, VAGUE, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import BOUND, HYPHEN, INSIDE, NOTHING, SENTENCE, SPACE
from clustering.text.usage import ADJECTIVE, ADVERB, ARTICLE, BARE_VERB, BEFORE_VERB, VERB
from clustering.topics.spelling import Spans
from clustering.tuning import Tuning

LONGEST = 5  # tokens
EXAMPLES = 40  # occurrences from which a label's spelling is chosen

FIRST, LAST, TEXT, PHRASE, NEXT = range(5)  # NEXT is the same phrase's next occurrence, or -1
_ROLE, _GAP, _CAPITAL, _IN_TITLE, _PART = range(5)


class Phrases(NamedTuple):
    occurrences: Ints  # [FIRST to NEXT, occurrence], in the order of the tokens
    forms: Floats  # for each occurrence
    example: Ints  # for each phrase, its first occurrence
    holders: Ints  # how many texts hold it
    form: Floats  # about 1 for a plain noun

    def spans(self, phrase: int, texts: Flags) -> Spans:
        """Some of a phrase's occurrences in the texts, which must have one."""
        return Spans(*_spans(self.occurrences, self.forms, self.example[phrase], texts))


def find(corpus: Corpus, repeats: Repeats, earliest: Ints, alone: Flags, tuning: Tuning) -> Phrases:
    """The phrases that several texts hold, and all those of the texts that may name a topic `alone`."""
    tokens, repeated = corpus.tokens, repeats.repeated > 0
    shared = spread(corpus.term, tokens.text).take(corpus.term) > 1
    shape = np.array((corpus.role, tokens.gap, tokens.capital, tokens.in_title, _parts(corpus)), np.int32)
    occurrences, example, holders = _number(*_runs(corpus.term, tokens.text, shape, shared, alone, earliest), alone)
    # A site's name, and the "and" of a subject line that replies repeat, which makes it look like one name.
    stock = repeated & (repeats.title_tail | ((corpus.role == LINK) & (tokens.in_title > 0)))
    forms = _forms(occurrences, shape, stock, tuning.record)
    return Phrases(occurrences, forms, example, holders, _phrase_forms(occurrences, forms, holders, tuning.record))


def _parts(corpus: Corpus) -> Ints:
    """Each token's part of speech. German gives every noun a capital, and only nouns."""
    tokens, part = corpus.tokens, corpus.words.part.take(corpus.word)
    if any(language.code == "de" for language in set(corpus.languages)):
        german = np.array([language.code == "de" for language in corpus.languages])[tokens.text]
        small = np.bincount(corpus.word, german & (tokens.capital == 0) & (corpus.role == WORD))
        part[german & (2 * small > np.bincount(corpus.word))[corpus.word]] = ADJECTIVE
    return part


@kernel
def _runs(term: Ints, text: Ints, shape: Ints, shared: Flags, alone: Flags, earliest: Ints) -> tuple[Ints, Hashes]:
    """Every run of tokens in one clause that has some substance and no stop word at either end, and its hash."""
    role, gap, capital = shape[_ROLE], shape[_GAP], shape[_CAPITAL]
    spans, hashes, count = np.empty((LONGEST * len(term), 3), np.int32), np.empty(LONGEST * len(term), np.uint64), 0
    for first in range(len(term)):
        if role[first] >= LINK or role[first] == NUMBER or gap[first] == INSIDE:
            continue
        digest, substance, unique = np.uint64(0), False, False
        longest_unique = (3 if capital[first] else 2) if alone[text[first]] else 0  # with a word that no other text has
        for last in range(first, min(len(term), first + LONGEST)):
            unique |= not shared[last]
            if role[last] == STOP or first < earliest[last] or (last > first and gap[last] > SPACE):
                break
            if unique and last - first >= longest_unique:
                break
            digest = mix(digest, term[last])
            numbered = role[last] == NUMBER and (capital[last - 1] or gap[last] == BOUND) and role[last - 1] < LINK
            substance |= role[last] == WORD or numbered
            ends = last + 1 == len(term) or gap[last + 1] != INSIDE
            if substance and ends and role[last] != LINK and (role[last] != NUMBER or numbered):
                spans[count, FIRST], spans[count, LAST], spans[count, TEXT] = first, last, text[first]
                hashes[count], count = digest, count + 1
    return spans[:count], hashes[:count]


@kernel
def _number(spans: Ints, hashes: Hashes, alone: Flags) -> tuple[Ints, Ints, Ints]:
    """The `occurrences`, `example` and `holders` of the runs that are kept."""
    numbers, first = intern(hashes)
    counts = spread(numbers, spans[:, TEXT].copy())
    kept, wanted = np.empty(len(numbers), np.int32), 0
    for run in range(len(numbers)):  # without a branch, which the processor would often guess wrong
        kept[wanted] = run
        wanted += (counts[numbers[run]] > 1) | alone[spans[run, TEXT]]
    kept = kept[:wanted]
    occurrences, place = np.empty((5, len(kept)), np.int32), np.full(len(first), -1, np.int32)
    example, holders, count = np.full(len(first), -1, np.int32), np.empty(len(first), np.int32), 0
    for at, i in enumerate(kept):
        if place[numbers[i]] < 0:
            place[numbers[i]], holders[count], count = count, counts[numbers[i]], count + 1
        for column in (FIRST, LAST, TEXT):
            occurrences[column, at] = spans[i, column]
        occurrences[PHRASE, at] = place[numbers[i]]
    for at in range(len(kept) - 1, -1, -1):
        phrase = occurrences[PHRASE, at]
        occurrences[NEXT, at], example[phrase] = example[phrase], at
    return occurrences, example[:count], holders[:count]


@kernel
def _forms(occurrences: Ints, shape: Ints, stock: Flags, tuning: Tuning) -> Floats:
    role, capital = shape[_ROLE], shape[_CAPITAL]
    forms = np.empty(occurrences.shape[1], np.float32)
    for i in range(len(forms)):
        first, last, words, is_stock = occurrences[FIRST, i], occurrences[LAST, i], 0.0, False
        for at in range(first, last + 1):
            words += 0.75 if role[at] == QUERY else role[at] < VAGUE
            is_stock |= stock[at]
        proper = capital[first] and (capital[last] or role[last] == NUMBER)
        form = _setting(shape, first, last, tuning) * _wording(shape, first, last, proper, tuning)
        forms[i] = form * (1 + (tuning.boost - 1) * min(words - 1, 1)) * (tuning.grave_flaw if is_stock else 1.0)
    return forms


@step
def _setting(shape: Ints, first: int, last: int, tuning: Tuning) -> float:
    """What its neighbours say of a phrase. A name is whole and tends to end a clause; a verb has an object."""
    role, gap, capital, in_title, part = shape[_ROLE], shape[_GAP], shape[_CAPITAL], shape[_IN_TITLE], shape[_PART]
    before, after = first - 1, last + 1
    followed, preceded = after < len(role) and gap[after] <= SPACE, gap[first] <= SPACE
    flaws = int(_is_joined(role, gap, first, before) or (followed and _is_joined(role, gap, after, after)))
    if followed and role[after] < LINK and (capital[after] or (role[after] != VAGUE and part[after] != VERB)):
        flaws += 1  # it may only modify the next word
        flaws += capital[last] and capital[after] and not in_title[last]  # "John" of "John Calvin"
        for i in range(first + 1, last):  # "Case for Apple" of "Case for Apple iPhone"
            flaws += role[i] == LINK
    flaws += preceded and role[before] < LINK and capital[before] and capital[first]  # "York" of "New York"
    flaws += _query_goes_on(role, gap, first, -1) or _query_goes_on(role, gap, last, 1)
    is_half = gap[first] == BOUND or (followed and gap[after] == BOUND and (first == last or role[after] != NUMBER))
    is_verb = (followed and part[after] == ARTICLE) or (preceded and part[before] == BEFORE_VERB)
    return float(tuning.flaw ** (flaws + is_verb) * tuning.grave_flaw ** (is_half + is_verb))


@step
def _is_joined(role: Ints, gap: Ints, token: int, neighbour: int) -> bool:
    """Whether the gap before a token is inside a compound."""
    return bool(gap[token] == HYPHEN or (gap[token] == NOTHING and role[neighbour] in (WORD, QUERY)))


@step
def _wording(shape: Ints, first: int, last: int, proper: bool, tuning: Tuning) -> float:
    """What its own words say of a phrase. A name may be made of any words."""
    role, gap, in_title, part = shape[_ROLE], shape[_GAP], shape[_IN_TITLE], shape[_PART]
    in_running_text, several = gap[first] < SENTENCE and not in_title[first], last > first
    is_name = proper and in_running_text
    grave = flaws = 0.0
    if not (is_name and several):
        as_noun = (several and part[first] != BARE_VERB) or (gap[first] <= SPACE and part[first - 1] == ARTICLE)
        no_noun = part[last] in (VERB, ADVERB, ADJECTIVE) or (part[last] == BARE_VERB and not as_noun)
        if no_noun and role[last] != QUERY and not (several and gap[last] <= BOUND):
            grave += 1
            flaws += not (several or (proper and gap[first] < SENTENCE))
        if several and part[first + 1] == ARTICLE and gap[first + 1] > BOUND:
            grave += 2
        elif several and part[first] in (BARE_VERB, VERB) and role[first] != QUERY and gap[first + 1] > BOUND:
            grave += 0.5
    words = 0
    for i in range(first, last + 1):
        words += role[i] < LINK and (i == first or (gap[i] > BOUND and gap[i] != HYPHEN))
        if i == first or gap[i] > BOUND:  # "refusal to obey" and long phrases are poor, but names less so
            flaws += (1.0 if role[i] == LINK else 0.5 if words > 2 else 0.0) / (1 + proper)
    vague_first = role[first] == VAGUE and gap[first + several] > BOUND
    flaws += not proper and (vague_first or (role[last] == VAGUE and gap[last] > BOUND))
    return float(
        (tuning.boost if is_name or (proper and several) else 1.0) * tuning.flaw**flaws * tuning.grave_flaw**grave
    )


@step
def _query_goes_on(role: Ints, gap: Ints, token: int, direction: int) -> bool:
    """Whether a token is a query word with another beyond it, past any stop words."""
    i = token + direction
    while role[token] == QUERY and 0 <= i < len(role) and gap[max(i, i - direction)] <= SPACE:
        if role[i] < LINK:
            return bool(role[i] == QUERY)
        i += direction
    return False


@kernel
def _phrase_forms(occurrences: Ints, forms: Floats, holders: Ints, tuning: Tuning) -> Floats:
    """The geometric mean of each phrase's forms, less if it is mostly a part of one longer phrase of decent form."""
    first, last, _, phrase, _ = occurrences
    total, times, longer = np.zeros(len(holders)), np.zeros(len(holders)), np.zeros(len(holders), np.int32)
    fragment = np.empty(len(holders))  # a lone word is then half of a name
    ending_at = np.full(last.max() + 1 if len(last) else 0, -1, np.int32)
    for i in range(len(phrase)):
        total[phrase[i]] += np.log(forms[i]) if holders[phrase[i]] > 1 else forms[i]
        times[phrase[i]] += 1
        fragment[phrase[i]] = tuning.grave_flaw if first[i] == last[i] else tuning.flaw
        if i and first[i - 1] == first[i] and forms[i] > forms[i - 1] * tuning.flaw:
            longer[phrase[i - 1]] = max(longer[phrase[i - 1]], holders[phrase[i]])
        wider, ending_at[last[i]] = ending_at[last[i]], i
        if wider >= 0 and forms[wider] > forms[i] * tuning.flaw:
            longer[phrase[i]] = max(longer[phrase[i]], holders[phrase[wider]])
    for p in range(len(total)):
        share = min(1.0, longer[p] / holders[p]) if longer[p] > 1 else 0.0
        mean = np.exp(total[p] / times[p]) if holders[p] > 1 else total[p] / times[p]
        total[p] = mean * (1 - (1 - fragment[p]) * share**3)
    return total


@kernel
def _spans(occurrences: Ints, forms: Floats, example: int, texts: Flags) -> tuple[Ints, Ints, Floats]:
    first, last, count = np.empty(EXAMPLES, np.int32), np.empty(EXAMPLES, np.int32), 0
    form, i = np.empty(EXAMPLES, np.float32), example
    while i >= 0 and count < EXAMPLES:
        if texts[occurrences[TEXT, i]]:
            first[count], last[count], form[count] = occurrences[FIRST, i], occurrences[LAST, i], forms[i]
            count += 1
        i = occurrences[NEXT, i]
    return first[:count], last[:count], form[:count]
