"""The phrases that could be labels, and how well each would name a group."""

from collections.abc import Iterator

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, intern, kernel, mix, spread, step
from clustering.text.boilerplate import Repeats
from clustering.text.lexicon import CHARACTER, LINK, NUMBER, QUERY, STOP, VAGUE, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import HYPHEN, SENTENCE, SPACE
from clustering.topics.labels import Candidate
from clustering.vectors.embeddings import Model, add_word, dot
from clustering.vectors.profiles import Profile

LONGEST = 10  # a word counts 2, and a character of an unspaced script 1
SHORTLIST = 12
EXAMPLES = 16  # occurrences from which a label's spelling is chosen

# How much an occurrence looks like a name. A name is whole, has capitals, and tends to end a clause; a verb does not.
SITE_NAME = 0.1
CUT_AT_HYPHEN = 0.4
CUT_FROM_NAME = 0.58  # "York" in "New York"
CUT_FROM_QUERY = 0.5  # "Spades poster" for the query "ace of spades"
BEFORE_WORD = 0.79
BEFORE_STOP_WORD = 0.93
PROPER = 1.25
IN_A_TITLE = 1.1
VAGUE_END = 0.5
PROPER_LINK = 0.8  # "Bank of England"
COMMON_LINK = 0.5  # "refusal to obey"
SECOND_WORD = 0.5  # added to 1, as a longer phrase says more
PROPER_EXTRA_WORD = 1.02  # for each word after the second: "Midwest Racing Association"
COMMON_EXTRA_WORD = 0.85  # "increases nutrient uptake"
QUERY_WORD = 0.75  # counts as this much of a word

# The powers, in a phrase's merit, of the share of the group that holds it and of its holders that are in the group.
RECALL = 0.7
PRECISION = 0.8

# The rows of the table of occurrences.
FIRST, LAST, PHRASE = range(3)
_INSIDE, _LAST_TEXT, _FORMS, _TIMES = range(4)


class Finder:
    def __init__(
        self, corpus: Corpus, model: Model, repeats: Repeats, earliest: Ints, vectors: Floats, profile: Profile
    ) -> None:
        tokens = corpus.tokens
        shared = spread(corpus.term, tokens.text)[corpus.term] > 1
        site_name = repeats.title_tail & (repeats.repeated > 0)
        shape = corpus.role, tokens.gap, tokens.capital, tokens.in_title
        self._table, self._form = _runs(corpus.term, *shape, shared, earliest, site_name)
        self._bounds = np.searchsorted(tokens.text[self._table[FIRST]], np.arange(corpus.size + 1))
        self._words = corpus.role, corpus.word, corpus.words.pieces, model.table, model.scales
        self._vectors = vectors
        self._judgement = profile.closeness, profile.substance, model.typical
        self._scratch = np.zeros((len(self._form), 4), np.float32)
        self._among: Ints | None = None

    def candidates(self, group: Ints, among: Ints) -> Iterator[Candidate]:
        """The phrases that best tell a group from the texts around it, best first."""
        table, bounds = self._table, self._bounds
        if among is not self._among:
            self._among, self._overall = among, _holders(table[PHRASE], bounds, among)
            self._background = _mean(self._vectors, among)
        best, merit, fit = _shortlist(table, self._form, bounds, group, self._overall, self._scratch)
        _weigh_meaning(table, best, merit, group, self._vectors, self._background, *self._words, *self._judgement)
        for i in (-merit).argsort(kind="stable").tolist():
            yield Candidate(*_occurrences(table, bounds, group, best[i]), fit[i])


@kernel
def _runs(
    term: Ints, role: Ints, gap: Ints, capital: Ints, in_title: Ints, shared: Flags, earliest: Ints, site_name: Flags
) -> tuple[Ints, Floats]:
    """Every run of tokens in one clause that has some substance and no stop word at either end, and its form."""
    spans, forms = np.empty((LONGEST * len(term), 3), np.int32), np.empty(LONGEST * len(term), np.float32)
    hashes: Hashes = np.empty(LONGEST * len(term), np.uint64)
    count = 0
    for first in range(len(term)):
        if role[first] >= LINK or role[first] == NUMBER:
            continue
        digest, length, substance, words, unique = np.uint64(0), 0, 0, 0.0, False
        for last in range(first, len(term)):
            length += 1 if role[last] == CHARACTER else 2
            if length > LONGEST or role[last] == STOP or first < earliest[last] or (last > first and gap[last] > SPACE):
                break
            unique |= not shared[last]
            if unique and length > (6 if capital[first] else 4):  # too long for a phrase that no other text has
                break
            digest = mix(digest, term[last])
            numbered = role[last] == NUMBER and capital[last - 1] and role[last - 1] < LINK
            substance += 2 if role[last] == WORD or numbered else 1 if role[last] == CHARACTER else 0
            words += 0.5 if role[last] == CHARACTER else QUERY_WORD if role[last] == QUERY else role[last] < LINK
            if substance >= 2 and role[last] != LINK and (role[last] != NUMBER or numbered):
                form = _form(role, gap, capital, in_title, first, last) * (SITE_NAME if site_name[first] else 1.0)
                forms[count] = form * (1 + SECOND_WORD * min(words - 1, 1))
                spans[count, FIRST], spans[count, LAST], hashes[count] = first, last, digest
                count += 1
    for i, phrase in enumerate(intern(hashes[:count])[0]):
        spans[i, PHRASE] = phrase
    return spans[:count].T.copy(), forms[:count].copy()


