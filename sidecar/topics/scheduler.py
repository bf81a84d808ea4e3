"""Runs the work on a request's windows in the background, and waits for it no longer than the budget."""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

from cachetools import TTLCache

from clustering import Hit
from sidecar import jsontext, metrics
from sidecar.facet.plan import Plan
from sidecar.jsontext import Json
from sidecar.outcome import HitId, Outcome, Trouble, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.threads import Threads
from sidecar.topics.admission.backlog import Backlog, Need
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.shedding import shed
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.hits import Given
from sidecar.topics.rising.steps import Comparison, with_sample_size
from sidecar.topics.window_steps import WindowSteps

_THREADS = 24
_URGENT_IN_A_REQUEST = 4  # windows. A long `_msearch` of selections must not crowd out other callers' clicks
_POINT_IN_TIME_SECONDS = 60

Task = Callable[[Job], Outcome]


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
        self.lookups, self.upstream = self._steps.lookups, upstream
        self._backlog = Backlog(settings.queue, settings.budget)
        self._pools = {urgent: Threads(_THREADS, "topics") for urgent in (False, True)}
        self._lock = threading.Lock()
        self._in_flight: dict[bytes, Pending] = {}
        # A point in time never changes, so one window does for all the pages of an export.
        self._lasting: TTLCache[bytes, Outcome] = TTLCache(
            settings.cache, _POINT_IN_TIME_SECONDS, getsizeof=Outcome.cache_size
        )

    def start(self, call: Call, plans: Sequence[Plan], started: float) -> list[Pending | None]:
        """Begin on each plan's window, or shed it. Plans that have the same window share the work."""
        windows = {plan.window.key: plan.window for plan in plans if plan.window}
        selected: dict[bytes, set[str]] = defaultdict(set)
        for plan in plans:
            if plan.window and plan.top.selections:
                selected[plan.window.key] |= plan.top.selected_keys
        pending: dict[bytes, Pending] = {}
        for key in {**selected, **windows}:  # selections first
            window, keys = windows[key], selected.get(key, set())
            if key in selected:
                need = Need.SELECTION if len(pending) < _URGENT_IN_A_REQUEST else Need.FURTHER_SELECTION
            else:
                need = Need.FURTHER_TOPICS if pending else Need.TOPICS
            settings = window.options.over(self._settings.for_indices(window.indices) or self._settings)
            job = Job(settings, started, need is Need.SELECTION, {started: call})
            task = partial(self._steps.find, call, window, keys)
            pending[key] = self._share(_key(call, window, [job.urgent, sorted(keys)]), job, task, need, window)
        return [pending[plan.window.key] if plan.window else None for plan in plans]

    def start_keys(self, call: Call, window: Window, scope: Scope, started: float) -> Pending:
        """Begin to choose the keys of `_topics.all`. No selection needs them, so they can always be shed."""
        job = Job(scope.settings, started, urgent=False, callers={started: call})
        task = partial(self._steps.find_keys, call, window, scope)
        return self._share(_key(call, window, "keys"), job, task, Need.TOPICS)

    def start_rising(self, call: Call, comparison: Comparison, scope: Scope, started: float) -> Pending:
        """The same for `significant_terms`."""
        job = Job(with_sample_size(scope.settings), started, urgent=False, callers={started: call})
        task = partial(self._steps.rising.find_keys, call, comparison, scope)
        return self._share(hashlib.sha256(call.identity + comparison.key).digest(), job, task, Need.TOPICS)

    def cluster(self, ids: Sequence[HitId], texts: Sequence[Hit], query: str, settings: Settings) -> Outcome:
        """The topics of hits that the caller already has."""
        job = Job(settings.model_copy(update={"window": len(ids)}), time.monotonic(), urgent=False)
        outcome = self._submit(job, partial(self._steps.cluster, Given(ids, texts), query), Need.TOPICS).outcome()
        return outcome if outcome.is_usable else replace(outcome, hits=ids, other=range(len(ids)))

    def _share(self, key: bytes, job: Job, task: Task, need: Need, window: Window | None = None) -> Pending:
        """Join the same caller's equal work if it is under way, or else begin it."""

        def run(job: Job) -> Outcome:
            outcome = None
            try:
                return (outcome := task(job))
            finally:
                with self._lock:
                    del self._in_flight[key]
                    lasts = window and "pit" in window.body and outcome and outcome.status == "complete"
                    if outcome and lasts and outcome.cache_size() <= self._lasting.maxsize:
                        self._lasting[key] = outcome

        with self._lock:
            if outcome := self._lasting.get(key):
                metrics.SHARED.inc()
                metrics.CACHE.labels("hit").inc()
                return Pending(job, _done(outcome))
            if first := self._in_flight.get(key):
                metrics.SHARED.inc()
                first.job.callers.update(job.callers)
                return Pending(job, first.future)
            pending = self._submit(job, run, need)
            if not pending.future.done():
                self._in_flight[key] = pending
            return pending

    def _submit(self, job: Job, task: Task, need: Need) -> Pending:
        size = job.settings.window
        if not self._backlog.admit(size, need):
            return Pending(job, _done(shed("queue", "shed under load: the queue is full")))
        future, has_thread = self._pools[job.urgent].start(lambda: self._run(job, task))
        if not has_thread and future.cancel():
            self._backlog.release(size, None)
            return Pending(job, _done(shed("queue", "shed under load: no thread could be started")))
        return Pending(job, future)

    def _run(self, job: Job, task: Task) -> Outcome:
        began = time.thread_time()
        try:
            return task(job)
        finally:
            self._backlog.release(job.settings.window, time.thread_time() - began)


def _key(call: Call, window: Window, question: Json) -> bytes:
    return hashlib.sha256(call.identity + window.key + jsontext.dumps(question)).digest()


def _done(result: Outcome | Trouble) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    if isinstance(result, Trouble):
        future.set_exception(result)
    else:
        future.set_result(result)
    return future
