"""Stops an index's window queries while the cluster rejects them or is slow."""

import threading
import time
from collections.abc import Callable

FAILURES_TO_OPEN = 5
SECONDS_TO_NEXT_TRY = 3.0
_SECONDS_TO_FORGET = 60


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
