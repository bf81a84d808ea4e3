"""What goes into the library and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

MAX_HITS = 2000
MAX_CHARS = 1000  # read per hit
SAMPLE_HITS = 8000  # from which a profile is learnt
SAMPLE_CHARS = 2000  # read of each of those


@dataclass(frozen=True, slots=True)
class Hit:
    """One search result. A sequence holds several values or fragments, and no label runs across two."""

    title: str | Sequence[str] = ""
    snippet: str | Sequence[str] = ""
    language: str | None = None  # an ISO 639-1 code or an English name; detected if absent or unknown
    weak: bool = False  # it hardly matches the search, so it may join a topic but names none


@dataclass(frozen=True, slots=True)
class Topic:
    label: str
    members: tuple[int, ...]  # positions in the input, ascending
    score: float  # 0 to 1: how much closer the members are to each other than to the other hits
    topics: tuple["Topic", ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    topics: tuple[Topic, ...]  # largest first
    other: tuple[int, ...]  # the hits that fit no topic
    status: Literal["complete", "capped", "skipped"]
    reason: str | None
    algorithm: str
    iterations: int
    languages: tuple[str, ...]  # English names, commonest first
