"""Remembers the keys that a caller was offered. The cluster counts them afresh for every search."""

import hashlib
import threading

from cachetools import TTLCache

from sidecar import metrics
from sidecar.outcome import Outcome
from sidecar.proxy.call import Call
from sidecar.search.window import Window

_MOST_WINDOWS = 5000  # about 2 kB each


class KeyMemory:
    def __init__(self, seconds: float) -> None:
        self._outcomes: TTLCache[bytes, Outcome] = TTLCache(_MOST_WINDOWS, seconds)
        self._lock = threading.Lock()

    def recall(self, call: Call, window: Window) -> Outcome | None:
        with self._lock:
            outcome = self._outcomes.get(_key(call, window))
        metrics.REUSE.labels("hit" if outcome else "miss").inc()
        return outcome

    def keep(self, call: Call, window: Window, outcome: Outcome) -> None:
        if self._outcomes.ttl and outcome.status == "complete" and outcome.keys.offered:
            with self._lock:
                self._outcomes[_key(call, window)] = outcome


def _key(call: Call, window: Window) -> bytes:
    return hashlib.sha256(call.identity + window.key).digest()
