"""The caller's own names for topics. A name stands for the texts that hold any of its phrases, in any inflection."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from clustering.compiled import Flags, Ints
from clustering.labels.candidates import Spans
from clustering.text import abbreviations, cleaning, terms
from clustering.text.languages import Language
from clustering.text.lexicon import Cut
from clustering.text.terms import Corpus
from clustering.text.tokens import INSIDE, SPACE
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
    """A vocabulary and the hidden labels, looked up in one list. False if the list has none of their phrases."""

    def __init__(self, vocabulary: Vocabulary, corpus: Corpus, cut: Cut, hidden_labels: tuple[str, ...] = ()) -> None:
        self.holders: dict[str, Flags] = {}  # of each name that some text holds
        self._spans: dict[tuple[int, int], str] = {}
        self._replacing: set[str] = set()
        for name, first, last in _occurrences(vocabulary, corpus, cut):
            self.holders.setdefault(name, np.zeros(corpus.size, bool))[corpus.tokens.text[first]] = True
            self._spans[first, last] = name
        hidden_labels = tuple(phrase for label in hidden_labels for phrase in abbreviations.phrases_of(label))
        hidden = (("", hidden_labels),) if hidden_labels else ()
        self._hidden = {
            (first, last): " ".join(corpus.source[corpus.tokens.start[first] : corpus.tokens.end[last]].split())
            for _, first, last in _occurrences(hidden, corpus, cut)
        }
        for language in dict.fromkeys(corpus.languages) if hidden and self.holders else ():
            for name in _hidden_names((name for name, _ in vocabulary), hidden, language, cut):
                self.holders.pop(name, None)

    def __bool__(self) -> bool:
        return bool(self._spans or self._hidden)

    @property
    def labels(self) -> Iterable[str]:
        """Those that no phrase may be given: the names, and the hidden labels as this list spells them."""
        return {*self.holders, *self._hidden.values()}

    def covers(self, first: int, last: int) -> bool:
        """Whether these tokens are a hidden label, or a name's phrase, which must not be a label beside that name."""
        return (first, last) in self._spans or (first, last) in self._hidden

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


def _occurrences(vocabulary: Vocabulary, corpus: Corpus, cut: Cut) -> Iterator[tuple[str, int, int]]:
    """Each place where a name's phrase stands: the name, and the first and last token."""
    for language in dict.fromkeys(corpus.languages) if vocabulary else ():
        starts, names = _index(vocabulary, language, cut)
        written = np.flatnonzero(corpus.tokens.gap != INSIDE)  # an acronym is one word here
        places = np.flatnonzero(np.isin(corpus.words.stem, starts, kind="sort")[corpus.written[written]]).tolist()
        if not places:
            continue
        stems, gaps = corpus.words.stem[corpus.written[written]].tolist(), corpus.tokens.gap[written].tolist()
        tokens, texts = [*written.tolist(), len(corpus.term)], corpus.tokens.text[written]
        for first in places:
            last = first
            while corpus.languages[texts[first]] is language and (run := tuple(stems[first : last + 1])) in names:
                last += 1
                yield from ((name, tokens[first], tokens[last] - 1) for name in names[run])
                if last == len(stems) or gaps[last] > SPACE:
                    break


def _hidden_names(names: Iterable[str], hidden: Vocabulary, language: Language, cut: Cut) -> set[str]:
    """Those that are a hidden label, in any case or inflection."""
    unwanted = _index(hidden, language, cut)[1]
    spelled = _index(tuple((name, (name,)) for name in names), language, cut)[1]
    return {name for run, own in spelled.items() if unwanted.get(run) for name in own}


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
