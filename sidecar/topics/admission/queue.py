"""The one rule of admission: a window waits for a slot before it costs anything, and is finished once it has one.

A worker has few slots, so the windows that have one share its CPU with few others, and end well within the budget.
A window that gets no slot in time is shed, and nothing has been spent on it.

A queue that is not worked off within half the budget is no burst but an overload, in which a longer wait would give
topics to no more searches. So a window waits until its queue is that old, or else only briefly. It is not shed at once,
since callers who search again straight away would then take the CPU from the windows that have a slot.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from sidecar.monitoring import metrics
from sidecar.outcome import Outcome, TopicsError, Unresolved
from sidecar.threads import Threads
from sidecar.topics import kernels
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.shedding import shed

SLOTS_IN_A_LANE = 3  # one window is clustered while the next are fetched
SLOTS = 8  # in all lanes, so that one slow index leaves slots for the others
SLOTS_FOR_SELECTIONS = 2  # beyond both limits

# Shares of the budget.
_BURST = 1 / 2
_SHORT_WAIT = 1 / 16  # for each 100 hits: about the time of a few such windows
_LAST_START = 0.65  # for a window without which its request fails

_SMALLEST_COST = 100  # hits: a small window still costs a query
_BUSY = 1 / 3  # of a core. A worker that uses less while windows wait is itself waiting for the cluster

Task = Callable[[Job], Outcome]


@dataclass(eq=False)
class QueueEntry:
    job: Job
    task: Task
    lane: Hashable  # the indices that it reads
    number: int = 0  # of the windows that its request has before it
    is_needed: bool = False  # its request is of no use without it
    future: Future[Outcome] = field(default_factory=Future)
    until: float = 0.0  # when it stops waiting for a slot
    joined: float = 0.0
    cpu_before: float = 0.0

    @property
    def hits(self) -> int:
        return max(self.job.settings.window, _SMALLEST_COST)

    @property
    def rank(self) -> tuple[bool, int, float]:
        """Selections, and each request's first window before any second one. The newest has the most budget left."""
        return not self.job.urgent, self.number, -self.job.started


class WindowQueue:
    """Windows wait here without a thread. `limit` is the setting `queue`: the hits of the windows with a slot."""

    def __init__(self, limit: int, threads: Threads, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit, self._threads, self._clock = limit, threads, clock
        self._lock = threading.Lock()
        self._waiting: list[QueueEntry] = []
        self._stands_since: dict[Hashable, float] = {}  # for each lane that has a queue
        self._taken: Counter[Hashable] = Counter()
        self._hits = 0

    def join(self, entry: QueueEntry) -> None:
        if not kernels.are_ready():
            entry.future.set_exception(TopicsError("skipped", kernels.NOT_READY))
            return
        now, budget, started = self._clock(), entry.job.settings.budget, entry.job.started
        if entry.job.deadline <= now:  # or the request would give up before a thread could say why
            entry.future.set_exception(_too_late())
            return
        entry.joined, entry.cpu_before = now, time.process_time()
        with self._lock:
            if not (has_slot := self._take_a_slot(entry)):
                since = self._stands_since.setdefault(entry.lane, now)
                short = _SHORT_WAIT * budget * entry.hits / _SMALLEST_COST
                until = min(started + _BURST * budget, max(since + _BURST * budget, now + short))
                entry.until = started + _LAST_START * budget if entry.is_needed else until
                self._waiting.append(entry)
        if has_slot:
            running, has_thread = self._begin(entry)
            if not has_thread and running.cancel():
                entry.future.set_exception(shed("queue", "shed under load: no thread could be started"))
                self.move(entry)

    def wait(self, entry: QueueEntry, latest: float) -> None:
        """For the request that wants its outcome. The queue has no thread of its own to notice that time is up."""
        if entry.until and entry.until < latest and not wait([entry.future], entry.until - self._clock()).done:
            self.move()

    def move(self, finished: QueueEntry | None = None) -> None:
        """Shed the windows whose time is up, and give the free slots to the first of the others."""
        late: list[tuple[QueueEntry, TopicsError]] = []
        placed: list[QueueEntry] = []
        with self._lock:
            now, waiting, self._waiting = self._clock(), self._waiting, []
            if finished:
                self._taken -= Counter([finished.lane])
                self._hits -= finished.hits
            for entry in sorted(waiting, key=lambda one: one.rank):
                if entry.until <= now:
                    late.append((entry, self._why_no_slot(entry, now)))
                else:
                    (placed if self._take_a_slot(entry) else self._waiting).append(entry)
            # A queue that was emptied only by shedding has not been worked off: it ends when a slot stays free.
            standing = {one.lane for one in self._waiting}
            standing |= {lane for lane, taken in self._taken.items() if taken >= SLOTS_IN_A_LANE}
            self._stands_since = {lane: since for lane, since in self._stands_since.items() if lane in standing}
        if finished:
            metrics.QUEUED.dec(finished.hits)
        for entry, error in late:
            entry.future.set_exception(error)
        for entry in placed:
            self._begin(entry)  # at worst in the thread that has just left its slot

    def _take_a_slot(self, entry: QueueEntry) -> bool:
        extra = SLOTS_FOR_SELECTIONS if entry.job.urgent else 0
        if self._taken[entry.lane] >= SLOTS_IN_A_LANE + extra or self._taken.total() >= SLOTS + extra:
            return False
        if self._hits >= self._limit and not entry.job.urgent:
            return False
        self._taken[entry.lane] += 1
        self._hits += entry.hits
        metrics.QUEUED.inc(entry.hits)
        return True

    def _why_no_slot(self, entry: QueueEntry, now: float) -> TopicsError:
        """For the person on call: more replicas help a busy worker, and harm a slow cluster."""
        if self._hits >= self._limit or time.process_time() - entry.cpu_before > _BUSY * (now - entry.joined):
            return shed("queue", "shed under load: the queue is full", Unresolved.LATE)
        return shed("cluster", "shed: the cluster is too slow for more window queries", Unresolved.LATE)

    def _begin(self, entry: QueueEntry) -> tuple[Future[None], bool]:
        metrics.STAGE.labels("lane").observe(self._clock() - entry.joined)
        return self._threads.start(lambda: self._run(entry))

    def _run(self, entry: QueueEntry) -> None:
        try:
            try:
                if entry.job.deadline <= self._clock():
                    raise _too_late()
                entry.job.stop_if_unwanted()
                outcome = entry.task(entry.job)
            finally:
                self.move(entry)  # first, so that the same caller's next search finds the slot free
        except BaseException as error:
            entry.future.set_exception(error)
        else:
            entry.future.set_result(outcome)


def _too_late() -> TopicsError:
    return shed("wait", "shed: the budget was spent before the window query began", Unresolved.LATE)
