"""The work on one window: its limits, and who waits for it."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from sidecar.config.settings import Settings
from sidecar.monitoring import metrics
from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.watch import WaitClock

# A caller who closed only its sending side looks as if it had hung up. It still gets topics that are this quick.
_LOOK_FOR_CALLERS_AFTER = 0.1  # seconds


def deadline(settings: Settings, started: float) -> float:
    """When the work for a request stops."""
    return started + 0.8 * settings.budget


def shed(cause: str, reason: str, unresolved: Unresolved = Unresolved.UNAVAILABLE) -> TopicsError:
    """The error with which a window's topics are given up. Its cause is counted."""
    metrics.SHED.labels(cause).inc()
    return TopicsError("skipped", reason, unresolved)


def shed_as_unwanted() -> TopicsError:
    return shed("gone", "shed: the caller has hung up", Unresolved.LATE)


@contextlib.contextmanager
def in_the_cluster() -> Iterator[None]:
    """Around the calls that a job sends, for the metrics."""
    with metrics.IN_FLIGHT.track_inprogress(), metrics.STAGE.labels("window").time():
        yield


@dataclass(frozen=True)
class Job:
    settings: Settings
    started: float
    urgent: bool  # a topic was selected
    callers: dict[float, Call] = field(default_factory=dict)  # each request that shares it, by when it began
    cluster_wait: WaitClock = field(default_factory=WaitClock)

    @property
    def deadline(self) -> float:
        return deadline(self.settings, self.started)

    @property
    def give_up(self) -> float:
        """When the request stops waiting for it. The rest of the budget is for writing the reply."""
        return self.started + 0.9 * self.settings.budget

    @property
    def is_unwanted(self) -> bool:
        """Whether all its callers have left. A search box that searches at each keystroke waits only for the last."""
        has_waited = time.monotonic() - self.started > _LOOK_FOR_CALLERS_AFTER
        callers = list(self.callers.values())
        return has_waited and bool(callers) and all(call.caller_is_gone() for call in callers)

    def stop_if_unwanted(self) -> None:
        if self.is_unwanted:
            raise shed_as_unwanted()
