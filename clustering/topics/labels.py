"""From candidate phrases to labels: spelled as in the source, distinct from each other, and never blocked."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clustering.compiled import Ints
from clustering.text.boilerplate import Repeats
from clustering.text.languages import fold
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus


class Candidate(NamedTuple):
    first: Ints  # the first and last tokens of the phrase's occurrences in the group
    last: Ints
    fit: float  # F1 of the texts that hold the phrase against the group; 0 if only one does


class Label(NamedTuple):
    text: str
    terms: frozenset[int]


class Namer:
    """Gives out the labels of one result."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._texts: set[str] = set()
        self._terms: set[frozenset[int]] = set()

    def name(self, candidates: Iterable[Candidate], parent: Label, least_fit: float) -> Label | None:
        """The first candidate that says something new. "Jaguar cars" and "Car" are the same to a reader."""
        corpus = self._corpus
        for candidate in candidates:
            span = slice(candidate.first[0], candidate.last[0] + 1)
            roles = zip(corpus.term[span].tolist(), corpus.role[span].tolist(), strict=True)
            terms = frozenset(term for term, role in roles if role < QUERY)
            if terms in self._terms or terms < parent.terms:
                continue
            if candidate.fit < least_fit:
                return None
            if (text := self._spell(candidate)).casefold() in self._texts:
                continue
            self._terms.add(terms)
            self._texts.add(text.casefold())
            return Label(text, terms)
        return None

    def _spell(self, candidate: Candidate) -> str:
        """The commonest inflection, with a capital if the source ever gives it one, and all capitals if mostly so."""
        corpus, tokens = self._corpus, self._corpus.tokens
        spans = zip(tokens.start[candidate.first].tolist(), tokens.end[candidate.last].tolist(), strict=True)
        found = [corpus.source[start:end] for start, end in spans]
        folded = {text: fold(text) for text in dict.fromkeys(found)}
        inflections = list(map(folded.get, found))

        def preference(text: str) -> tuple[int, int, bool, bool, int]:
            inflected, spelled = inflections.count(folded[text]), found.count(text)
            return inflected, -len(text), not text.isupper() or 2 * spelled > inflected, not text.islower(), spelled

        return " ".join(max(folded, key=preference).split())


def earliest_starts(corpus: Corpus, repeats: Repeats) -> Ints:
    """For each token, the earliest that a label which holds it may start: after any boilerplate or blocked phrase.

    The blocked phrases are those that the corpus was asked to analyse.
    """
    count = len(corpus.term)
    earliest = np.where(repeats.boilerplate, count, 0)
    for terms in (terms for _, terms, _ in corpus.phrases if len(terms)):
        starts = np.flatnonzero(corpus.term[: max(0, count - len(terms) + 1)] == terms[0])
        for offset, term in enumerate(terms):
            starts = starts[corpus.term[starts + offset] == term]
        ends = starts + len(terms) - 1
        earliest[ends] = np.maximum(earliest[ends], starts + 1)
    return earliest
