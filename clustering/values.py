"""What goes into the library and what comes out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

MAX_HITS = 2000
LOW_CONFIDENCE = 0.65  # a list with less is better hidden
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
    # How well it matches the words, such as by BM25. Give it if any word is enough to match, as in a question: the
    # better hits then count for more.
    score: float | None = None
    logged: bool = False  # it is known to be the message of a log record, though its header is gone

    def __reduce__(self) -> tuple[type["Hit"], tuple[object, ...]]:
        """A frozen dataclass's own way to be pickled takes several times as long."""
        return type(self), (self.title, self.snippet, self.language, self.weak, self.score, self.logged)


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
    confidence: float | None = None  # the expected share of good labels among the topics. None under `ants-2007`


@dataclass(frozen=True, slots=True)
class Key:
    """A label for a caller who finds a topic's hits by searching for it."""

    label: str
    chance: float  # that a reader finds it a good label


class _Label(Protocol):
    @property
    def chance(self) -> float: ...


def confidence(labels: Iterable[_Label]) -> float:
    """The expected share of good labels among some keys, from 0 to 1. That of an empty list is 0."""
    chances = [label.chance for label in labels]
    return round(sum(chances) / len(chances), 2) if chances else 0.0
