"""How many windows a worker takes on: the setting `queue`. Selections get more room."""

import threading
import time
from collections.abc import Callable
from enum import Enum, auto

from sidecar import metrics

_SMALLEST_COST = 100  # hits: a small window still costs a query
_SHARE_OF_A_CORE = 0.7  # that topics can count on. The rest passes requests on
_WINDOWS_WHEN_OVERLOADED = 2  # one is clustered while the next is fetched


class Need(Enum):
    """What a window is for. A FURTHER_ window comes after others of the same `_msearch`."""

    TOPICS = auto()
    FURTHER_TOPICS = auto()
    SELECTION = auto()
    FURTHER_SELECTION = auto()


_ROOM = {Need.SELECTION: 4, Need.FURTHER_SELECTION: 2}  # times the setting `queue`


class Backlog:
    """The windows that are being fetched or clustered, or that wait for it.

    A burst may fill the queue, as it is worked off within the budget. Under a lasting overload the queue is kept
    short: a full one would slow every search that gets topics, without giving topics to any more searches.
    """

    def __init__(self, limit: int, budget: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = limit
        self._clock = clock
        self._lock = threading.Lock()
        self._hits = self._windows = 0
        self._seconds_a_hit = 0.0  # of CPU, of late
        self._bearable = budget / 2
        self._owed, self._owed_at = 0.0, clock()  # the seconds of work that would be waiting, had none been shed

    def admit(self, size: int, need: Need) -> bool:
        """A window that is admitted must be released."""
        hits = max(size, _SMALLEST_COST)
        with self._lock:
            now = self._clock()
            self._owed, self._owed_at = max(0.0, self._owed - _SHARE_OF_A_CORE * (now - self._owed_at)), now
            is_kept_short = self._owed > self._bearable and need not in _ROOM
            has_room = self._hits < self._limit * _ROOM.get(need, 1)
            has_room &= not is_kept_short or self._windows < _WINDOWS_WHEN_OVERLOADED
            if has_room or need is Need.TOPICS:  # one long `_msearch` is a burst, not a lasting load
                self._owed = min(1.5 * self._bearable, self._owed + hits * self._seconds_a_hit)
            if has_room:
                self._add(hits, 1)
            return has_room

    def release(self, size: int, cpu_seconds: float | None) -> None:
        hits = max(size, _SMALLEST_COST)
        with self._lock:
            self._add(-hits, -1)
            if cpu_seconds is not None:
                self._seconds_a_hit += (cpu_seconds / hits - self._seconds_a_hit) / 10

    def _add(self, hits: int, windows: int) -> None:
        self._hits += hits
        self._windows += windows
        metrics.QUEUED.inc(hits)
