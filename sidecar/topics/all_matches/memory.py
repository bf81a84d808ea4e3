"""Remembers the keys that a caller was offered. The cluster counts them afresh for every search.

A `question` is the key of their window, and of all else that decides them.
"""

import threading

from cachetools import TTLCache

from sidecar.monitoring import metrics
from sidecar.outcome import Outcome
from sidecar.proxy.call import Call

_MOST_WINDOWS = 5000  # about 2 kB each


class KeyMemory:
    def __init__(self, seconds: float) -> None:
        self._outcomes: TTLCache[bytes, Outcome] = TTLCache(_MOST_WINDOWS, seconds)
        self._lock = threading.Lock()

    def recall(self, call: Call, question: bytes) -> Outcome | None:
        with self._lock:
            outcome = self._outcomes.get(call.key_for(question))
        metrics.REUSE.labels("hit" if outcome else "miss").inc()
        return outcome

    def keep(self, call: Call, question: bytes, outcome: Outcome) -> None:
        has_news = (
            outcome.keys.offered or outcome.significance.background.size
        )  # that nothing rose is worth remembering too
        if self._outcomes.ttl and outcome.status == "complete" and has_news:
            with self._lock:
                self._outcomes[call.key_for(question)] = outcome
