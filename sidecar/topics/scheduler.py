"""Runs the work on a request's windows in the background, and waits for it no longer than the budget."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakValueDictionary

from cachetools import TTLCache

from clustering import Hit
from sidecar.config.settings import Settings
from sidecar.facet.plan import Plan
from sidecar.monitoring import metrics
from sidecar.outcome import HitId, Outcome, TopicsError, Unresolved, WindowTopics
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.threads import Threads
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.queue import QueueEntry, Task, WindowQueue
from sidecar.topics.hits import Given
from sidecar.topics.window_steps import WindowSteps
from sidecar.wire import jsontext

_THREADS = 24  # more than there are slots, as a thread hands its slot on before it is free
_URGENT_IN_A_REQUEST = 4  # windows. A long `_msearch` of selections must not crowd out other callers' clicks
_POINT_IN_TIME_SECONDS = 60


@dataclass(frozen=True)
class Pending:
    job: Job
    future: Future[Outcome]
    wait_for_a_slot: Callable[[], None] = lambda: None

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
        self._lock = threading.Lock()
        self._under_way: WeakValueDictionary[bytes, QueueEntry] = WeakValueDictionary()
        # A point in time never changes, so one window does for all the pages of an export.
        self._lasting: TTLCache[bytes, Outcome] = TTLCache(
            settings.cache, _POINT_IN_TIME_SECONDS, getsizeof=Outcome.cache_size
        )

    def start(self, call: Call, plans: Sequence[Plan], started: float) -> list[Pending | None]:
        """Put each plan's window in the queue. Plans that have the same window share the work."""
        windows = {plan.window.key: plan.window for plan in plans if plan.window}
        selected: dict[bytes, set[str]] = defaultdict(set)
        for plan in plans:
            if plan.window and plan.top.selections:
                selected[plan.window.key] |= plan.top.selected_keys
        pending: dict[bytes, Pending] = {}
        for number, key in enumerate({**selected, **windows}):  # selections first
            window, keys = windows[key], selected.get(key, set())
            settings = window.options.over(self._settings.for_indices(window.indices) or self._settings)
            job = Job(settings, started, key in selected and number < _URGENT_IN_A_REQUEST, {started: call})
            work = call.key_for(window.key + jsontext.dumps([key in selected, job.urgent, sorted(keys)]))
            task: Task = partial(self.steps.find, call, window, keys)
            if "pit" in window.body:
                task = partial(self._keep, work, task)
            pending[key] = self._share(work, QueueEntry(job, task, frozenset(window.indices), number, key in selected))
        return [pending[plan.window.key] if plan.window else None for plan in plans]

    def start_keys(
        self, call: Call, question: bytes, kind: str, indices: tuple[str, ...], job: Job, task: Task
    ) -> Pending:
        """Begin to choose keys of `_topics.all`. Equal `question`s share the work. Each `kind` has its breakers."""
        entry = QueueEntry(job, partial(self._watched, (kind, indices), task), frozenset(indices))
        return self._share(call.key_for(question), entry)

    def cluster(self, ids: Sequence[HitId], texts: Sequence[Hit], query: str, settings: Settings) -> Outcome:
        """The topics of hits that the caller already has."""
        job = Job(settings.model_copy(update={"window": len(ids)}), time.monotonic(), urgent=False)
        entry = QueueEntry(job, partial(self.steps.cluster, Given(ids, texts), query), lane=None, is_needed=True)
        self._queue.join(entry)
        outcome = self._pending(job, entry).outcome()
        return outcome if outcome.is_usable else replace(outcome, top=WindowTopics(ids, other=range(len(ids))))

    def _share(self, key: bytes, entry: QueueEntry) -> Pending:
        """Join the same caller's equal work if it is under way, or else begin it."""
        with self._lock:
            if outcome := self._lasting.get(key):
                metrics.SHARED.inc()
                metrics.CACHE.labels("hit").inc()
                entry.future.set_result(outcome)
            elif (first := self._under_way.get(key)) and not first.future.done():
                metrics.SHARED.inc()
                first.job.callers.update(entry.job.callers)
                return self._pending(entry.job, first)
            else:
                self._under_way[key] = entry
                self._queue.join(entry)
        return self._pending(entry.job, entry)

    def _pending(self, job: Job, entry: QueueEntry) -> Pending:
        return Pending(job, entry.future, partial(self._queue.wait, entry, job.give_up))

    def _watched(self, key: Hashable, task: Task, job: Job) -> Outcome:
        with self.steps.breakers.watch(key, job):
            return task(job)

    def _keep(self, key: bytes, task: Task, job: Job) -> Outcome:
        outcome = task(job)
        if outcome.status == "complete" and outcome.cache_size() <= self._lasting.maxsize:
            with self._lock:
                self._lasting[key] = outcome
        return outcome
