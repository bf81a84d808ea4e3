"""The order in which a worker's windows are clustered: selections first, then the oldest."""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator

from sidecar.monitoring import metrics
from sidecar.outcome import Unresolved
from sidecar.topics.admission.shedding import shed


class CpuLock:
    """One clustering at a time in a worker, so that its other threads stay free to pass requests on."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._numbers = itertools.count()
        self._waiting: set[tuple[bool, int]] = set()
        self._taken = False

    @contextlib.contextmanager
    def take(self, *, urgent: bool, until: float) -> Iterator[None]:
        entry = (not urgent, next(self._numbers))
        with self._changed, metrics.STAGE.labels("queue").time():
            self._waiting.add(entry)
            granted = self._changed.wait_for(
                lambda: not self._taken and min(self._waiting) == entry, until - time.monotonic()
            )
            self._waiting.remove(entry)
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
