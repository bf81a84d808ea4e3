"""How near each label is to each text: by meaning, by what the text says, and by what its heap mates say."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.labels.candidates import Candidates
from clustering.labels.ranking import Ranking
from clustering.labels.selector import Wording
from clustering.text.tokens import DIGIT
from clustering.text.usage import UNLISTED
from clustering.vectors.embeddings import EXACT

# What a phrase is. The stricter the kind, the less can a text belong under it without saying it.
COMMON, NAME, FIGURE = range(3)


class Finalists(NamedTuple):
    """The candidates that may become topics."""

    candidates: Candidates
    scores: Floats
    is_allowed: Flags  # as in `Ranking`
    wording: Wording
    kind: Ints
    holds: Flags  # [finalist, text]
    has_words: Flags  # [finalist, text]: the text has all its own words, if perhaps apart
    near: Floats  # [finalist, text], against 0 for the average text

    @property
    def closeness(self) -> Floats:
        """How near each is to its own holders. A word of the genre is spread over all heaps, and scores near 0."""
        return (self.near * self.holds).sum(axis=1) / self.holds.sum(axis=1)


def measure(ranking: Ranking, rows: Ints, heaps: Ints) -> Finalists:
    """`rows` are candidates, of which there must be one at least. `heaps` is [run, text]."""
    evidence, tuning, corpus = ranking.evidence, ranking.tuning, ranking.evidence.corpus
    tokens, candidates, wording, holds = (
        corpus.tokens,
        evidence.candidates.only(rows),
        ranking.wording(rows),
        evidence.holds[rows],
    )
    text_starts = np.searchsorted(tokens.text, np.arange(corpus.size))
    occurrences = candidates.first, candidates.last, candidates.text, candidates.bounds
    said, capitals = _prominence(
        *occurrences, text_starts, tokens.capital, evidence.token_part_of_speech == UNLISTED, tuning.opening
    )

    first, last = candidates.examples
    digits = np.flatnonzero(corpus.characters.kinds == DIGIT)
    has_digit = np.searchsorted(digits, tokens.start[first]) < np.searchsorted(digits, tokens.end[last])
    kind = np.where(has_digit, FIGURE, np.where(capitals >= tuning.name_capitals, NAME, COMMON))

    near = wording.vectors @ evidence.similarity.gists.T * np.float32(tuning.near_meaning / EXACT**2)
    near += tuning.near_said * said + tuning.near_heap * _heap_mates(holds, heaps)
    near -= near.mean(axis=1, keepdims=True)
    has_words = _has_words(wording.terms, corpus.term, tokens.text, corpus.size)
    return Finalists(candidates, ranking.scores[rows], ranking.is_allowed[rows], wording, kind, holds, has_words, near)


@kernel
def _has_words(terms: Ints, term: Ints, text: Ints, texts: int) -> Flags:
    """[finalist, text]. `terms` is [finalist, place], padded with -1; `term` and `text` are for each token."""
    row, rows = np.zeros(term.max() + 1, np.int32), 1  # row 0 takes the terms of no finalist
    for one in terms.ravel():
        if one >= 0 and not row[one]:
            row[one], rows = rows, rows + 1
    has = np.zeros((rows, texts), np.bool_)
    for i in range(len(term)):
        has[row[term[i]], text[i]] = True
    found = np.ones((len(terms), texts), np.bool_)
    for finalist in range(len(terms)):
        for one in terms[finalist]:
            if one < 0:
                continue
            for t in range(texts):
                found[finalist, t] &= has[row[one], t]
    return found


@kernel
def _prominence(
    first: Ints, last: Ints, text: Ints, bounds: Ints, starts: Ints, capital: Ints, unlisted: Flags, opening: float
) -> tuple[Floats, Floats]:
    """[finalist, text], 0 to 1: how early and often the text says it. And the share of its occurrences in capitals."""
    count = len(bounds) - 1
    said, capitals = np.zeros((count, len(starts)), np.float32), np.zeros(count)
    for c in range(count):
        for i in range(bounds[c], bounds[c + 1]):
            said[c, text[i]] += (1 - said[c, text[i]]) * opening / (opening + 1 + first[i] - starts[text[i]])
            # Any word has a capital at the start of a title: "Quiet dishwasher" is no name, but "Smeg dishwasher" is.
            is_odd_start = capital[first[i]] and unlisted[first[i]]
            capitals[c] += capital[last[i]] or is_odd_start or capital[first[i] + 1 : last[i]].any()
        capitals[c] /= bounds[c + 1] - bounds[c]
    return said, capitals


@kernel
def _heap_mates(holds: Flags, heaps: Ints) -> Floats:
    """[finalist, text]: the share of the text's heap mates that hold it, as a mean over the algorithm's runs."""
    (count, size), runs = holds.shape, len(heaps)
    finalist, text = np.nonzero(holds)
    itself, mates = np.zeros(size, np.float32), np.zeros((size, count), np.float32)
    for home in heaps:
        # The last row is for the texts that are in no heap.
        inside, weight = np.zeros((home.max() + 2, count), np.float32), np.zeros(home.max() + 2, np.float32)
        for heap in home:
            weight[heap] += 1
        weight[:-1], weight[-1] = 1 / (runs * np.maximum(weight[:-1], 1)), 0
        for i in range(len(text)):
            inside[home[text[i]], finalist[i]] += weight[home[text[i]]]
        for t in range(size):
            total, share = inside[home[t]], mates[t]
            for c in range(count):
                share[c] += total[c]
            itself[t] += weight[home[t]]
    for i in range(len(text)):
        mates[text[i], finalist[i]] -= itself[text[i]]
    return mates.T.copy()
