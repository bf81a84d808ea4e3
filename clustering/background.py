"""The hits that another list is compared with. They are read once, however many lists that is."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Hashes, Ints, intern, spread
from clustering.labels.candidates import Spans
from clustering.text import cleaning, languages, terms
from clustering.text.terms import Corpus
from clustering.text.tokens import END_OF_TITLE, END_OF_VALUE
from clustering.values import Hit
from clustering.vectors.embeddings import Model

_PRIME = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Background:
    """It holds hashes, which mean the same only in the process that read it, and in that one's family of forks."""

    stems: Hashes  # (words,): each distinct word's
    word: Ints  # (tokens,)
    hit: Ints  # (tokens,), ascending
    is_counted: Flags  # (hits,)

    @classmethod
    def read(cls, hits: Sequence[str | Hit], language: str | None, model: Model, budget: Budget) -> Self:
        """The words are only counted and never shown, so they need no cleaning, which halves the cost."""
        texts = [END_OF_TITLE.join(map(END_OF_VALUE.join, cleaning.fields(hit))) for hit in hits]
        hints = [hit.language if isinstance(hit, Hit) else None for hit in hits]
        corpus = terms.analyse(texts, languages.detect(texts, hints, language), model.cut, budget=budget)
        return cls(corpus.words.stem, corpus.word, corpus.tokens.text, np.ones(len(hits), bool))

    def __len__(self) -> int:
        return int(self.is_counted.sum())

    @property
    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for array in (self.stems, self.word, self.hit, self.is_counted):
            digest.update(array.data)
        return digest.digest()

    def only(self, positions: Sequence[int]) -> Self:
        """The hits at these positions of the list that was read."""
        return replace(self, is_counted=np.isin(np.arange(len(self.is_counted)), positions))

    def count(self, corpus: Corpus, phrases: Spans) -> Floats:
        """How many of the hits have the stems of each of the corpus's phrases in a row.

        Runs of stems are compared by their hashes, and grow by a token for as long as they begin some phrase.
        """
        own_stems = corpus.words.stem.take(corpus.word)
        counts = np.zeros(len(phrases.first))
        growing: Ints = np.arange(len(counts))  # the phrases that are longer than the runs so far
        own_runs: Hashes = np.zeros(len(counts), np.uint64)
        ends: Ints = np.flatnonzero(self.is_counted.take(self.hit))  # the last token of each run
        runs: Hashes = np.zeros(len(ends), np.uint64)
        length = 0
        has_next = np.append(self.hit[1:] == self.hit[:-1], False)
        while len(growing):
            own_runs = own_runs * _PRIME + own_stems.take(phrases.first.take(growing) + length)
            runs = runs * _PRIME + self.stems.take(self.word.take(ends))
            numbers = intern(np.concatenate((own_runs, runs)))[0]
            own_numbers, numbers = numbers[: len(growing)], numbers[len(growing) :]
            begins_a_phrase = numbers <= own_numbers.max()  # as the phrases' own runs were numbered first
            ends, runs, numbers = ends[begins_a_phrase], runs[begins_a_phrase], numbers[begins_a_phrase]

            # `spread` has room for as many numbers as it is given, so the phrases go in too, as a text of their own.
            texts = np.concatenate((np.zeros(len(growing), np.int32), self.hit.take(ends) + 1))
            counts[growing] = spread(np.concatenate((own_numbers, numbers)), texts).take(own_numbers) - 1

            length += 1
            is_longer = phrases.first.take(growing) + length <= phrases.last.take(growing)
            growing, own_runs = growing[is_longer], own_runs[is_longer]
            goes_on = has_next.take(ends)
            ends, runs = ends[goes_on] + 1, runs[goes_on]
        return counts
