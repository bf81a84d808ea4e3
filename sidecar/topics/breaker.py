"""Stops window queries while the cluster rejects them or is slow."""

import threading
import time
from collections.abc import Callable

from sidecar import metrics

FAILURES_TO_OPEN = 5
SECONDS_TO_NEXT_TRY = 3.0


class Breaker:
    """Opens after some failures in a row. It then lets one query through now and then, and closes when one works."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failures = 0
        self._next_try = 0.0

    def allows(self) -> bool:
        with self._lock:
            if self._failures < FAILURES_TO_OPEN:
                return True
            if self._clock() < self._next_try:
                return False
            self._next_try = self._clock() + SECONDS_TO_NEXT_TRY
            return True

    def record(self, *, worked: bool) -> None:
        with self._lock:
            self._failures = 0 if worked else self._failures + 1
            if self._failures == FAILURES_TO_OPEN:
                self._next_try = self._clock() + SECONDS_TO_NEXT_TRY
            metrics.BREAKER_OPEN.set(self._failures >= FAILURES_TO_OPEN)
