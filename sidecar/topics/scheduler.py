"""Runs the work on a request's windows in the background, and waits for it no longer than the budget."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

from clustering import Hit
from sidecar.config.settings import Settings
from sidecar.facet.plan import Plan, TopicsKey
from sidecar.monitoring import metrics
from sidecar.outcome import HitId, Outcome, TopicsError, Unresolved, WindowTopics
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.threads import Threads
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.queue import QueueEntry, Task, WindowQueue
from sidecar.topics.hits import Given
from sidecar.topics.memo import Memo
from sidecar.topics.window_steps import WindowSteps
from sidecar.wire import jsontext

_THREADS = 24  # more than there are slots, as a thread hands its slot on before it is free
_URGENT_IN_A_REQUEST = 4  # windows. A long `_msearch` of selections must not crowd out other callers' clicks
POINT_IN_TIME_SECONDS = 60
_MOST_KEY_LISTS = 5000  # about 2 kB each


@dataclass(frozen=True)
class Pending:
    job: Job
    future: Future[Outcome]
    wait_for_a_slot: Callable[[], None] = lambda: None
    is_new: bool = False  # the work was neither remembered nor under way

    def outcome(self) -> Outcome:
        """Never raises: whatever went wrong becomes the outcome's status."""
        self.wait_for_a_slot()
        try:
            error = self.future.exception(self.job.give_up - time.monotonic())
        except TimeoutError:
            error = TopicsError("failed", "the topics were not ready within the budget", Unresolved.LATE)
        return Outcome.of(error, self.job.settings.algorithm) if error else self.future.result()


class Scheduler:
    def __init__(self, settings: Settings, upstream: Upstream) -> None:
        self._settings = settings
        self.steps = WindowSteps(settings, upstream)
        self.upstream = upstream
        self._queue = WindowQueue(settings.queue, Threads(_THREADS, "topics"))
        self._lanes = self.steps.lookups.lanes
        # Topics are only shared while they are under way, unless they are of a point in time.
        self._topics: Memo[Outcome] = Memo(settings.cache, lifetime=0, size_of=Outcome.cache_size)
        self._keys: Memo[Outcome] = Memo(_MOST_KEY_LISTS, partial(_seconds_for_keys, settings.reuse))

    def start(self, call: Call, plans: Sequence[Plan], started: float) -> list[Pending | None]:
        """Put each plan's window in the queue. Plans that have the same window share the work."""
        windows = {plan.window.key: plan.window for plan in plans if plan.window}
        selected: dict[bytes, set[str]] = defaultdict(set)
        for plan in plans:
            if plan.window and plan.top.selections:
                selected[plan.window.key] |= plan.top.selected_keys
        shown = {plan.window.key for plan in plans if plan.window and plan.key is not TopicsKey.NO}
        pending: dict[bytes, Pending] = {}
        for number, key in enumerate({**selected, **windows}):  # selections first
            window, keys = windows[key], selected.get(key, set())
            settings = window.options.over(self._settings.for_indices(window.indices) or self._settings)
            job = Job(settings, started, key in selected and number < _URGENT_IN_A_REQUEST, {started: call})
            question = window.key + jsontext.dumps([key in selected, job.urgent, sorted(keys), key in shown])
            task = partial(self.steps.find, call, window, keys, key in shown)
            entry = QueueEntry(job, task, self._lanes.of(window.indices), number, is_needed=key in selected)
            lifetime = _seconds_for_a_point_in_time if "pit" in window.body else None
            shared = self._topics.share(call, question, entry, lifetime)
            if not isinstance(shared, QueueEntry):
                metrics.SHARED.inc()
                metrics.CACHE.labels("hit").inc()
            pending[key] = self._join(entry, shared)
        return [pending[plan.window.key] if plan.window else None for plan in plans]

    def start_keys(
        self, call: Call, question: bytes, kind: str, indices: tuple[str, ...], job: Job, task: Task, *, is_needed: bool
    ) -> Pending:
        """Begin to choose keys of `_topics.all`, unless this caller has lately had them for an equal `question`.

        Each `kind` has its breakers. The cluster counts remembered keys afresh for every search.
        """
        watched = partial(self._watched, kind, indices, task)
        entry = QueueEntry(job, watched, self._lanes.of(indices), is_needed=is_needed)
        shared = self._keys.share(call, question, entry)
        metrics.REUSE.labels("miss" if isinstance(shared, QueueEntry) else "hit").inc()
        return self._join(entry, shared)

    def cluster(
        self, call: Call, ids: Sequence[HitId], texts: Sequence[Hit], query: str, settings: Settings
    ) -> Outcome:
        """The topics of hits that the caller already has."""
        started = time.monotonic()
        job = Job(settings.model_copy(update={"window": len(ids)}), started, urgent=False, callers={started: call})
        entry = QueueEntry(job, partial(self.steps.cluster, Given(ids, texts), query), lane=None, is_needed=True)
        outcome = self._join(entry, entry).outcome()
        return outcome if outcome.is_usable else replace(outcome, top=WindowTopics(ids, other=range(len(ids))))

    def _join(self, entry: QueueEntry, shared: Future[Outcome]) -> Pending:
        """`shared` is what the memo gave for the entry: itself, an equal one that is under way, or an outcome."""
        if not isinstance(shared, QueueEntry):
            return Pending(entry.job, shared)
        if shared is entry:
            self._queue.join(entry)
        else:
            metrics.SHARED.inc()
            shared.job.callers.update(entry.job.callers)
        return Pending(entry.job, shared, partial(self._queue.wait, shared, entry.job.give_up), shared is entry)

    def _watched(self, kind: str, indices: Sequence[str], task: Task, job: Job) -> Outcome:
        with self.steps.breakers.watch(kind, indices, job):
            return task(job)


def _seconds_for_a_point_in_time(outcome: Outcome) -> float:
    """It never changes, so one window does for all the pages of an export."""
    return POINT_IN_TIME_SECONDS if outcome.status == "complete" else 0


def _seconds_for_keys(reuse: float, outcome: Outcome) -> float:
    has_news = outcome.keys.offered or outcome.significance.background.size  # that nothing rose is news too
    return reuse if outcome.status == "complete" and has_news else 0
