"""All that is known of a list's candidates, in the shapes that the features need. Each is worked out once.

A feature has a value for each candidate. These methods get there from the other shapes:

    a flag for each token of the corpus     at_first, at_last, before, after: the share of its occurrences
    [candidate, place], as `phrase_word`    count, least, most: over its words
    a value for each text                   of_holders: the mean over the texts that hold it
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.labels.candidates import LONGEST, Candidates
from clustering.labels.weights import Weights
from clustering.profile.table import UNSEEN, Table
from clustering.text import usage
from clustering.text.boilerplate import Repeats
from clustering.text.lexicon import LINK, PARTICLE, QUERY
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE
from clustering.vectors.embeddings import EXACT, Model, lengths_of, to_exact_length
from clustering.vectors.similarity import Similarity

UNKNOWN = -1000.0  # a feature that cannot be had, as without a profile. The trees learn what to make of that

_FINEST_WEIGHT = 15


@dataclass(frozen=True)
class Evidence:
    corpus: Corpus
    repeats: Repeats
    query_match: Weights
    candidates: Candidates
    similarity: Similarity
    model: Model
    profile: Table | None

    # The candidates' occurrences.

    @cached_property
    def times(self) -> Ints:
        return np.diff(self.candidates.bounds)

    def at_first(self, signs: Flags) -> Floats:
        """The share of each candidate's occurrences whose first token has a sign."""
        return _shares(signs, self.candidates.first, self.candidates.bounds)

    def at_last(self, signs: Flags) -> Floats:
        return _shares(signs, self.candidates.last, self.candidates.bounds)

    def before(self, signs: Flags) -> Floats:
        """The share of each candidate's occurrences whose clause has a token with the sign just before them."""
        return self.at_first(_shifted(signs, 1) & self.continues_clause)

    def after(self, signs: Flags) -> Floats:
        return self.at_last(_shifted(signs & self.continues_clause, -1))

    def sameness(self, values: Ints, tokens: Ints) -> Floats:
        """The chance that two occurrences of a candidate have the same value at their `tokens`. -1 equals nothing."""
        return _sameness(values.astype(np.int32).take(tokens, mode="wrap"), self.candidates.bounds)

    # The tokens.

    @cached_property
    def continues_clause(self) -> Flags:
        """Whether a token follows the one before it with no punctuation. What follows a time stamp starts afresh."""
        return (self.corpus.tokens.gap <= SPACE) & ~_shifted(self.repeats.boilerplate, 1)

    @cached_property
    def has_particle(self) -> Flags:
        return (self.corpus.words.traits & PARTICLE > 0).take(self.corpus.word)

    @cached_property
    def is_content(self) -> Flags:
        return self.corpus.role < LINK

    @cached_property
    def is_joined(self) -> Flags:
        """Whether a token is a content word that directly follows another."""
        return self.is_content & _shifted(self.is_content, 1) & self.continues_clause & ~self.has_particle

    @cached_property
    def token_part_of_speech(self) -> Ints:
        return self.corpus.words.part_of_speech.take(self.corpus.word)

    # The candidates' words, as [candidate, place]. A short candidate repeats its last word.

    @cached_property
    def phrase_token(self) -> Ints:
        first, last = self.candidates.examples
        return np.minimum(first[:, None] + np.arange(LONGEST), last[:, None])

    @cached_property
    def is_in_phrase(self) -> Flags:
        """False for the padding."""
        return self.phrase_token == self.phrase_token[:, :1] + np.arange(LONGEST)

    @cached_property
    def phrase_role(self) -> Ints:
        return self.corpus.role[self.phrase_token]

    @cached_property
    def phrase_word(self) -> Ints:
        return self.corpus.word[self.phrase_token]

    @cached_property
    def is_own(self) -> Flags:
        """Neither the query's nor a stop word."""
        return self.is_in_phrase & (self.phrase_role < QUERY)

    def count(self, flags: Flags) -> Floats:
        """How many of each candidate's words have a flag."""
        return _counts(flags, self.is_in_phrase)

    def least(self, values: Floats | Ints, among: Flags | None = None) -> Floats:
        """The least of a value over each candidate's own words, or over others."""
        return _extremes(values.astype(np.float32), self.is_own if among is None else among)[0]

    def most(self, values: Floats | Ints, among: Flags | None = None) -> Floats:
        return _extremes(values.astype(np.float32), self.is_own if among is None else among)[1]

    # The texts that hold them.

    @cached_property
    def text_weight(self) -> Floats:
        """What each text counts for."""
        return self.query_match.relevance * self.repeats.independence

    @cached_property
    def holds(self) -> Flags:
        """[candidate, text]"""
        holds = np.zeros((self.candidates.size, self.corpus.size), bool)
        holds[np.arange(len(holds)).repeat(self.times), self.candidates.text] = True
        return holds

    @cached_property
    def document_frequency(self) -> Floats:
        return np.add.reduceat(self.candidates.is_first_in_text, self.candidates.bounds[:-1], dtype=float)

    @cached_property
    def weighted_share(self) -> Floats:
        return self.candidates.over_holders(self.text_weight) / (self.text_weight.sum() + 1e-9)

    def of_holders(self, values: Floats | Ints) -> Floats:
        """The mean of a value that each text has, over each candidate's holders."""
        return self.candidates.over_holders(values) / self.document_frequency

    # Meaning.

    @cached_property
    def knows_the_words(self) -> bool:
        """Whether the vectors are the built-in model's, of English words. Only then is their scale known."""
        english = sum(language.code == "en" for language in self.corpus.languages)
        return self.model.built_in and 2 * english > self.corpus.size

    @cached_property
    def _word_vectors(self) -> tuple[Floats, Ints]:
        """The vectors of the candidates' own words, and the row of each word of the corpus among them."""
        is_used = np.zeros(len(self.corpus.words.stem), bool)
        is_used[self.phrase_word[self.is_own]] = True
        return self.model.vectors(self.corpus.words.pieces[is_used]), is_used.cumsum() - 1

    @cached_property
    def vector_lengths(self) -> Floats:
        """[candidate, place]: of each word's vector."""
        vectors, row = self._word_vectors
        return lengths_of(vectors)[row[self.phrase_word]]

    @cached_property
    def vectors(self) -> Floats:
        """[candidate, dimension]: the meaning of its own words, of length `EXACT`."""
        vectors, row = self._word_vectors
        return to_exact_length(_sums(vectors, row[self.phrase_word], self.is_own))

    def cosines_to_mean(self, weight: Floats) -> Floats:
        """Each candidate's mean cosine to the texts, each of which has a weight from 0 to 1."""
        whole = np.rint(weight * (_FINEST_WEIGHT / max(weight.max(), 1e-9))).astype(np.float32)  # for exact sums
        mean = np.rint(whole @ self.similarity.gists / max(1, whole.sum()))
        return self.vectors @ mean / EXACT**2

    @cached_property
    def against_holders(self) -> tuple[Floats, Floats]:
        """Two sums of cosines: of each candidate to its holders, and of those to each other and themselves."""
        found = self.candidates
        return _against_holders(self.vectors, self.similarity.gists, found.text, found.is_first_in_text, found.bounds)

    @cached_property
    def query_vector(self) -> Floats:
        vectors = self.model.vectors(self.corpus.words.pieces[self.corpus.query_words])
        return to_exact_length(vectors.sum(axis=0, keepdims=True))[0]

    @cached_property
    def everyday_vector(self) -> Floats:
        return _everyday(self.model)

    # The profile, which must be there. Each of these is a row of its counts.

    @cached_property
    def word_rows(self) -> Ints:
        """[candidate, place]"""
        assert self.profile
        return self.profile.words(self.corpus.words.stem)[self.phrase_word]

    @cached_property
    def _pair_rows(self) -> tuple[Ints, Flags]:
        """[candidate, place]: the pair of words that starts there, and whether one does."""
        assert self.profile
        stems, is_content = self.corpus.words.stem[self.phrase_word], self.is_in_phrase & (self.phrase_role < LINK)
        is_pair = is_content[:, :-1] & is_content[:, 1:]
        rows = np.full(is_pair.shape, UNSEEN)
        rows[is_pair] = self.profile.pairs(stems[:, :-1][is_pair], stems[:, 1:][is_pair])
        return rows, is_pair

    @cached_property
    def whole_row(self) -> Ints:
        """What stands for the whole candidate: its rarest pair of words, or else its rarest word."""
        assert self.profile
        pair_rows, is_pair = self._pair_rows
        rows, is_there = (
            np.hstack((pair_rows, self.word_rows)),
            np.hstack((is_pair, self.is_in_phrase & (self.phrase_role < LINK))),
        )
        rarest = np.where(is_there, self.profile.counts["holders"][rows], np.inf).argmin(axis=1)
        found: Ints = rows[np.arange(len(rows)), rarest]
        return found

    @cached_property
    def start_row(self) -> Ints:
        """Its first pair of words, or else its first word."""
        pair_rows, is_pair = self._pair_rows
        return np.where(is_pair[:, 0], pair_rows[:, 0], self.word_rows[:, 0])

    @cached_property
    def end_row(self) -> Ints:
        pair_rows, is_pair = self._pair_rows
        last = np.arange(len(is_pair)), np.maximum(self.phrase_token[:, -1] - self.phrase_token[:, 0] - 1, 0)
        return np.where(is_pair[last], pair_rows[last], self.word_rows[:, -1])

    def rate(self, rows: Ints, count: str) -> Floats:
        """One of the profile's counts as a share of a term's occurrences."""
        assert self.profile
        total = self.profile.counts["times"][rows]
        return np.where(total > 0, (self.profile.counts[count][rows] + 0.5) / (total + 2), UNKNOWN)


