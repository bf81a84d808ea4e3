"""Gives up a window's topics, and counts why."""

from sidecar.monitoring import metrics
from sidecar.outcome import Trouble, Unresolved


def shed(cause: str, reason: str, unresolved: Unresolved = Unresolved.UNAVAILABLE) -> Trouble:
    metrics.SHED.labels(cause).inc()
    return Trouble("skipped", reason, unresolved)
