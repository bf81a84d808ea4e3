"""How alike two texts are: by the terms that they share, and by the meaning of their words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from clustering.compiled import Flags, Floats, Ints, intern, kernel, mix, spread
from clustering.text.boilerplate import Repeats
from clustering.text.lexicon import LINK, QUERY, VAGUE, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE, code_points
from clustering.tuning import FOREIGN, Tuning
from clustering.vectors.embeddings import EXACT, Model, to_exact_length

_HAN = (0x3400, 0x9FFF)


@dataclass(frozen=True, slots=True)
class Similarity:
    terms: tuple[Ints, Ints, Floats]  # each text's unit vector of shared terms, as sparse rows: bounds, terms, weights
    vectors: Floats  # [text, dimension]: its meaning, of length `EXACT`
    centred: Floats  # the same, less a part of what all texts mean
    gists: Floats  # what it means to someone who skims it, and so takes in the first words most
    readable: Flags  # whether a text has any content word
    total: Floats  # of `vectors`

    def cosines(self, texts: Ints, rows: int, meaning_share: float) -> tuple[Floats, Floats]:
        """[row, text], of the first `rows` of some texts to all of them: both cosines blended, and that by terms."""
        vectors, by_terms = self.centred.take(texts, axis=0), _sparse_products(*self.terms, texts, rows)
        blended = vectors[:rows] @ vectors.T
        blended *= np.float32(meaning_share / EXACT**2)
        blended += np.float32(1 - meaning_share) * by_terms
        np.fill_diagonal(blended, 1)
        return blended, by_terms

    def cohesion(self, groups: Flags) -> tuple[Floats, Floats]:
        """For each row of [group, text], the mean cosine by meaning of its texts to each other, and to the rest."""
        sums = (groups.astype(np.float32) @ self.vectors).astype(float) / EXACT
        size, square = groups.sum(axis=1), (sums * sums).sum(axis=1)
        inside = np.where(size > 1, (square - size) / np.maximum(1, size * (size - 1)), 1)
        outside = (sums @ self.total / EXACT - square) / np.maximum(1, size * (groups.shape[1] - size))
        return inside, outside


def measure(corpus: Corpus, model: Model, repeats: Repeats, tuning: Tuning) -> Similarity:
    tokens, role, family = corpus.tokens, corpus.role, corpus.family
    readable = np.bincount(tokens.text[(role == WORD) & ~repeats.boilerplate], minlength=corpus.size) > 0
    if corpus.size >= tuning.short_list:  # a word that nearly all texts hold joins none, like the query's
        everywhere = spread(family, tokens.text) > tuning.nearly_all * corpus.size
        role = np.where(everywhere.take(family), np.maximum(role, QUERY), role)

    weight = ((role < LINK) & ~repeats.boilerplate).astype(np.float32)
    weight[np.flatnonzero((tokens.in_title | tokens.capital) > 0)] *= tuning.stress
    weight[np.flatnonzero((role == VAGUE) | repeats.title_tail)] *= tuning.aside
    weight *= np.maximum(repeats.repeated, 1, dtype=np.float32) ** -tuning.repeat_damping

    chinese = any(language.code == "zh" for language in set(corpus.languages))
    spelling = code_points(corpus.source if chinese else ""), tokens.start, tokens.end
    token, feature, value = _features(family, role, tokens.gap, weight, *spelling, tuning.character_weight)
    text = tokens.text.take(token)
    holders = spread(feature, text)
    rarity = np.log1p(corpus.size / np.arange(1, corpus.size + 1)) ** tuning.rarity
    terms, meant = _term_vectors(text, feature, value, holders, rarity, tuning.unshared)
    word, place = corpus.word.take(token), token - np.searchsorted(tokens.text, np.arange(corpus.size)).take(text)
    skimmed = np.maximum(value, 0) / (1 + place / tuning.opening)
    both = model.sums(corpus.words.pieces, word, np.array((meant, skimmed), np.float32), text, corpus.size)
    vectors, gists = map(to_exact_length, both)
    return Similarity(terms, vectors, _centred(vectors, corpus, model, tuning), gists, readable, vectors.sum(axis=0))


def _centred(vectors: Floats, corpus: Corpus, model: Model, tuning: Tuning) -> Floats:
    centred = vectors - np.float32(tuning.centring) * vectors.mean(axis=0)
    # To the built-in model a foreign text mostly means "foreign", which would make each language one topic.
    for language, count in Counter(corpus.languages).items():
        if model.built_in and language.code != "en" and tuning.short_list <= count < corpus.size:
            texts = np.array([its is language for its in corpus.languages])
            centred[texts] = vectors[texts] - np.float32(FOREIGN.centring) * vectors[texts].mean(axis=0)
    return to_exact_length(centred)


@kernel
def _features(
    term: Ints, role: Ints, gap: Ints, weight: Floats, points: Ints, start: Ints, end: Ints, character: float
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
                    value[count], count = -character * weight[i], count + 1
        if gap[i] > SPACE or (role[i] == QUERY and role[i - 1] == QUERY):
            continue
        pair = min(weight[i], weight[i - 1])
        if role[i] == QUERY or role[i - 1] == QUERY:  # even a stop word beside the query hints at its sense
            pair = weight[i] if role[i] == QUERY else weight[i - 1]
        if pair > 0:
            token[count], hashes[count], value[count] = i, mix(single, term[i - 1]), -pair
            count += 1
    return token[:count], intern(hashes[:count])[0], value[:count]


@kernel
def _term_vectors(
    text: Ints, feature: Ints, value: Floats, holders: Ints, rarity: Floats, unshared: float
) -> tuple[tuple[Ints, Ints, Floats], Floats]:
    """`Similarity.terms`, and what each feature weighs in its text's meaning. `rarity` is by the number of holders."""
    bounds, terms, weights = np.zeros(len(rarity) + 1, np.int32), np.empty_like(feature), np.empty_like(value)
    heaviest, tally, meant = np.zeros_like(value), np.zeros_like(feature), np.empty_like(value)
    number, numbered, stored, end = np.full(len(feature), -1, np.int32), 0, 0, 0
    for t in range(len(rarity)):
        start, square = end, 1e-9
        while end < len(text) and text[end] == t:
            heaviest[feature[end]] = max(heaviest[feature[end]], abs(value[end]))
            tally[feature[end]] += 1
            end += 1
        for i in range(start, end):
            meant[i] = max(0, value[i]) * (1.0 if holders[feature[i]] > 1 else unshared) / np.sqrt(tally[feature[i]])
        for f in feature[start:end]:
            weight = heaviest[f] * rarity[holders[f] - 1] * np.sqrt(tally[f])
            heaviest[f], tally[f] = 0, 0
            square += (weight if holders[f] > 1 else unshared * weight) ** 2
            if weight > 0 and holders[f] > 1:
                if number[f] < 0:
                    number[f], numbered = numbered, numbered + 1
                terms[stored], weights[stored], stored = number[f], weight, stored + 1
        bounds[t + 1] = stored
        for i in range(bounds[t], stored):
            weights[i] /= np.sqrt(square)
    return (bounds, terms[:stored], weights[:stored]), meant


@kernel
def _sparse_products(bounds: Ints, terms: Ints, weights: Floats, texts: Ints, rows: int) -> Floats:
    """[row, text], through an inverted index of the texts. The first three are `Similarity.terms`."""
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