def _shifted(signs: Flags, by: int) -> Flags:
    """Each token's sign moved to the next token (1) or to the one before (-1)."""
    moved = np.zeros_like(signs)
    if by > 0:
        moved[1:] = signs[:-1]
    else:
        moved[:-1] = signs[1:]
    return moved


@lru_cache(maxsize=4)
def _everyday(model: Model) -> Floats:
    """The mean direction of the everyday English words."""
    return to_exact_length(to_exact_length(model.vectors(model.cut(usage.everyday_english()))).sum(axis=0)[None])[0]


@kernel
def _shares(signs: Flags, tokens: Ints, bounds: Ints) -> Floats:
    shares = np.empty(len(bounds) - 1, np.float32)
    for candidate in range(len(shares)):
        count = 0
        for at in range(bounds[candidate], bounds[candidate + 1]):
            count += signs[np.uint32(tokens[at])]
        shares[candidate] = count / (bounds[candidate + 1] - bounds[candidate])
    return shares


@kernel
def _against_holders(
    vectors: Floats, gists: Floats, text: Ints, is_first: Flags, bounds: Ints
) -> tuple[Floats, Floats]:
    """The dot product of the sum of each candidate's holders with its own vector, and with itself."""
    with_own, with_itself = np.empty(len(vectors)), np.empty(len(vectors))
    total = np.empty(gists.shape[1], np.float32)
    for candidate in range(len(vectors)):
        total[:] = 0
        for at in range(bounds[candidate], bounds[candidate + 1]):
            if is_first[at]:
                gist = gists[text[at]]
                for d in range(len(total)):
                    total[d] += gist[d]
        own, itself, vector = np.int64(0), np.int64(0), vectors[candidate]
        for d in range(len(total)):  # whole numbers, which may be added in any order
            value = np.int64(np.int32(total[d]))
            own, itself = np.int64(own + value * np.int32(vector[d])), itself + value * value
        with_own[candidate], with_itself[candidate] = own / EXACT**2, itself / EXACT**2
    return with_own, with_itself


