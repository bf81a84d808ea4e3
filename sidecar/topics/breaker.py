"""Stops window queries while the cluster rejects them or is slow."""

import threading
import time
from collections.abc import Callable

from sidecar import metrics

FAILURES_TO_OPEN = 5
SECONDS_TO_NEXT_TRY = 3.0


class Breaker:
    """Opens when some requests in a row fail. It then lets one through now and then, and closes when one works."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failed: set[object] = set()
        self._is_open = False
        self._next_try = 0.0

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
                metrics.BREAKER_OPEN.set(1)

    def worked(self) -> None:
        with self._lock:
            self._failed.clear()
            if self._is_open:
                self._is_open = False
                metrics.BREAKER_OPEN.set(0)
