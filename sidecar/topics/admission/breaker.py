"""Stops an index's window queries while the cluster rejects them or is slow."""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence

from cachetools import LRUCache

from sidecar.monitoring import metrics
from sidecar.outcome import TopicsError, Unresolved
from sidecar.topics.admission.job import Job, shed
from sidecar.topics.admission.lanes import Lanes
from sidecar.topics.calls.own_calls import Rejected

FAILURES_TO_OPEN = 5
SECONDS_TO_NEXT_TRY = 3.0
_SECONDS_TO_FORGET = 60
_OVERLOADED = (429, 502, 503, 504)


class Breaker:
    """Opens when some requests in a row fail. It then lets one through now and then, and closes when one works."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failed: set[object] = set()
        self._is_open = False
        self._next_try = 0.0

    @property
    def holds_back(self) -> bool:
        """It is open, and its index is still being searched."""
        return self._is_open and self._clock() < self._next_try + _SECONDS_TO_FORGET

    def allows(self) -> bool:
        with self._lock:
            if not self._is_open:
                return True
            if self._clock() < self._next_try:
                return False
            self._next_try = self._clock() + SECONDS_TO_NEXT_TRY
            return True

    def failed(self, request: object) -> None:
        """The windows of one `_msearch` count as one failure."""
        with self._lock:
            self._failed.add(request)
            if len(self._failed) == FAILURES_TO_OPEN:
                self._next_try = self._clock() + SECONDS_TO_NEXT_TRY
                self._is_open = True
                self._failed.clear()

    def worked(self) -> None:
        with self._lock:
            self._failed.clear()
            self._is_open = False


class Breakers:
    """One for each kind of work on each index, so that the work that succeeds cannot hide the work that fails."""

    def __init__(self, budget: float, lanes: Lanes) -> None:
        self._budget, self._lanes = budget, lanes
        self._lock = threading.Lock()
        self._breakers: LRUCache[Hashable, Breaker] = LRUCache(1024)
        self._held_back: set[Breaker] = set()

    @contextlib.contextmanager
    def watch(self, kind: str, indices: Sequence[str], job: Job) -> Iterator[None]:
        """Around all the calls of one job, which has worked only if the last has. Raises TopicsError if open."""
        with self._lock:
            breaker = self._breakers.setdefault((kind, self._lanes.of(indices)), Breaker())
        if not job.urgent and not breaker.allows():
            raise shed("breaker", "shed: the cluster has been rejecting window queries, or is slow")
        try:
            yield
        except TopicsError as error:
            if self._is_the_clusters_fault(error, job):
                for request in list(job.callers):
                    breaker.failed(request)
            raise
        else:
            breaker.worked()
        finally:
            with self._lock:
                self._held_back = {one for one in (*self._held_back, breaker) if one.holds_back}
                metrics.BREAKER_OPEN.set(bool(self._held_back))

    def _is_the_clusters_fault(self, error: TopicsError, job: Job) -> bool:
        """Our own lateness says nothing of the cluster, and nor does the end of a small `topics.budget`."""
        if isinstance(error, Rejected):
            return error.cluster_status in _OVERLOADED
        is_late = error.status == "failed" and error.unresolved is Unresolved.LATE
        return is_late and job.cluster_wait.seconds > self._budget / 2
