"""Text that hits share because of where they come from: footers, site names, quotes, and a system's records."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, any_in_run, intern, kernel, mix, spread
from clustering.text import margins
from clustering.text.lexicon import LINK, NUMBER, QUERY, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import DIGIT, FIELD, SENTENCE

FEWEST_TEXTS = 5  # what fewer share may well be their subject
FEWEST_QUOTING = 3  # texts that share a sentence before a footer, for it to be a part of that footer
RUN = 4  # tokens, for boilerplate that is neither a sentence nor at the edge of a field
LONG_SENTENCE = 8  # tokens; one so long is the same sentence with another date or number in it
FOOTER_SHARE = 0.05  # of the texts; a rarer footer does little harm
MOST_FOOTERS = 50  # with more, the texts are simply made of stock sentences, and testing each would be slow
LONG_LIST = 20  # texts; among so many, one may lack the boilerplate, as when it was cut short
COHERENCE = 1.5  # texts that are this much more alike than others, a sentence aside, share it for its subject
LOG_SHARE = 0.6  # of the hits follow a pattern, if the list is a log


class Repeats(NamedTuple):
    """What is known of the text that a list repeats."""

    boilerplate: Flags  # for each token. It includes the margins
    repeated: Ints  # for each token: if other texts have the same sentence, how many content words it has; else 0
    title_tail: Flags  # for each token: it is in a later part of a title, as "Acme" is in "Kettles | Acme"
    independence: Floats  # for each text: how many pieces of evidence it is. Near copies share one
    near_copies: Ints  # for each text: how many hits have it, or a near copy of it


def find(corpus: Corpus, copies: Ints) -> Repeats:
    """`copies` is how many hits have each text."""
    term, role, tokens = corpus.term, corpus.role, corpus.tokens
    starts, sentence, holders = _sentences(term, role, tokens.gap, tokens.text)
    repeated, title_tail = _repeated(starts, holders, corpus), _title_tails(starts, corpus)
    margin = margins.find(corpus)
    independence, near_copies, is_record = _patterns(corpus, margin, copies)

    nearly_all = max(FEWEST_TEXTS, corpus.size - (corpus.size >= LONG_LIST))
    boilerplate = (holders >= nearly_all) | margin | is_record.take(tokens.text) | _headings(corpus, starts, holders)
    if ((spread(term, tokens.text).take(term) >= nearly_all) & (role < QUERY)).any():
        _mark_runs(term, tokens.gap, tokens.text, nearly_all, boilerplate)
    boilerplate |= _footers(corpus, sentence, holders, _trailing(starts, holders, corpus), boilerplate)
    return Repeats(boilerplate, repeated, title_tail, independence, near_copies)


def _patterns(corpus: Corpus, margin: Flags, copies: Ints) -> tuple[Floats, Ints, Flags]:
    """Each text's independence and near copies, and whether it is a record: one of many with other numbers and names.

    A log is made of such records, so there they are the subject, and every line counts.
    """
    tokens = corpus.tokens
    kinds = corpus.characters.kinds
    has_digit = (kinds.take(tokens.start) == DIGIT) | (kinds.take(tokens.end - 1) == DIGIT)
    is_number = has_digit & ((corpus.role != WORD) | (tokens.capital + tokens.in_title == 0))  # not "64GB" or "PS5"
    is_id = (corpus.role > LINK) & (corpus.words.role.take(corpus.word) < LINK)
    is_variable = is_number | is_id | margin
    is_name = (tokens.capital > tokens.in_title) & (tokens.gap < SENTENCE)
    wording = _same_but_for(corpus.term, tokens.text, is_variable, corpus.size)
    pattern = _same_but_for(corpus.term, tokens.text, is_variable | is_name, corpus.size)

    near_copies = np.bincount(wording, copies).astype(int)[wording]
    hits_of_pattern = np.bincount(pattern, copies)
    several_patterns = np.count_nonzero(hits_of_pattern > 1) > 1 or np.bincount(pattern).max() > corpus.size / 2
    if several_patterns and hits_of_pattern[hits_of_pattern > 1].sum() > LOG_SHARE * copies.sum():
        return copies.astype(float), near_copies, np.zeros(corpus.size, bool)
    is_long = np.bincount(tokens.text, ~margin, corpus.size) >= LONG_SENTENCE
    has_variable = np.bincount(tokens.text, is_variable, corpus.size) > 0
    is_record = is_long & has_variable & (np.bincount(pattern)[pattern] >= FEWEST_TEXTS)
    return 1 / np.bincount(wording)[wording], near_copies, is_record


@kernel
def _same_but_for(term: Ints, text: Ints, ignored: Flags, texts: int) -> Ints:
    """A number for each text, which texts share if they differ only in the `ignored` tokens."""
    hashes = np.zeros(texts, np.uint64)
    for i in range(len(term)):
        if not ignored[i]:
            hashes[text[i]] = mix(hashes[text[i]], term[i])
    return intern(hashes)[0]


def _headings(corpus: Corpus, starts: Ints, holders: Ints) -> Flags:
    """The tokens of a form's headings: short lines in the middle of several texts, each above a longer one."""
    tokens, first, lengths = corpus.tokens, starts[:-1], np.diff(starts)
    has_longer_line = (corpus.characters.points[tokens.start[first] - 1] == ord("\n")) & (tokens.gap[first] < FIELD)
    is_above_text = np.append((has_longer_line & (lengths >= RUN))[1:], False)
    is_heading = is_above_text & (lengths < RUN) & (holders[first] >= FEWEST_QUOTING) & (tokens.gap[first] < FIELD)
    return is_heading.repeat(lengths)


