"""The hits to cluster: fetched from the cluster, or given by the caller."""

import hashlib
import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from clustering import Hit
from sidecar.outcome import HitId

Way = Literal["source", "highlighter"]


@dataclass(frozen=True)
class Given:
    ids: Sequence[HitId]
    texts: Sequence[Hit]
    gap: str | None = None  # why hits, or the passages that matched, may be missing

    @cached_property
    def digest(self) -> bytes:
        parts = [(hit.title, hit.snippet, hit.language, hit.weak, hit.score, hit.logged) for hit in self.texts]
        # Version 2 writes equal values alike, whether or not they are the same object.
        return hashlib.sha256(marshal.dumps((list(map(tuple, self.ids)), parts, self.gap), 2)).digest()


@dataclass(frozen=True, kw_only=True)
class Fetched(Given):
    """A window's hits, and how they were read."""

    words: str  # what was searched for
    fields: Sequence[str]
    way: Way
    why: str | None = None  # why the highlighter was needed
    read_whole: frozenset[HitId] = frozenset()  # the hits of whose fields nothing was left out
    is_every_match: bool = False
    shards: int = 1  # that were searched
    least_good_score: float | None = None  # of the cluster's own scores
