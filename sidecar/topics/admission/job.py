"""The work on one window: its limits, and who waits for it."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from sidecar.config.settings import Settings
from sidecar.monitoring import metrics
from sidecar.outcome import Unresolved
from sidecar.proxy.call import Call
from sidecar.topics.admission.shedding import shed

# A caller who closed only its sending side looks as if it had hung up. It still gets topics that are this quick.
_LOOK_FOR_CALLERS_AFTER = 0.1  # seconds


def deadline(settings: Settings, started: float) -> float:
    """When the work for a request stops."""
    return started + 0.8 * settings.budget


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

    @property
    def deadline(self) -> float:
        return deadline(self.settings, self.started)

    @property
    def give_up(self) -> float:
        """When the request stops waiting for it. The rest of the budget is for writing the reply."""
        return self.started + 0.9 * self.settings.budget

    def stop_if_unwanted(self) -> None:
        """A search box that searches at each keystroke hangs up on all its searches but the last."""
        has_waited = time.monotonic() - self.started > _LOOK_FOR_CALLERS_AFTER
        if has_waited and self.callers and all(call.caller_is_gone() for call in list(self.callers.values())):
            raise shed("gone", "shed: the caller has hung up", Unresolved.LATE)