def _footers(corpus: Corpus, sentence: Ints, holders: Ints, trailing: Flags, known: Flags) -> Flags:
    """The tokens of sentences that end many texts which have nothing else in common."""
    tokens, found = corpus.tokens, np.zeros_like(known)
    suspect = trailing & (holders >= max(FEWEST_TEXTS, FOOTER_SHARE * corpus.size))
    if not suspect.any():
        return found
    # Fragments of a quote start at different sentences, so its first ones are in fewer texts than its last.
    is_long = np.bincount(sentence)[sentence] >= LONG_SENTENCE * holders
    ends_so = np.zeros(corpus.size, bool)
    ends_so[tokens.text[suspect & (tokens.in_title == 0)]] = True
    quoted = suspect | (trailing & ends_so[tokens.text] & (holders >= FEWEST_QUOTING) & is_long)
    if len(np.unique(sentence[quoted])) <= MOST_FOOTERS:
        suspect = quoted
    # A short value of its own, such as a tag, says what its document is about.
    is_tag = (np.bincount(sentence)[sentence] < RUN * holders) & _fills_a_value(tokens.gap)
    footers = np.unique(sentence[suspect & ~is_tag])
    if not 0 < len(footers) <= MOST_FOOTERS:
        return found
    is_footer = np.zeros(len(sentence), bool)
    is_footer[footers] = True
    content = (corpus.role == WORD) & ~known & ~is_footer.take(sentence)
    term, text = corpus.term[content], tokens.text[content]
    for footer in footers:
        own = sentence == footer
        if not _alike_anyway(term, text, np.bincount(tokens.text[own], minlength=corpus.size) > 0):
            found |= own
    return found


def _fills_a_value(gap: Ints) -> Flags:
    """Whether each token's value has only one sentence."""
    return ~any_in_run(gap == FIELD, gap == SENTENCE)


