"""The topics of one window, or the reason why there are none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal, NamedTuple, Self

from clustering import Topic
from sidecar.wire.jsontext import Object

OTHER = "_other"

Status = Literal["complete", "capped", "skipped", "failed"]


class HitId(NamedTuple):
    index: str | None  # type: ignore[assignment]
    id: str


class Counts(NamedTuple):
    """Of some documents: how many there are, and how many hold each key."""

    size: int = 0
    counts: Mapping[str, int] = {}

    def of(self, keys: Iterable[str]) -> "Counts":
        return Counts(self.size, {key: self.counts[key] for key in keys})


class Keys(NamedTuple):
    """The keys of `_topics.all`, and the shares of the matches that the first ten and the largest hold."""

    offered: tuple[str, ...] = ()
    cover: float = 0.0
    largest: float = 0.0


class Significance(NamedTuple):
    """What `significant_terms` needs beside its keys."""

    scores: Mapping[str, float] = {}  # of the candidates, best first, until the keys are chosen
    background: Counts = Counts()  # of the chosen keys


@dataclass(frozen=True)
class WindowTopics:
    """The top hits of a search, and their topics: the values of `_topics`."""

    hits: Sequence[HitId] = ()
    topics: Sequence[Topic] = ()  # their members, like `other`, are positions in `hits`
    other: Sequence[int] = ()
    languages: Sequence[str] = ()
    described: Mapping[str, Sequence[int]] = field(default_factory=dict)  # the hits of keys that are not topics

    def ids(self, members: Iterable[int]) -> list[HitId]:
        return [self.hits[member] for member in members]

    def in_some_topic(self) -> list[int]:
        return sorted({member for topic in self.topics for member in topic.members})

    def members_of(self, key: str, *, ignore_case: bool = False) -> Sequence[int] | None:
        """None if the key is not, or no longer, a topic."""
        if key == OTHER:
            return self.other
        fold = str.casefold if ignore_case else str
        return next((topic.members for topic in _all(self.topics) if fold(topic.label) == fold(key)), None)

    def select(self, keys: Iterable[str] | None, *, ignore_case: bool = False) -> list[HitId]:
        """The hits of any of the keys, or of any topic if there are no keys."""
        if keys is None:
            return self.ids(self.in_some_topic())
        members: set[int] = set()
        for key in keys:
            found = self.members_of(key, ignore_case=ignore_case)
            members.update(self.described.get(key, ()) if found is None else found)
        return self.ids(sorted(members))


class Unresolved(Enum):
    """Why the topics are unknown. It decides the answer to a search that selects one."""

    UNAVAILABLE = auto()
    LATE = auto()
    OUTSIDE = auto()  # of the setting `indices`
    REJECTED = auto()  # the cluster refused the window query, so it may refuse the caller's search too
    FORBIDDEN = auto()  # the caller may not make a lookup that topics need, and perhaps not the search either


class TopicsError(Exception):
    """Topics cannot be had. The reason goes to the caller and the log, so it quotes nothing of the request."""

    def __init__(self, status: Status, reason: str, unresolved: Unresolved = Unresolved.UNAVAILABLE) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.unresolved = unresolved


class OutsideIndices(TopicsError):
    def __init__(self) -> None:
        super().__init__("skipped", "the search is outside the setting `indices`", Unresolved.OUTSIDE)


@dataclass(frozen=True)
class Outcome:
    """How the work on a window ended, and what it found: `top` for `_topics`, or `keys` for `_topics.all`."""

    status: Status
    algorithm: str
    reason: str | None = None
    top: WindowTopics = field(default_factory=WindowTopics)
    keys: Keys = field(default_factory=Keys)
    significance: Significance = field(default_factory=Significance)
    confidence: float | None = None  # the expected share of good labels among the first ten
    indices: tuple[str, ...] = ()
    unresolved: Unresolved | None = None
    error: BaseException | None = None  # a fault in our own code

    @classmethod
    def of(cls, error: BaseException, algorithm: str) -> Self:
        """Whatever went wrong, as a status."""
        if isinstance(error, TopicsError):
            return cls(error.status, algorithm, error.reason, unresolved=error.unresolved)
        reason = f"internal error: {type(error).__name__}"
        return cls("failed", algorithm, reason, unresolved=Unresolved.UNAVAILABLE, error=error)

    def with_gap(self, gap: str | None) -> Self:
        """As `capped`, if there is a reason why hits or keys may be missing."""
        return replace(self, status="capped", reason=gap) if gap else self

    @property
    def is_usable(self) -> bool:
        return self.unresolved is None

    @property
    def largest_share(self) -> float:
        """The share of the hits or matches that the largest topic holds. 0 if there is no topic."""
        return max((len(topic.members) / len(self.top.hits) for topic in self.top.topics), default=self.keys.largest)

    def cache_size(self) -> int:
        """In hits, the unit of the setting `cache`. An empty outcome takes room too."""
        return len(self.top.hits) + len(self.keys.offered) + len(self.significance.scores) + 10

    def summary(self) -> Object:
        """What `meta.topics` says."""
        summary = {"status": self.status, "reason": self.reason or None, "confidence": self.confidence}
        return {name: value for name, value in summary.items() if value is not None}

    def to_json(self, seconds: float) -> Object:
        """The `topics` object of a reply."""
        hits = [{"_index": hit.index, "_id": hit.id} if hit.index else {"_id": hit.id} for hit in self.top.hits]

        def bucket(topic: Topic) -> Object:
            return {
                "key": topic.label,
                "doc_count": len(topic.members),
                "score": round(topic.score, 3),
                "hits": [hits[member] for member in topic.members],
                "topics": [bucket(part) for part in topic.topics],
            }

        return {
            **self.summary(),
            "took": round(seconds * 1000),
            "window": len(hits),
            "algorithm": self.algorithm,
            "buckets": [bucket(topic) for topic in self.top.topics],
            "other": {"doc_count": len(self.top.other), "hits": [hits[member] for member in self.top.other]},
        }


def _all(topics: Iterable[Topic]) -> Iterator[Topic]:
    for topic in topics:
        yield topic
        yield from _all(topic.topics)
