"""How alike two texts are: once by the terms that they share, and once by the meaning of their words."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, intern, kernel, mix, spread
from clustering.text.boilerplate import Repeats
from clustering.text.languages import Language
from clustering.text.lexicon import CHARACTER, LINK, QUERY, VAGUE
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE, code_points
from clustering.tuning import Tuning
from clustering.vectors.embeddings import Model, add_word, dot

FEWEST_OF_LANGUAGE = 10  # texts in it, and not in it, for a list to count as mixed
LANGUAGE_CENTRING = 0.9
_HAN = (0x3400, 0x9FFF)

# Unit vectors are scaled by this and rounded. Every partial sum of a dot product is then an integer below 2**24, which
# is exact in 32 bits, so the result is the same with any BLAS and any number of threads.
EXACT = 2048


SKIMMED = 40  # tokens: a word this far into a text counts half in its gist


class Cosines(NamedTuple):
    """Of the first few of some texts to all of them."""

    words: Floats
    meaning: Floats


@dataclass(frozen=True, slots=True)
class Similarity:
    terms: tuple[Ints, Ints, Floats]  # each text's unit vector of shared terms, as sparse rows: bounds, terms, weights
    vectors: Floats  # each text's meaning
    total: Floats  # the sum of those
    gists: Floats  # what each text is about to someone who skims it: all its words, the first ones most
    readable: Flags  # whether a text has any content word

    def cosines(self, texts: Ints, rows: int) -> Cosines:
        vectors = self.vectors.take(texts, axis=0)
        meaning = vectors[:rows] @ vectors.T
        meaning *= np.float32(EXACT**-2)
        return Cosines(_sparse_products(*self.terms, texts, rows), meaning)

    def cohesion(self, members: Flags) -> tuple[float, float]:
        """The mean cosine by meaning of some texts to each other, and to the rest."""
        return _cohesion(self.vectors, self.total, members)


def measure(corpus: Corpus, model: Model, repeats: Repeats, tuning: Tuning) -> Similarity:
    tokens = corpus.tokens
    weight = _weigh(corpus.role, tokens.in_title, tokens.capital, *repeats, tuning.record)
    readable = _readable(corpus.size, tokens.text, corpus.role, repeats.boilerplate)

    chinese = any(language.code == "zh" for language in corpus.languages)
    spelling = code_points(corpus.source if chinese else ""), tokens.start, tokens.end
    token, feature, value = _features(corpus.term, corpus.role, tokens.gap, weight, *spelling, tuning.record)
    text = tokens.text.take(token)
    holders = spread(feature, text)
    rarity = np.log1p(corpus.size / np.arange(1, corpus.size + 1)) ** tuning.rarity
    terms, counts = _term_vectors(text, feature, value, holders, rarity, tuning.unshared_length)

    meant = _meant(len(weight), token, feature, value, holders, counts, tuning.unshared_meaning)
    skimmed = _skimmed(tokens.text, tokens.in_title, weight, tuning.title_weight)
    words = corpus.word, corpus.words.pieces, model.table, model.scales
    vectors, gists = _sum_meanings(corpus.size, tokens.text, meant, skimmed, *words)
    if model.built_in:
        _discount_language(vectors, corpus.languages)
    return Similarity(terms, vectors, vectors.sum(axis=0), gists, readable)


def _discount_language(vectors: Floats, languages: list[Language]) -> None:
    """To the built-in model a foreign text mostly means "foreign", which would make each language one topic."""
    for language, count in Counter(languages).items():
        if language.code != "en" and FEWEST_OF_LANGUAGE <= count <= len(languages) - FEWEST_OF_LANGUAGE:
            texts = np.array([its is language for its in languages])
            vectors[texts] -= LANGUAGE_CENTRING * vectors[texts].mean(axis=0)
            to_exact_length(vectors)


@kernel
def _readable(size: int, text: Ints, role: Ints, boilerplate: Flags) -> Flags:
    readable = np.zeros(size, np.bool_)
    for i in range(len(text)):
        readable[text[i]] |= (role[i] <= CHARACTER) & (not boilerplate[i])
    return readable


@kernel
def _weigh(
    role: Ints, in_title: Ints, capital: Ints, boilerplate: Flags, repeated: Ints, title_tail: Flags, tuning: Tuning
) -> Floats:
    weights = np.zeros(len(role), np.float32)
    for i in range(len(role)):
        if role[i] >= LINK or boilerplate[i]:
            continue
        weight = (tuning.title_weight if in_title[i] else 1.0) * (tuning.capital_weight if capital[i] else 1.0)
        weight *= (tuning.vague_weight if role[i] == VAGUE else 1.0) * (
            tuning.title_tail_weight if title_tail[i] else 1.0
        )
        weights[i] = weight * repeated[i] ** -tuning.repeat_damping if repeated[i] else weight
    return weights


@kernel
def _features(
    term: Ints, role: Ints, gap: Ints, weight: Floats, points: Ints, start: Ints, end: Ints, tuning: Tuning
) -> tuple[Ints, Ints, Floats]:
    """Every term, pair of terms and Chinese character: its last token, its number, and its weight.

    Only a term adds to the meaning, and the weights of the others are negated to say so.
    """
    most = 2 * len(term) + len(points)
    token, value = np.empty(most, np.int32), np.empty(most, np.float32)
    hashes, count = np.empty(most, np.uint64), 0
    for i in range(len(term)):
        single = mix(np.uint64(0), term[i])
        if weight[i] > 0 and role[i] != QUERY:
            token[count], hashes[count], value[count] = i, single, weight[i]
            count += 1
            # Short texts share few words, but related words share characters.
            for at in range(start[i], min(end[i], len(points))):
                if _HAN[0] <= points[at] <= _HAN[1]:
                    token[count], hashes[count] = i, mix(np.uint64(1), points[at])
                    value[count], count = -tuning.character_weight * weight[i], count + 1
        if gap[i] > SPACE or (role[i] == QUERY and role[i - 1] == QUERY):
            continue
        pair = min(weight[i], weight[i - 1])
        if role[i] == QUERY or role[i - 1] == QUERY:  # even a stop word beside the query hints at its sense
            pair = weight[i] if role[i] == QUERY else weight[i - 1]
        if pair > 0:
            token[count], hashes[count], value[count] = i, mix(single, term[i - 1]), -tuning.pair_weight * pair
            count += 1
    return token[:count], intern(hashes[:count])[0], value[:count]


@kernel
def _term_vectors(
    text: Ints, feature: Ints, value: Floats, holders: Ints, rarity: Floats, unshared_length: float
) -> tuple[tuple[Ints, Ints, Floats], Ints]:
    """`Similarity.terms`, and each feature's count in its text."""
    bounds, terms, weights = np.zeros(len(rarity) + 1, np.int32), np.empty_like(feature), np.empty_like(value)
    heaviest, tally, counts = np.zeros_like(value), np.zeros_like(feature), np.empty_like(feature)
    number, numbered, stored, end = np.full(len(feature), -1, np.int32), 0, 0, 0
    for t in range(len(rarity)):
        start, square = end, 1e-9
        while end < len(text) and text[end] == t:
            heaviest[feature[end]] = max(heaviest[feature[end]], abs(value[end]))
            tally[feature[end]] += 1
            end += 1
        for i in range(start, end):
            counts[i] = tally[feature[i]]
        for f in feature[start:end]:
            weight = heaviest[f] * rarity[holders[f] - 1] * np.sqrt(tally[f])
            heaviest[f], tally[f] = 0, 0
            square += weight * weight * (1.0 if holders[f] > 1 else unshared_length)
            if weight > 0 and holders[f] > 1:
                if number[f] < 0:
                    number[f], numbered = numbered, numbered + 1
                terms[stored], weights[stored], stored = number[f], weight, stored + 1
        bounds[t + 1] = stored
        for i in range(bounds[t], stored):
            weights[i] /= np.sqrt(square)
    return (bounds, terms[:stored], weights[:stored]), counts


