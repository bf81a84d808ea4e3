"""The work on one window: its limits, and who waits for it."""

import time
from dataclasses import dataclass, field

from sidecar.outcome import Unresolved
from sidecar.proxy.call import Call
from sidecar.settings import Settings
from sidecar.topics.admission.shedding import shed

_LOOK_FOR_CALLERS_AFTER = 0.1  # seconds. A caller who only closed its sending side looks gone, and keeps quick topics


@dataclass(frozen=True)
class Job:
    settings: Settings
    started: float
    urgent: bool  # a topic was selected
    callers: dict[float, Call] = field(default_factory=dict)  # each request that shares it, by when it began

    @property
    def deadline(self) -> float:
        """When the work stops."""
        return self.started + 0.8 * self.settings.budget

    @property
    def give_up(self) -> float:
        """When the request stops waiting for it. The rest of the budget is for writing the reply."""
        return self.started + 0.9 * self.settings.budget

    def stop_if_unwanted(self) -> None:
        """A search box that searches at each keystroke hangs up on all its searches but the last."""
        has_waited = time.monotonic() - self.started > _LOOK_FOR_CALLERS_AFTER
        if has_waited and self.callers and all(call.caller_is_gone() for call in list(self.callers.values())):
            raise shed("gone", "shed: the caller has hung up", Unresolved.LATE)
