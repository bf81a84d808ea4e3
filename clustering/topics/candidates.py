"""The phrases that are in the running for a label: which texts hold each, how near it is to them, and its merit."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.text.terms import Corpus
from clustering.text.tokens import DIGIT
from clustering.text.usage import UNLISTED
from clustering.topics import blandness
from clustering.topics.material import Material
from clustering.topics.phrases import FIRST, LAST, NEXT, PHRASE, TEXT
from clustering.vectors.embeddings import EXACT, to_exact_length

MOST = 240  # besides those that may name a subject. It bounds the time for a long list

# What a phrase is. The stricter the kind, the less can a text belong under it without saying it.
COMMON, NAME, FIGURE = range(3)


class Candidates(NamedTuple):
    phrase: Ints  # each one's number in `Phrases`, ascending
    terms: Ints  # [candidate, place]: its terms, with -1 for the query's and stop words, and as padding
    kind: Ints
    vectors: Floats  # [candidate, dimension]: the meaning of those terms, of length `EXACT`
    merit: Floats  # 0 if it is no label by itself
    bland: Floats  # by how many Zipf units it says too little
    holds: Flags  # [candidate, text]
    worded: Flags  # [candidate, text]: the text has all its terms, if perhaps apart
    near: Floats  # [candidate, text], against 0 for the average text


def commonest(material: Material, largest: float | None = None) -> Ints:
    """The phrases that neither too few nor too many hits hold, ascending. Of a long list's, the likeliest."""
    phrases, (text, phrase, following) = material.phrases, material.phrases.occurrences[[TEXT, PHRASE, NEXT]]
    last_in_text = (following < 0) | (text.take(following) != text)
    hits = np.bincount(phrase, material.copies.take(text) * last_in_text, len(phrases.holders))
    most = (largest or material.tuning.largest_part) * material.hits
    found = np.flatnonzero((hits >= material.fewest) & (hits <= most) & (phrases.holders > 1))
    return np.sort(found[np.argsort(-phrases.form[found] * np.sqrt(hits[found]), kind="stable")[:MOST]])


def describe(chosen: Ints, material: Material) -> Candidates:
    """`chosen` are phrases' numbers, ascending. There must be one at least."""
    corpus, phrases, tuning, tokens = material.corpus, material.phrases, material.tuning, material.corpus.tokens
    first, last = phrases.occurrences[FIRST : LAST + 1, phrases.example[chosen]]
    token, own = blandness.own_words(first, last, corpus)
    terms, word = np.where(own, corpus.term[token], -1), corpus.word[token[own]]
    sums = material.model.sums(corpus.words.pieces, word, np.ones(len(word)), own.nonzero()[0], len(chosen))
    vectors = to_exact_length(sums)

    row = np.full(len(phrases.holders), -1, np.int32)
    row[chosen] = np.arange(len(chosen))
    starts, unlisted = np.searchsorted(tokens.text, np.arange(corpus.size)), corpus.words.part == UNLISTED
    writing = tokens.capital, unlisted.take(corpus.word)
    said, capitals = _prominence(phrases.occurrences, row, starts, *writing, tuning.opening)
    holds, holders, worded = said > 0, phrases.holders[chosen], _worded(terms, corpus)
    digits = np.flatnonzero(corpus.characters.kinds == DIGIT)
    has_digit = np.searchsorted(digits, tokens.start[first]) < np.searchsorted(digits, tokens.end[last])
    kind = np.where(has_digit, FIGURE, np.where(capitals >= tuning.nearly_all, NAME, COMMON))

    mates, gathered = _against_heaps(holds, material.division.heaps)
    near = vectors @ material.similarity.gists.T * np.float32(tuning.near_meaning / EXACT**2)
    near += tuning.near_said * said + tuning.near_heap * mates
    near -= near.mean(axis=1, keepdims=True)
    aboutness = (near * holds).sum(axis=1) / holders

    bland = blandness.excess(first, last, corpus, material.model, tuning) * np.where(kind == NAME, tuning.flaw, 1)
    if material.profile:  # the index knows better than the language at large
        dullness = material.profile.dullness(first, last, corpus, (holds @ material.copies).clip(1) / material.hits)
        bland = tuning.flaw * bland + tuning.dull * np.logaddexp(0, dullness)

    merit = np.sqrt(phrases.form[chosen] * np.maximum(aboutness, 0) * np.maximum(gathered, 1 / corpus.size))
    merit *= holders / (holders + tuning.chance) * tuning.bland**bland
    merit[~material.well_formed[chosen] | (holders < 2)] = 0
    merit[worded.sum(axis=1) > tuning.largest * corpus.size] *= tuning.flaw  # "pain patients"
    if material.names:
        merit[list(map(material.names.covers, first.tolist(), last.tolist()))] = 0
    return Candidates(chosen, terms, kind, vectors, merit, bland, holds, worded, near)