@kernel
def _sparse_products(bounds: Ints, terms: Ints, weights: Floats, texts: Ints, rows: int) -> Floats:
    """Through an inverted index of the texts."""
    start = np.zeros(len(terms) + 2, np.int32)
    for text in texts:
        for i in range(bounds[text], bounds[text + 1]):
            start[terms[i] + 2] += 1
    for term in range(1, len(start)):
        start[term] += start[term - 1]
    holder, held = np.empty(start[-1], np.uint32), np.empty(start[-1], np.float32)
    for column, text in enumerate(texts):
        for i in range(bounds[text], bounds[text + 1]):
            holder[start[terms[i] + 1]], held[start[terms[i] + 1]] = column, weights[i]
            start[terms[i] + 1] += 1
    products = np.zeros((rows, len(texts)), np.float32)
    for r in range(rows):
        row = products[r]
        for i in range(bounds[texts[r]], bounds[texts[r] + 1]):
            weight = weights[i]
            for p in range(np.uint32(start[terms[i]]), np.uint32(start[terms[i] + 1])):
                row[holder[p]] += weight * held[p]
    return products


@kernel
def _meant(
    size: int, token: Ints, feature: Ints, value: Floats, holders: Ints, counts: Ints, unshared: float
) -> Floats:
    """What each token weighs in its text's meaning."""
    meant = np.zeros(size, np.float32)
    for i in range(len(token)):
        if value[i] > 0:
            meant[token[i]] = value[i] * (1.0 if holders[feature[i]] > 1 else unshared) / np.sqrt(counts[i])
    return meant


