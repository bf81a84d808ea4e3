"""Gives up a window's topics, and counts why."""

from sidecar.monitoring import metrics
from sidecar.outcome import TopicsError, Unresolved


def shed(cause: str, reason: str, unresolved: Unresolved = Unresolved.UNAVAILABLE) -> TopicsError:
    metrics.SHED.labels(cause).inc()
    return TopicsError("skipped", reason, unresolved)
