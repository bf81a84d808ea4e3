"""A profile's counts, for looking up the words and pairs of words of a list."""

import numpy as np

from clustering.compiled import Floats, Hashes, Ints
from clustering.profile.file import COUNTS, Learnt
from clustering.text import languages, lexicon, terms
from clustering.text.lexicon import QUERY

UNSEEN = -1  # the row of a term that the sample lacks. Its counts are 0

_FREQUENT = 300  # words
_PRIME = np.uint64(0x9E3779B97F4A7C15)
_USUAL_REPEATS = 1.5  # how often a document says a word that it holds


class Table:
    """A profile's terms, under the stems of this process."""

    def __init__(self, learnt: Learnt) -> None:
        self.documents = learnt["documents"]
        self._words, codes = learnt["words"], learnt["languages"]
        by_code = {code: languages.named(code) or languages.english() for code in sorted(set(codes))}
        self._language = max(by_code, key=codes.count, default=None)
        stems = lexicon.stems(self._words, [by_code[code] for code in codes])
        pairs = stems[np.array(learnt["pairs"], np.intp).reshape(-1, 2)]
        keys = np.concatenate((stems, _pair(pairs[:, 0], pairs[:, 1])))
        # Of words that a later release stems alike, the commonest comes first and stands for them all.
        self._order = np.lexsort((-np.array(learnt["counts"]["holders"], int), keys))
        self._keys = keys[self._order]
        self.counts: dict[str, Floats] = {name: np.array([*learnt["counts"][name], 0], np.float32) for name in COUNTS}
        self._share_in_titles = self.counts["titled"].sum(dtype=float) / max(1, self.counts["holders"].sum(dtype=float))

    def __bool__(self) -> bool:
        return bool(self._words)

    def words(self, stems: Hashes) -> Ints:
        """The row of each stem in `counts`."""
        if not self:
            return np.full(stems.shape, UNSEEN)
        at = np.searchsorted(self._keys, stems).clip(max=len(self._keys) - 1)
        return np.where(self._keys[at] == stems, self._order[at], UNSEEN)

    def pairs(self, first: Hashes, second: Hashes) -> Ints:
        """The row of each pair of stems in `counts`."""
        return self.words(_pair(first, second))

    def repeats(self, rows: Ints) -> Floats:
        """How often a document says each term, if at all. Three made-up documents steady the rare ones."""
        return (self.counts["times"][rows] + 3 * _USUAL_REPEATS) / (self.counts["holders"][rows] + 3)

    def in_titles(self, rows: Ints) -> Floats:
        """How often each term is in the title of a document that holds it, against 1 for the average term."""
        return (self.counts["titled"][rows] + 1) / (self.counts["holders"][rows] * self._share_in_titles + 1)

    def is_dull(self, label: str, query: str, language: str | None) -> bool:
        corpus = terms.analyse([label], languages.detect([label], [language], self._language), lexicon.uncut, query)
        rows = self.words(corpus.words.stem[corpus.word[corpus.role < QUERY]])
        return bool(len(rows) and self._dullness(rows).min() > 1)

    def frequent_words(self) -> list[str]:
        """The commonest content words, the dullest first."""
        stop_words = (languages.named(self._language) or languages.english()).stop_words
        shown = np.flatnonzero([word not in stop_words and not word[0].isdigit() for word in self._words])
        frequent = shown[np.argsort(-self.counts["holders"][shown], kind="stable")[:_FREQUENT]]
        return [self._words[at] for at in frequent[np.argsort(-self._dullness(frequent), kind="stable")]]

    def _dullness(self, rows: Ints) -> Floats:
        """Above 1 for a word that many documents say only in passing. This is for people; labels go by the ranker."""
        share = self.counts["holders"][rows] / max(1, self.documents)
        dullness: Floats = 3 * np.sqrt(share) / (self.repeats(rows) * np.sqrt(self.in_titles(rows)))
        return dullness


def _pair(first: Hashes, second: Hashes) -> Hashes:
    return first * _PRIME + second
