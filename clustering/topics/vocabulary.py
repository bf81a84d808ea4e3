"""The caller's own names for topics. A name stands for the texts that hold any of its phrases, in any inflection."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from clustering.compiled import Flags, Ints
from clustering.text import cleaning, terms
from clustering.text.languages import Language
from clustering.text.lexicon import Cut
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE
from clustering.topics.spelling import Spans
from clustering.values import MAX_CHARS

FEWEST_HITS = 3
NEARLY_ALL = 0.9

Vocabulary = tuple[tuple[str, tuple[str, ...]], ...]
_Stems = tuple[int, ...]


def checked(vocabulary: Mapping[str, Iterable[str]] | None) -> Vocabulary:
    """In a form that can key a cache."""
    entries = (vocabulary or {}).items()
    return _checked(tuple([(name, (said,) if isinstance(said, str) else tuple(said)) for name, said in entries]))


@lru_cache(maxsize=16)
def _checked(vocabulary: Vocabulary) -> Vocabulary:
    seen = set()
    for name, phrases in vocabulary:
        if not name.strip():
            raise ValueError("the vocabulary has an empty name")
        if not phrases or not all(phrase.strip() for phrase in phrases):
            raise ValueError(f"the vocabulary's name {name!r} has an empty phrase, or none")
        if name.casefold() in seen:
            raise ValueError(f"the vocabulary has the name {name!r} twice")
        seen.add(name.casefold())
    return tuple(sorted(vocabulary))


def is_offered(holders: int, hits: int, fewest: int = FEWEST_HITS) -> bool:
    return fewest <= holders <= NEARLY_ALL * hits


class Names:
    """A vocabulary, looked up in one list."""

    def __init__(self, vocabulary: Vocabulary, corpus: Corpus, cut: Cut) -> None:
        self.holders: dict[str, Flags] = {}  # of each name that some text holds
        self._spans: dict[tuple[int, int], str] = {}
        self._replacing: set[str] = set()
        for language in dict.fromkeys(corpus.languages) if vocabulary else ():
            self._find(corpus, language, *_index(vocabulary, language, cut))

    @property
    def labels(self) -> Iterable[str]:
        return self.holders

    def covers(self, first: int, last: int) -> bool:
        """Whether these tokens are one of the phrases, which must not be a label beside its name."""
        return (first, last) in self._spans

    def replace(self, spans: Spans) -> bool:
        """Put a name in the place of the topic that this phrase would have labelled, if it is one of a name's."""
        name = self._spans.get((int(spans.first[0]), int(spans.last[0])))
        if name:
            self._replacing.add(name)
        return name is not None

    def offered(self, copies: Ints) -> dict[str, Flags]:
        return {
            name: holders
            for name, holders in sorted(self.holders.items())
            if is_offered(copies[holders].sum(), copies.sum(), 2 if name in self._replacing else FEWEST_HITS)
        }

    def _find(self, corpus: Corpus, language: Language, starts: Ints, names: dict[_Stems, tuple[str, ...]]) -> None:
        places = np.flatnonzero(np.isin(corpus.words.stem, starts, kind="sort")[corpus.word]).tolist()
        if not places:
            return
        stems, gaps, texts = corpus.words.stem[corpus.word].tolist(), corpus.tokens.gap.tolist(), corpus.tokens.text
        for first in places:
            last = first
            while corpus.languages[texts[first]] is language and (run := tuple(stems[first : last + 1])) in names:
                for name in names[run]:
                    self.holders.setdefault(name, np.zeros(corpus.size, bool))[texts[first]] = True
                    self._spans[first, last] = name
                last += 1
                if last == len(stems) or gaps[last] > SPACE:
                    break


@lru_cache(maxsize=32)
def _index(vocabulary: Vocabulary, language: Language, cut: Cut) -> tuple[Ints, dict[_Stems, tuple[str, ...]]]:
    """The stems that start a phrase, and the names of each run of stems. A run that only starts a phrase has none."""
    entries = [(name, cleaning.clean(phrase[:MAX_CHARS])) for name, phrases in vocabulary for phrase in phrases]
    corpus = terms.analyse([phrase for _, phrase in entries], [language] * len(entries), cut)
    stems = corpus.words.stem[corpus.word].tolist()
    bounds: Sequence[int] = np.searchsorted(corpus.tokens.text, np.arange(len(entries) + 1)).tolist()
    names: dict[_Stems, tuple[str, ...]] = {}
    for (name, _), (start, stop) in zip(entries, pairwise(bounds), strict=True):
        for end in range(start + 1, stop + 1):
            run = tuple(stems[start:end])
            names[run] = names.get(run, ()) + ((name,) if end == stop else ())
    return np.array([run[0] for run in names if len(run) == 1], np.uint64), names
