"""The phrases that are in the running for a label: which texts hold each, how near it is to them, and its merit."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.profile.telling import Table
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus
from clustering.text.tokens import DIGIT
from clustering.text.usage import UNLISTED
from clustering.topics import blandness
from clustering.topics.phrases import FIRST, LAST, LONGEST, PHRASE, TEXT, Phrases
from clustering.tuning import Tuning
from clustering.vectors.embeddings import Model, add_word
from clustering.vectors.similarity import EXACT, to_exact_length

MOST = 240  # besides those that may name a subject
OPENING = 10  # tokens: a phrase that comes this far into a text is half as prominent as one that starts it
NAME_SHARE = 0.9  # of its occurrences have capitals, if a phrase is a name

# What a phrase is. The stricter the kind, the less can a text belong under it without saying it.
COMMON, NAME, FIGURE = range(3)


class Candidates(NamedTuple):
    phrase: Ints  # each one's number in `Phrases`, ascending
    terms: Ints  # [candidate, place]: its terms but for the query's, padded with -1
    kind: Ints
    vectors: Floats  # of length `EXACT`
    merit: Floats
    bland: Floats  # by how many Zipf units it says too little
    holds: Flags  # [candidate, text]
    worded: Flags  # the text has all its terms, if perhaps apart
    near: Floats  # against 0 for the average text


def commonest(phrases: Phrases, copies: Ints, fewest: int, most: float) -> Ints:
    """The phrases that neither too few nor too many hits hold. Of a long list's, the likeliest."""
    hits = _hits(phrases.occurrences, copies, len(phrases.holders))
    found = np.flatnonzero((hits >= fewest) & (hits <= most) & (phrases.holders > 1))
    return found[np.argsort(-phrases.form[found] * np.sqrt(hits[found]), kind="stable")[:MOST]]


def describe(
    chosen: Ints,
    phrases: Phrases,
    corpus: Corpus,
    model: Model,
    gists: Floats,
    heaps: Ints,
    profile: Table | None,
    tuning: Tuning,
) -> Candidates:
    tokens, examples = corpus.tokens, phrases.example[chosen]
    first, last = phrases.occurrences[FIRST, examples], phrases.occurrences[LAST, examples]
    words = corpus.role, corpus.word, corpus.words.pieces, model.table, model.scales
    terms, vectors, as_read = _contents(first, last, corpus.term, *words, tuning.near_query)
    row = np.full(len(phrases.holders), -1, np.int32)
    row[chosen] = np.arange(len(chosen))
    unlisted = (corpus.words.part == UNLISTED).take(corpus.word)
    said, capitals = _prominence(
        phrases.occurrences, row, len(chosen), tokens.text, tokens.capital, unlisted, corpus.size
    )
    holds = said > 0
    kind = np.where(capitals >= NAME_SHARE, NAME, COMMON)
    kind[_with_digits(tokens.start[first], tokens.end[last], corpus.characters.kinds)] = FIGURE

    mates, gathered = _against_heaps(holds, heaps)
    near, aboutness = _nearness(as_read @ gists.T, said, mates, tuning.record)
    merit = phrases.form[chosen] ** tuning.form_power
    merit *= aboutness**tuning.aboutness * gathered**tuning.gathered
    merit *= phrases.holders[chosen] / (phrases.holders[chosen] + tuning.chance)
    bland = blandness.excess(first, last, corpus, model, tuning) * np.where(kind == NAME, tuning.bland_name, 1.0)
    if profile:
        bland = np.logaddexp(0, profile.dullness(first, last, corpus)) * tuning.dull
    merit *= tuning.bland**bland
    merit[phrases.form[chosen] < tuning.least_form] = 0
    worded = _worded(terms, corpus.term, tokens.text, corpus.size)
    merit[worded.sum(axis=1) > tuning.largest * corpus.size] *= tuning.ubiquitous
    return Candidates(chosen, terms, kind, vectors, merit, bland, holds, worded, near)


@kernel
def _hits(occurrences: Ints, copies: Ints, count: int) -> Ints:
    hits, seen = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    for i, phrase in enumerate(occurrences[PHRASE]):
        if seen[phrase] != occurrences[TEXT, i]:
            seen[phrase] = occurrences[TEXT, i]
            hits[phrase] += copies[seen[phrase]]
    return hits