@kernel
def _skimmed(text: Ints, in_title: Ints, weight: Floats, title_weight: float) -> Floats:
    """What each token weighs in its text's gist."""
    skimmed, start = np.zeros(len(text), np.float32), 0
    for i in range(len(text)):
        start = start if text[start] == text[i] else i
        if weight[i] > 0:
            skimmed[i] = (title_weight if in_title[i] else 1.0) / (1 + (i - start) / SKIMMED)
    return skimmed


@kernel
def _sum_meanings(
    size: int, text: Ints, meant: Floats, skimmed: Floats, word: Ints, pieces: Ints, table: Ints, scales: Floats
) -> tuple[Floats, Floats]:
    """Both sums in one pass, as fetching a word's vector from memory takes longer than adding it."""
    vectors, gists = np.zeros((size, table.shape[1]), np.float32), np.zeros((size, table.shape[1]), np.float32)
    for i in range(len(text)):
        if skimmed[i] > 0:
            add_word(vectors[text[i]], meant[i], pieces[word[i]], table, scales)
            add_word(gists[text[i]], skimmed[i], pieces[word[i]], table, scales)
    to_exact_length(vectors)
    to_exact_length(gists)
    return vectors, gists


@kernel
def to_exact_length(vectors: Floats) -> None:
    for t in range(len(vectors)):
        vector = vectors[t]
        scale = np.float32(EXACT / np.sqrt(dot(vector, vector) + 1e-12))
        for d in range(len(vector)):
            vector[d] = np.rint(vector[d] * scale)


@kernel
def _cohesion(vectors: Floats, total: Floats, members: Flags) -> tuple[float, float]:
    own, size = np.zeros_like(total), 0
    for text in range(len(members)):
        if members[text]:
            size, vector = size + 1, vectors[text]
            for d in range(len(own)):
                own[d] += vector[d]
    square, rest = dot(own, own) / EXACT**2, len(members) - size
    inside = (square - size) / (size * (size - 1)) if size > 1 else 1.0
    outside = (dot(own, total) / EXACT**2 - square) / (size * rest) if rest else 0.0
    return inside, outside
