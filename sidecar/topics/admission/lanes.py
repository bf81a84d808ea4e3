"""Tells which names lead to the same indices, so that an index has one share of the slots under all its aliases."""

from collections.abc import Hashable, Iterable

from sidecar.topics.memo import EVERYONE, Memo

_MOST_NAMES = 20_000


class Lanes:
    """A *lane* is the set of indices that a window reads. It decides only when a window runs, never what it shows."""

    def __init__(self) -> None:
        self._lanes: Memo[int] = Memo(_MOST_NAMES)

    def note(self, names: Iterable[str], indices: Iterable[str]) -> None:
        """The cluster has said that these names, aliases or patterns stand for these indices."""
        if concrete := frozenset(indices):
            self._lanes.put(EVERYONE, hash(frozenset(names)), hash(concrete))

    def of(self, names: Iterable[str]) -> Hashable:
        """The lane of a search. Until the cluster has said otherwise, its names are taken for indices."""
        as_named = hash(frozenset(names))
        return self._lanes.get(EVERYONE, as_named) or as_named
