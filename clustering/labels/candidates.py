"""The phrases that could be labels: runs of up to five words that cross no punctuation and end in no stop word.

Runs with the same stems are one candidate.
"""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, intern, kernel, mix, spread, step
from clustering.text.boilerplate import Repeats
from clustering.text.lexicon import LINK, NUMBER, QUERY, STOP, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import BOUND, INSIDE, SPACE

LONGEST = 5  # tokens


class Spans(NamedTuple):
    """The first and last tokens of some occurrences of one phrase."""

    first: Ints
    last: Ints


class Candidates(NamedTuple):
    """The occurrences of the candidates: those of one candidate side by side, in the order of the tokens."""

    first: Ints  # for each occurrence, its first token,
    last: Ints  # its last,
    text: Ints
    is_first_in_text: Flags
    bounds: Ints  # for each candidate, where its occurrences start. Then their end

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    @property
    def examples(self) -> Spans:
        """One occurrence of each candidate."""
        return Spans(self.first[self.bounds[:-1]], self.last[self.bounds[:-1]])

    def over_holders(self, values: Floats | Ints) -> Floats:
        """For each candidate, the sum of a value that each text has, over the texts that hold the candidate."""
        total: Floats = np.add.reduceat(values.take(self.text) * self.is_first_in_text, self.bounds[:-1], dtype=float)
        return total

    def only(self, kept: Ints) -> "Candidates":
        times = np.diff(self.bounds)[kept]
        bounds = np.concatenate(([0], times.cumsum()))
        at = np.repeat(self.bounds[kept] - bounds[:-1], times) + np.arange(bounds[-1])
        return Candidates(self.first[at], self.last[at], self.text[at], self.is_first_in_text[at], bounds)

    def spans(self, candidate: int, texts: Flags | None = None) -> Spans:
        """A candidate's occurrences, or those in some texts."""
        own = slice(self.bounds[candidate], self.bounds[candidate + 1])
        if texts is None:
            return Spans(self.first[own], self.last[own])
        kept = texts[self.text[own]]
        return Spans(self.first[own][kept], self.last[own][kept])


def find(corpus: Corpus, earliest: Ints, alone: Flags) -> Candidates:
    """The phrases that several texts hold, and the short ones of the texts that may name a topic `alone`."""
    tokens = corpus.tokens
    is_shared = spread(corpus.term, tokens.text).take(corpus.term) > 1
    runs = _runs(corpus.term, corpus.role, tokens.gap, tokens.capital, tokens.text, is_shared, alone, earliest)
    return Candidates(*_grouped(*runs, alone))


def earliest_starts(corpus: Corpus, boilerplate: Flags) -> Ints:
    """For each token, the earliest that a label which holds it may start: after any boilerplate or blocked phrase.

    The blocked phrases are those that the corpus was asked to analyse.
    """
    earliest = np.where(boilerplate, len(corpus.term), 0)
    for phrase in corpus.phrases:
        if len(phrase.terms):
            starts = corpus.occurrences(phrase.terms)
            ends = starts + len(phrase.terms) - 1
            earliest[ends] = np.maximum(earliest[ends], starts + 1)
    return earliest


def likeliest(found: Candidates, weight: Floats, repeats: Repeats, count: int) -> Candidates:
    """Those that are worth ranking: the most widely held, with a head start for phrases of several words."""
    if found.size <= count:
        return found
    first, last = found.examples
    head_start = np.where(last > first, 2.0, 1.0) * np.where(repeats.repeated[first] > LONGEST, 0.5, 1.0)
    promise = found.over_holders(weight) * head_start
    return found.only(np.sort(np.argsort(-promise, kind="stable")[:count]))


@kernel
def _runs(
    term: Ints, role: Ints, gap: Ints, capital: Ints, text: Ints, is_shared: Flags, alone: Flags, earliest: Ints
) -> tuple[Ints, Ints, Ints, Hashes]:
    """The first token, last token, text and hash of each run that has a content word of its own."""
    firsts, lasts, texts = np.empty((3, LONGEST * len(term)), np.int32)
    hashes, count = np.empty(LONGEST * len(term), np.uint64), 0
    for first in range(len(term)):
        if role[first] >= LINK or role[first] == NUMBER or gap[first] == INSIDE or _query_goes_on(role, gap, first, -1):
            continue
        digest, has_content, is_unique = np.uint64(0), False, False
        longest_unique = (3 if capital[first] else 2) if alone[text[first]] else 0  # with a word that no other text has
        for last in range(first, min(len(term), first + LONGEST)):
            is_unique |= not is_shared[last]
            if role[last] == STOP or first < earliest[last] or (last > first and gap[last] > SPACE):
                break
            if is_unique and last - first >= longest_unique:
                break
            digest = mix(digest, term[last])
            is_numbered = role[last] == NUMBER and (capital[last - 1] or gap[last] == BOUND) and role[last - 1] < LINK
            has_content |= role[last] == WORD or is_numbered
            cuts_acronym = last + 1 < len(term) and gap[last + 1] == INSIDE
            may_end = role[last] != LINK and (role[last] != NUMBER or is_numbered)
            if has_content and may_end and not cuts_acronym and not _query_goes_on(role, gap, last, 1):
                firsts[count], lasts[count], texts[count], hashes[count] = first, last, text[first], digest
                count += 1
    return firsts[:count], lasts[:count], texts[:count], hashes[:count]


@step
def _query_goes_on(role: Ints, gap: Ints, token: int, direction: int) -> bool:
    """Whether a token is a word of the query with another beyond it, past any stop words, as in "Ace of Spades"."""
    i = token + direction
    while role[token] == QUERY and 0 <= i < len(role) and gap[max(i, i - direction)] <= SPACE:
        if role[i] < LINK:
            return bool(role[i] == QUERY)
        i += direction
    return False


@kernel
def _grouped(first: Ints, last: Ints, text: Ints, hashes: Hashes, alone: Flags) -> tuple[Ints, Ints, Ints, Flags, Ints]:
    """The columns of `Candidates`, by a counting sort of the runs that are kept."""
    number, example = intern(hashes)
    holders, times = spread(number, text), np.bincount(number)
    place, bounds, count = np.full(len(example), -1), np.zeros(len(example) + 1, np.int64), 0
    for phrase in range(len(example)):
        if holders[phrase] > 1 or alone[text[example[phrase]]]:
            place[phrase], bounds[count + 1] = bounds[count], bounds[count] + times[phrase]
            count += 1
    firsts, lasts, texts = np.empty((3, bounds[count]), np.int32)
    is_first_in_text = np.empty(bounds[count], np.bool_)
    for run in range(len(number)):
        at = place[number[run]]
        if at >= 0:
            firsts[at], lasts[at], texts[at] = first[run], last[run], text[run]
            is_first_in_text[at] = run == example[number[run]] or texts[at - 1] != text[run]
            place[number[run]] += 1
    return firsts, lasts, texts, is_first_in_text, bounds[: count + 1]
