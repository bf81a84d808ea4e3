"""How much a worker takes on, and in which order it is clustered. Selections come first in both."""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator

from sidecar import metrics
from sidecar.outcome import Trouble, Unresolved

_SMALLEST_COST = 100  # hits: a small window still costs a query
_ROOM_FOR_SELECTIONS = 4


def shed(cause: str, reason: str, unresolved: Unresolved = Unresolved.UNAVAILABLE) -> Trouble:
    metrics.SHED.labels(cause).inc()
    return Trouble("skipped", reason, unresolved)


class Load:
    """The hits of the windows that are being fetched or clustered, or that wait for it."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._hits = 0
        self._lock = threading.Lock()

    def admit(self, sizes: list[int], *, urgent: bool) -> bool:
        """Take all of a request's windows, or none. Each that is taken must be released."""
        with self._lock:
            has_room = self._hits < self._limit * (_ROOM_FOR_SELECTIONS if urgent else 1)
            if has_room:
                self._add(sum(max(size, _SMALLEST_COST) for size in sizes))
            return has_room

    def release(self, size: int) -> None:
        with self._lock:
            self._add(-max(size, _SMALLEST_COST))

    def _add(self, hits: int) -> None:
        self._hits += hits
        metrics.QUEUED.set(self._hits)


class Turns:
    """One clustering at a time in a worker, so that its other threads stay free to pass requests on."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._numbers = itertools.count()
        self._waiting: set[tuple[bool, int]] = set()
        self._taken = False

    @contextlib.contextmanager
    def take(self, *, urgent: bool, until: float) -> Iterator[None]:
        ticket = (not urgent, next(self._numbers))
        with self._changed, metrics.STAGE.labels("queue").time():
            self._waiting.add(ticket)
            granted = self._changed.wait_for(
                lambda: not self._taken and min(self._waiting) == ticket, until - time.monotonic()
            )
            self._waiting.remove(ticket)
            if not granted:
                self._changed.notify_all()
                raise shed("wait", "shed under load: no CPU came free within the budget", Unresolved.LATE)
            self._taken = True
        try:
            yield
        finally:
            with self._changed:
                self._taken = False
                self._changed.notify_all()
