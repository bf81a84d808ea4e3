"""Runs the work on a request's windows in the background, and waits for it no longer than the budget."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from clustering import Hit
from sidecar.facet.plan import Plan
from sidecar.outcome import HitId, Outcome, Trouble, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.hits import Given
from sidecar.topics.queue import Load, shed
from sidecar.topics.window_steps import Job, WindowSteps

_THREADS = 24


@dataclass(frozen=True)
class Pending:
    job: Job
    future: Future[Outcome]

    def outcome(self) -> Outcome:
        """Never raises: whatever went wrong becomes the outcome's status."""
        try:
            error = self.future.exception(self.job.give_up - time.monotonic())
        except TimeoutError:
            error = Trouble("failed", "the topics were not ready within the budget", Unresolved.LATE)
        return Outcome.of(error, self.job.settings.algorithm) if error else self.future.result()


class Scheduler:
    def __init__(self, settings: Settings, upstream: Upstream) -> None:
        self._settings = settings
        self._steps = WindowSteps(settings, upstream)
        self.lookups = self._steps.lookups
        self._load = Load(settings.queue)
        self._pools = {urgent: ThreadPoolExecutor(_THREADS, "topics") for urgent in (False, True)}

    def start(self, call: Call, plans: Sequence[Plan], started: float) -> list[Pending | None]:
        """Begin on each plan's window. Plans that have the same window share the work."""
        windows = {plan.window.key: plan.window for plan in plans if plan.window}
        selected: dict[bytes, set[str]] = defaultdict(set)
        for plan in plans:
            if plan.window:
                selected[plan.window.key] |= plan.top.selected_keys
        urgent = any(plan.top.selections for plan in plans)
        tasks: list[tuple[Job, Callable[[Job], Outcome]]] = []
        for key, window in windows.items():
            settings = window.options.over(self._settings.for_indices(window.indices) or self._settings)
            tasks.append((Job(settings, started, urgent), partial(self._steps.find, call, window, selected[key])))
        pending = dict(zip(windows, self._submit(tasks, urgent=urgent), strict=True))
        return [pending[plan.window.key] if plan.window else None for plan in plans]

    def start_keys(self, call: Call, window: Window, scope: Scope, started: float) -> Pending:
        """Begin to choose the keys of `_topics.all`. No selection needs them, so they can always be shed."""
        job = Job(scope.settings, started, urgent=False)
        [pending] = self._submit([(job, partial(self._steps.find_keys, call, window, scope))], urgent=False)
        return pending

    def cluster(self, ids: Sequence[HitId], texts: Sequence[Hit], query: str, settings: Settings) -> Outcome:
        """The topics of hits that the caller already has."""
        job = Job(settings.model_copy(update={"window": len(ids)}), time.monotonic(), urgent=False)
        [pending] = self._submit([(job, partial(self._steps.cluster, Given(ids, texts), query))], urgent=False)
        outcome = pending.outcome()
        return outcome if outcome.is_usable else replace(outcome, hits=ids, other=range(len(ids)))

    def _submit(self, tasks: Sequence[tuple[Job, Callable[[Job], Outcome]]], *, urgent: bool) -> list[Pending]:
        if not self._load.admit([job.settings.window for job, _ in tasks], urgent=urgent):
            return [Pending(job, _shed_at_once()) for job, _ in tasks]
        return [Pending(job, self._pools[urgent].submit(self._run, job, task)) for job, task in tasks]

    def _run(self, job: Job, task: Callable[[Job], Outcome]) -> Outcome:
        try:
            return task(job)
        finally:
            self._load.release(job.settings.window)


def _shed_at_once() -> Future[Outcome]:
    future: Future[Outcome] = Future()
    future.set_exception(shed("queue", "shed under load: the queue is full"))
    return future