def _worded(terms: Ints, corpus: Corpus) -> Flags:
    used, rows = np.unique(terms, return_inverse=True)
    row = np.full(len(corpus.term) + 1, len(used))  # of each term. The last row takes those of no candidate
    row[used] = np.arange(len(used))
    has = np.zeros((len(used) + 1, corpus.size), bool)
    has[row.take(corpus.term), corpus.tokens.text] = True
    has[row[-1]] = True  # the padding
    return np.asarray(has[rows.reshape(terms.shape).T].all(axis=0))


@kernel
def _prominence(
    occurrences: Ints, row: Ints, start: Ints, capital: Ints, unlisted: Flags, opening: float
) -> tuple[Floats, Floats]:
    """[candidate, text], 0 to 1: how early and often the text says it. And the share of its occurrences in capitals.

    `row` is each phrase's candidate or -1, and `start` each text's first token.
    """
    count, size = row.max() + 1, len(start)
    said, capitals, times = np.zeros((count, size), np.float32), np.zeros(count), np.zeros(count)
    for i, phrase in enumerate(occurrences[PHRASE]):
        c, first, holder = row[phrase], occurrences[FIRST, i], occurrences[TEXT, i]
        if c >= 0:
            said[c, holder] += (1 - said[c, holder]) * opening / (opening + 1 + first - start[holder])
            last = occurrences[LAST, i]
            # Any word has a capital at the start of a title: "Quiet dishwasher" is no name, but "Smeg dishwasher" is.
            capitals[c] += capital[last] or (capital[first] and unlisted[first]) or capital[first + 1 : last].any()
            times[c] += 1
    return said, capitals / times


@kernel
def _against_heaps(holds: Flags, heaps: Ints) -> tuple[Floats, Floats]:
    """[candidate, text]: the share of the text's heap mates that hold it, as a mean over the algorithm's runs.

    Also how far that is above chance for its holders. A word of the genre is spread over all heaps, and scores near 0.
    """
    (count, size), runs = holds.shape, len(heaps)
    candidate, text = np.nonzero(holds)
    holders, itself, mates = np.zeros(count), np.zeros(size, np.float32), np.zeros((size, count), np.float32)
    for home in heaps:
        # The last row is for the texts that are in no heap.
        inside, weight = np.zeros((home.max() + 2, count), np.float32), np.zeros(home.max() + 2, np.float32)
        for heap in home:
            weight[heap] += 1
        weight[:-1], weight[-1] = 1 / (runs * np.maximum(weight[:-1], 1)), 0
        for i in range(len(text)):
            inside[home[text[i]], candidate[i]] += weight[home[text[i]]]
        for t in range(size):
            total, share = inside[home[t]], mates[t]
            for c in range(count):
                share[c] += total[c]
            itself[t] += weight[home[t]]
    gathered = np.zeros(count)
    for i in range(len(text)):
        mates[text[i], candidate[i]] -= itself[text[i]]
        holders[candidate[i]] += 1
        gathered[candidate[i]] += mates[text[i], candidate[i]]
    return mates.T.copy(), gathered / holders - (holders - 1) / size