@kernel
def _sameness(values: Ints, bounds: Ints) -> Floats:
    chances, seen = np.empty(len(bounds) - 1, np.float32), np.zeros(values.max() + 2, np.int32)
    for candidate in range(len(chances)):
        own, equal_pairs = values[bounds[candidate] : bounds[candidate + 1]], 0
        for value in own:
            equal_pairs += seen[value] * (value >= 0)
            seen[value] += 1
        for value in own:
            seen[value] = 0
        chances[candidate] = 2 * equal_pairs / max(1, len(own) * (len(own) - 1))
    return chances


@kernel
def _counts(flags: Flags, among: Flags) -> Floats:
    counts = np.zeros(len(flags), np.float32)
    for row in range(len(flags)):
        for place in range(flags.shape[1]):
            counts[row] += flags[row, place] & among[row, place]
    return counts


@kernel
def _extremes(values: Floats, among: Flags) -> tuple[Floats, Floats]:
    """The least and the greatest of each row's values at `among`."""
    least, most = np.full(len(values), np.inf, np.float32), np.full(len(values), UNKNOWN, np.float32)
    for row in range(len(values)):
        for place in range(values.shape[1]):
            if among[row, place]:
                least[row], most[row] = min(least[row], values[row, place]), max(most[row], values[row, place])
    return least, most


@kernel
def _sums(vectors: Floats, rows: Ints, among: Flags) -> Floats:
    """For each candidate, the sum of the vectors of its words at `among`."""
    sums = np.zeros((len(rows), vectors.shape[1]), np.float32)
    for candidate in range(len(rows)):
        for place in range(rows.shape[1]):
            if among[candidate, place]:
                total, vector = sums[candidate], vectors[rows[candidate, place]]
                for d in range(len(total)):
                    total[d] += vector[d]
    return sums