@kernel
def _contents(
    first: Ints,
    last: Ints,
    term: Ints,
    role: Ints,
    word: Ints,
    pieces: Ints,
    table: Ints,
    scales: Floats,
    query_weight: float,
) -> tuple[Ints, Floats, Floats]:
    """Each phrase's own terms, their vector, and the vector that it has with the query's words."""
    terms = np.full((len(first), LONGEST), -1, np.int32)
    vectors = np.zeros((len(first), table.shape[1]), np.float32)
    for c in range(len(first)):
        count = 0
        for token in range(first[c], last[c] + 1):
            if role[token] < QUERY:
                terms[c, count], count = term[token], count + 1
                add_word(vectors[c], np.float32(1), pieces[word[token]], table, scales)
    as_read = vectors.copy()
    for c in range(len(first)):
        for token in range(first[c], last[c] + 1):
            if role[token] == QUERY:
                add_word(as_read[c], np.float32(query_weight), pieces[word[token]], table, scales)
    to_exact_length(vectors)
    to_exact_length(as_read)
    return terms, vectors, as_read


@kernel
def _prominence(
    occurrences: Ints, row: Ints, count: int, text: Ints, capital: Ints, unlisted: Flags, size: int
) -> tuple[Floats, Floats]:
    """[candidate, text], 0 to 1: how early and often the text says it. And the share of its occurrences in capitals."""
    start = np.zeros(size, np.int32)
    for token in range(len(text) - 1, -1, -1):
        start[text[token]] = token
    said, capitals, times = np.zeros((count, size), np.float32), np.zeros(count), np.zeros(count)
    for i, phrase in enumerate(occurrences[PHRASE]):
        c, first, holder = row[phrase], occurrences[FIRST, i], occurrences[TEXT, i]
        if c >= 0:
            said[c, holder] += (1 - said[c, holder]) * OPENING / (OPENING + 2 + first - start[holder])
            last = occurrences[LAST, i]
            # Any word has a capital at the start of a title: "Quiet dishwasher" is no name, but "Smeg dishwasher" is.
            capitals[c] += capital[last] or (capital[first] and unlisted[first]) or capital[first + 1 : last].any()
            times[c] += 1
    return said, capitals / times


@kernel
def _with_digits(start: Ints, end: Ints, kinds: Ints) -> Flags:
    found = np.zeros(len(start), np.bool_)
    for c in range(len(start)):
        for at in range(start[c], end[c]):
            found[c] |= kinds[at] == DIGIT
    return found


@kernel
def _worded(terms: Ints, term: Ints, text: Ints, size: int) -> Flags:
    row, rows = np.full(term.max() + 1, -1, np.int32), 0
    for own in terms.ravel():
        if own >= 0 and row[own] < 0:
            row[own], rows = rows, rows + 1
    has = np.zeros((rows, size), np.bool_)
    for token in range(len(term)):
        if row[term[token]] >= 0:
            has[row[term[token]], text[token]] = True
    worded = np.ones((len(terms), size), np.bool_)
    for c in range(len(terms)):
        for own in terms[c]:
            if own >= 0:
                has_all, has_this = worded[c], has[row[own]]
                for t in range(size):
                    has_all[t] &= has_this[t]
    return worded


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
    return mates.T.copy(), np.maximum(gathered / holders - (holders - 1) / size, 0.02)


@kernel
def _nearness(products: Floats, said: Floats, mates: Floats, tuning: Tuning) -> tuple[Floats, Floats]:
    """`Candidates.near`, and its mean over each one's holders."""
    near, aboutness = np.empty_like(said), np.empty(len(said))
    for c in range(len(said)):
        total = held = holders = 0.0
        for t in range(said.shape[1]):
            value = tuning.near_meaning * products[c, t] / EXACT**2
            near[c, t] = value = value + tuning.near_said * said[c, t] + tuning.near_heap * mates[c, t]
            total += value
            if said[c, t] > 0:
                held, holders = held + value, holders + 1
        mean = np.float32(total / said.shape[1])
        for t in range(said.shape[1]):
            near[c, t] -= mean
        aboutness[c] = max(0.01, held / holders - float(mean))
    return near, aboutness
