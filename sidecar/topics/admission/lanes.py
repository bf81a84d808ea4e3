"""Keeps windows out of the way of searches in the cluster.

Each index has a lane of its own, so that a slow one does not cost the others their topics. A lane holds a few windows
at once, fewer while they are slow, and none while its breaker is open.
"""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cachetools import LRUCache

from sidecar import metrics
from sidecar.outcome import Trouble, Unresolved
from sidecar.topics.admission.breaker import Breaker
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.shedding import shed
from sidecar.topics.calls.own_calls import Rejected

WIDTH = 3  # windows in flight for one index, in one worker
_ALL_LANES = 8
_ROOM_FOR_SELECTIONS = 2
_OVERLOADED = (429, 502, 503, 504)
_LOOK_AGAIN = 0.05  # seconds

_Ticket = tuple[bool, float, int]  # sorts selections first, then the oldest


@dataclass(eq=False)
class _Lane:
    breaker: Breaker = field(default_factory=Breaker)
    width: int = WIDTH
    in_flight: dict[_Ticket, float] = field(default_factory=dict)  # with when each was sent
    waiting: set[_Ticket] = field(default_factory=set)
    usual: float | None = None  # seconds for a window, over the last fifty or so
    recent: float = 0.0  # over the last three or so

    def expected_wait(self, ticket: _Ticket, now: float) -> float:
        pace = max(self.recent, now - min(self.in_flight.values(), default=now))
        return pace * (1 + sum(other < ticket for other in self.waiting) // self.width)

    def note(self, seconds: float, budget: float, *, failed: bool) -> None:
        usual = seconds if self.usual is None else self.usual
        is_slow = failed or seconds > min(budget / 4, 3 * usual + 0.05)
        self.width = max(1, self.width - 1) if is_slow else min(WIDTH, self.width + 1)
        self.usual = usual + (seconds - usual) / 50
        self.recent += (seconds - self.recent) / 3


class Lanes:
    def __init__(self, budget: float) -> None:
        self._budget = budget
        self._changed = threading.Condition()
        self._lanes: LRUCache[tuple[str, ...], _Lane] = LRUCache(1024)
        self._held_back: set[_Lane] = set()
        self._numbers = itertools.count()
        self._in_flight = 0

    @contextlib.contextmanager
    def use(self, indices: Sequence[str], job: Job) -> Iterator[None]:
        """For the calls that read one window. Raises Trouble if it is shed."""
        if job.deadline <= time.monotonic():
            raise shed("wait", "shed: the budget was spent before the window query began", Unresolved.LATE)
        ticket = (not job.urgent, job.started, next(self._numbers))
        with self._changed, metrics.STAGE.labels("lane").time():
            lane = self._lanes.setdefault(tuple(sorted(indices)), _Lane())
            if not job.urgent and not lane.breaker.allows():
                raise shed("breaker", "shed: the cluster has been rejecting window queries, or is slow")
            self._enter(lane, ticket, job)
        allowed = job.deadline - time.monotonic()
        worked = None  # unknown, if the fault was the caller's
        try:
            with metrics.STAGE.labels("window").time():
                yield
            worked = True
        except Trouble as trouble:
            # Running out of a short allowance, such as a small `topics.budget`, says nothing of the cluster.
            slow = trouble.unresolved is Unresolved.LATE and allowed > self._budget / 2
            if slow or (isinstance(trouble, Rejected) and trouble.cluster_status in _OVERLOADED):
                worked = False
            raise
        finally:
            with self._changed:
                self._leave(lane, ticket, job, worked=worked)

    def _enter(self, lane: _Lane, ticket: _Ticket, job: Job) -> None:
        extra = _ROOM_FOR_SELECTIONS if job.urgent else 0
        lane.waiting.add(ticket)
        try:
            while True:
                job.stop_if_unwanted()
                has_room = len(lane.in_flight) < lane.width + extra and self._in_flight < _ALL_LANES + extra
                if has_room and min(lane.waiting) == ticket:
                    break
                # It gives way as soon as its turn looks too late, which frees the queue for other indices.
                now = time.monotonic()
                if (
                    now + (0 if job.urgent else lane.expected_wait(ticket, now))
                    > job.deadline - job.settings.budget / 4
                ):
                    raise shed("cluster", "shed: the cluster is too slow for more window queries", Unresolved.LATE)
                self._changed.wait(_LOOK_AGAIN)
        finally:
            lane.waiting.remove(ticket)
            self._changed.notify_all()
        lane.in_flight[ticket] = time.monotonic()
        self._in_flight += 1
        metrics.IN_FLIGHT.inc()

    def _leave(self, lane: _Lane, ticket: _Ticket, job: Job, *, worked: bool | None) -> None:
        seconds = time.monotonic() - lane.in_flight.pop(ticket)
        self._in_flight -= 1
        metrics.IN_FLIGHT.dec()
        self._changed.notify_all()
        if worked is None:
            return
        lane.note(seconds, self._budget, failed=not worked)
        if worked:
            lane.breaker.worked()
        else:
            for request in list(job.callers):
                lane.breaker.failed(request)
        self._held_back = {one for one in (*self._held_back, lane) if one.breaker.holds_back}
        metrics.BREAKER_OPEN.set(bool(self._held_back))