@step
def _form(role: Ints, gap: Ints, capital: Ints, in_title: Ints, first: int, last: int) -> float:
    after = last + 1
    followed, preceded = after < len(role) and gap[after] <= SPACE, gap[first] <= SPACE
    proper = capital[first] and (capital[last] or role[last] == NUMBER)
    form = IN_A_TITLE if in_title[first] else 1.0
    if proper and (gap[first] < SENTENCE or last > first or in_title[first]):
        form *= PROPER
    if gap[first] == HYPHEN or (followed and gap[after] == HYPHEN):
        form *= CUT_AT_HYPHEN
    if followed:
        form *= BEFORE_WORD if role[after] < LINK else BEFORE_STOP_WORD
    if followed and role[after] < LINK and capital[last] and capital[after] and not in_title[last]:
        form *= CUT_FROM_NAME
    if preceded and role[first - 1] < LINK and capital[first - 1] and capital[first]:
        form *= CUT_FROM_NAME
    if _query_goes_on(role, gap, first, -1) or _query_goes_on(role, gap, last, 1):
        form *= CUT_FROM_QUERY
    if not proper and (role[first] == VAGUE or role[last] == VAGUE):
        form *= VAGUE_END
    words, linked = 0, False
    for i in range(first, after):
        words += role[i] < LINK and role[i] != CHARACTER
        if role[i] == LINK:
            linked = True
        elif words > 2:
            form *= PROPER_EXTRA_WORD if proper else COMMON_EXTRA_WORD
    return form * (PROPER_LINK if proper else COMMON_LINK) if linked else form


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
def _holders(phrase: Ints, bounds: Ints, texts: Ints) -> Ints:
    """How many of the texts hold each phrase."""
    counts, seen = np.zeros(len(phrase), np.int16), np.full(len(phrase), -1, np.int16)
    for text in texts:
        for i in range(bounds[text], bounds[text + 1]):
            counts[phrase[i]] += seen[phrase[i]] != text
            seen[phrase[i]] = text
    return counts


@kernel
def _shortlist(
    table: Ints, form: Floats, bounds: Ints, group: Ints, overall: Ints, scratch: Floats
) -> tuple[Ints, Floats, Floats]:
    """An occurrence of each of the best phrases by their counts and form, with their merit and their fit.

    `scratch` is zero before and after, which saves clearing a tally of all the list's phrases for every group.
    """
    phrase = table[PHRASE]
    for text in group:
        for i in range(bounds[text], bounds[text + 1]):
            tally = scratch[phrase[i]]
            tally[_INSIDE] += tally[_LAST_TEXT] != text + 1
            tally[_LAST_TEXT], tally[_FORMS], tally[_TIMES] = text + 1, tally[_FORMS] + form[i], tally[_TIMES] + 1
    best, merit, fit = np.zeros(SHORTLIST, np.int32), np.zeros(SHORTLIST), np.zeros(SHORTLIST)
    count = 0
    for text in group:
        for i in range(bounds[text], bounds[text + 1]):
            tally, holders = scratch[phrase[i]], overall[phrase[i]]
            if not tally[_TIMES]:
                continue
            inside, value = tally[_INSIDE], np.float64(tally[_FORMS] / tally[_TIMES])
            tally[:] = 0
            if inside > 1:  # less a half, as what two texts share is often chance
                value *= (inside - 0.5) ** RECALL * (inside / holders) ** PRECISION
            else:
                value *= 0.4 / holders
            place, count = count, min(count + 1, SHORTLIST)
            while place and merit[place - 1] < value:
                if place < SHORTLIST:
                    best[place], merit[place], fit[place] = best[place - 1], merit[place - 1], fit[place - 1]
                place -= 1
            if place < SHORTLIST:
                best[place], merit[place] = i, value
                fit[place] = 2 * inside / (holders + len(group)) if inside > 1 else 0.0
    return best[:count], merit[:count], fit[:count]


@kernel
def _weigh_meaning(
    table: Ints,
    best: Ints,
    merit: Floats,
    group: Ints,
    text_vectors: Floats,
    background: Floats,
    role: Ints,
    word: Ints,
    pieces: Ints,
    piece_vectors: Ints,
    scales: Floats,
    closeness: float,
    substance: float,
    typical: float,
) -> None:
    """Scale each phrase's merit by how close its meaning is to what sets the group apart."""
    vectors = np.zeros((len(best), len(background)), np.float32)
    centre = _mean(text_vectors, group)
    for d in range(len(centre)):
        centre[d] -= np.float32(0.5) * background[d]
    centre_length = np.sqrt(dot(centre, centre)) + 1e-9
    for n, i in enumerate(best):
        for token in range(table[FIRST, i], table[LAST, i] + 1):
            if role[token] < QUERY:
                add_word(vectors[n], np.float32(1), pieces[word[token]], piece_vectors, scales)
        length = np.sqrt(dot(vectors[n], vectors[n])) + 1e-9
        cosine = dot(vectors[n], centre) / (length * centre_length)
        merit[n] *= (0.2 + max(0.0, cosine)) ** closeness * min(1.0, length / typical) ** substance


@kernel
def _mean(vectors: Floats, texts: Ints) -> Floats:
    mean, share = np.zeros(vectors.shape[1], np.float32), np.float32(1 / len(texts))
    for text in texts:
        vector = vectors[text]
        for d in range(len(mean)):
            mean[d] += share * vector[d]
    return mean


@kernel
def _occurrences(table: Ints, bounds: Ints, group: Ints, example: int) -> tuple[Ints, Ints]:
    first, last, count = np.empty(EXAMPLES, np.int32), np.empty(EXAMPLES, np.int32), 0
    for text in group:
        for i in range(bounds[text], bounds[text + 1]):
            if table[PHRASE, i] == table[PHRASE, example] and count < EXAMPLES:
                first[count], last[count] = table[FIRST, i], table[LAST, i]
                count += 1
    return first[:count], last[:count]
