"""The labels of Schockaert et al. (2007): a heap's heaviest term by eq. 12, grown into a phrase."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from clustering.algorithms.ants_2007 import Heap
from clustering.budget import Budget
from clustering.compiled import Flags, Ints
from clustering.labels.candidates import Spans
from clustering.labels.spelling import Speller
from clustering.labels.vocabulary import Names
from clustering.text.lexicon import LINK, STOP, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE
from clustering.topics.drafts import Draft

LABEL_SHARE = 0.75
LONGEST_LABEL = 6  # tokens
NAMED_WHEN_LATE = 20  # heaps, the largest, that are still labelled after the deadline


def label(heaps: list[Heap], corpus: Corpus, earliest: Ints, names: Names, copies: Ints, budget: Budget) -> list[Draft]:
    """Level by level, so that the larger and higher heaps have first choice of labels."""
    speller = Speller(corpus, names.labels)
    usable = (corpus.role == WORD) & (earliest <= np.arange(len(earliest)))
    alone = copies > 1  # the ant sees each text once, but one that several hits have is a heap
    for heap in heaps:
        alone[heap.texts] = False
    no_weights = np.zeros(len(corpus.words.stem), np.float32)
    repeated = [Heap(np.array([text]), 1.0, no_weights) for text in np.flatnonzero(alone)]

    drafts: list[Draft] = []
    waiting = deque([(heaps + repeated, drafts)])
    while waiting:
        siblings, named = waiting.popleft()
        for heap in sorted(siblings, key=lambda heap: -copies[heap.texts].sum()):
            if len(named) >= NAMED_WHEN_LATE and budget.expired():
                break
            members = np.zeros(corpus.size, bool)
            members[heap.texts] = True
            for spans in _phrases(heap, corpus, earliest, usable & members[corpus.tokens.text]):
                if names.replace(spans):
                    break
                if text := speller.take(spans):
                    named.append(Draft(text, members, heap.score))
                    waiting.append((heap.parts, named[-1].subtopics))
                    break
        if named is not drafts and len(named) < 2:
            named.clear()
    return drafts + [Draft(name, texts, 1.0) for name, texts in names.offered(copies).items()]


def _phrases(heap: Heap, corpus: Corpus, earliest: Ints, usable: Flags) -> Iterator[Spans]:
    """Terms by eq. 12. Of equals, the one that the heap's snippets really hold more often comes first."""
    tokens = np.flatnonzero(usable).astype(np.int32)
    present, counts = np.unique(corpus.term[tokens], return_counts=True)
    for term in present[np.lexsort((-counts, -heap.weights[present]))]:
        yield _grow(corpus, earliest, tokens[corpus.term[tokens] == term])


def _grow(corpus: Corpus, earliest: Ints, occurrences: Ints) -> Spans:
    """Add the terms that stand to the right, then to the left, in at least 75% of the term's occurrences."""
    first, last = occurrences, occurrences
    best, needed = (first, last), LABEL_SHARE * len(occurrences)
    for step in (1, -1):
        first, last = best
        for length in range(last[0] - first[0] + 1, LONGEST_LABEL):
            first, last = (first, last + 1) if step == 1 else (first - 1, last)
            inside = (first >= 0) & (last < len(corpus.term))
            first, last = first[inside], last[inside]
            added, joint = (last, last) if step == 1 else (first, first + 1)
            allowed = (corpus.tokens.gap[joint] <= SPACE) & (corpus.role[added] != STOP)
            for offset in range(length + 1):
                allowed &= earliest[first + offset] <= first
            neighbours = np.bincount(corpus.term[added[allowed]], minlength=1)
            if neighbours.max() < needed:
                break
            allowed &= corpus.term[added] == neighbours.argmax()
            first, last = first[allowed], last[allowed]
            if corpus.role[added[allowed]].max() < LINK:
                best = first, last
    return Spans(*best)