@kernel
def _sentences(term: Ints, role: Ints, gap: Ints, text: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each sentence starts; and for each token, its sentence's number and how many texts have that sentence."""
    starts, texts = np.empty(len(term) + 1, np.int32), np.empty(len(term), np.int32)
    hashes, place, count = np.zeros(len(term), np.uint64), np.empty(len(term), np.int32), 0
    for i in range(len(term)):
        if gap[i] >= SENTENCE:
            starts[count], texts[count], count = i, text[i], count + 1
        place[i] = count - 1
    starts[count] = len(term)
    for i in range(len(term)):
        if role[i] != NUMBER or starts[place[i] + 1] - starts[place[i]] < LONG_SENTENCE:
            hashes[place[i]] = mix(hashes[place[i]], term[i])
    numbers = intern(hashes[:count])[0]
    counts, sentence, holders = spread(numbers, texts[:count]), np.empty_like(place), np.empty_like(place)
    for i in range(len(term)):
        sentence[i], holders[i] = numbers[place[i]], counts[numbers[place[i]]]
    return starts[: count + 1], sentence, holders


def _repeated(starts: Ints, holders: Ints, corpus: Corpus) -> Ints:
    """`Repeats.repeated`. `starts` has each sentence's first token, and then their end."""
    content_words = np.add.reduceat(corpus.role == WORD, starts[:-1], dtype=np.int32)
    return (content_words * (holders[starts[:-1]] > 1)).repeat(np.diff(starts))


def _title_tails(starts: Ints, corpus: Corpus) -> Flags:
    """`Repeats.title_tail`."""
    first, tokens = starts[:-1], corpus.tokens
    is_later_part = (tokens.in_title[first] > 0) & (tokens.gap[first] == SENTENCE)
    return (is_later_part & ~np.logical_or.reduceat(corpus.role == QUERY, first)).repeat(np.diff(starts))


def _trailing(starts: Ints, holders: Ints, corpus: Corpus) -> Flags:
    """Whether each token is in repeated sentences that end a field.

    They may fill it only if they are several and there is a title, as when a search matched nothing but a quote.
    """
    first, tokens = starts[:-1].astype(np.intp), corpus.tokens
    opens_field, in_title = tokens.gap[first] == FIELD, tokens.in_title[first] > 0
    ends_field = np.append(opens_field[1:], True)
    below_title = np.append(False, in_title[:-1] & ~in_title[1:] & (np.diff(tokens.text[first]) == 0))
    may_trail = (holders[first] > 1) & (~opens_field | (below_title & ~ends_field))
    # What follows a colon is one with what leads to it: the message of "web1 sshd[7]: Connection closed" is no footer.
    follows_colon = (corpus.characters.points.take(tokens.start[first] - 2) == ord(":")) & ~opens_field
    may_trail = ~any_in_run(~follows_colon, ~may_trail)
    others_so_far, field = np.cumsum(~may_trail), np.cumsum(opens_field) - 1
    no_other_follows = others_so_far == others_so_far[ends_field][field]
    return (may_trail & no_other_follows).repeat(np.diff(starts))


@kernel
def _mark_runs(term: Ints, gap: Ints, text: Ints, nearly_all: int, boilerplate: Flags) -> None:
    """Mark the long runs, and the beginnings and endings of fields, that nearly all texts have."""
    count = len(term)
    hashes: Hashes = np.zeros((3, count), np.uint64)
    for i in range(count):
        hashes[0, i] = mix(np.uint64(0) if gap[i] == FIELD else hashes[0, i - 1], term[i])
        back = count - 1 - i
        hashes[1, back] = mix(np.uint64(0) if i == 0 or gap[back + 1] == FIELD else hashes[1, back + 1], term[back])
        for j in range(i, i + RUN):
            hashes[2, i] = mix(hashes[2, i], term[j] if j < count and text[j] == text[i] else -2 - i)
    for kind in range(3):
        numbers = intern(hashes[kind])[0]
        holders = spread(numbers, text)
        for i in range(count):
            if holders[numbers[i]] >= nearly_all:
                boilerplate[i : i + (RUN if kind == 2 else 1)] = True


@kernel
def _alike_anyway(term: Ints, text: Ints, holds: Flags) -> bool:
    """Whether the texts that `holds` marks share more terms with each other than with the rest."""
    terms = term.max() + 1 if len(term) else 0
    inside, outside, last_text = np.zeros(terms), np.zeros(terms), np.full(terms, -1)
    for i in range(len(term)):
        if last_text[term[i]] != text[i]:
            last_text[term[i]] = text[i]
            (inside if holds[text[i]] else outside)[term[i]] += 1
    within = between = 0.0
    for one in range(terms):
        share = inside[one] / max(inside[one] + outside[one], 1)
        within, between = within + share * (inside[one] - 1), between + share * outside[one]
    holders = holds.sum()
    return bool(within * (len(holds) - holders) >= COHERENCE * between * (holders - 1))
