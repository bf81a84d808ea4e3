"""The one rule of admission: a window waits for a slot before it costs anything, and is then finished.

A worker has few slots, so the windows that have one share its CPU with few others, and end well within the budget.
A window that gets no slot in time is shed, and nothing has been spent on it.

A backlog that is not worked off within half the budget is no burst but an overload, in which a longer wait would give
topics to no more searches. So a window waits until the backlog is that old, or else only briefly. It is not shed
at once, since callers who search again straight away would then take the CPU from the windows that have a slot.
"""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass

from sidecar.monitoring import metrics
from sidecar.outcome import Outcome, TopicsError, Unresolved
from sidecar.proxy import watch
from sidecar.threads import Threads
from sidecar.topics import kernels
from sidecar.topics.admission.job import Job, shed, shed_as_unwanted

SLOTS_IN_A_LANE = 3  # one window is clustered while the next are fetched
SLOTS = 8  # in all lanes, so that one slow index leaves slots for the others
SLOTS_FOR_SELECTIONS = 2  # beyond both limits

# Shares of the budget.
_BURST = 1 / 2
_SHORT_WAIT = 1 / 16  # for each 100 hits: about the time of a few such windows
_LAST_START = 0.65  # for a window without which its request fails

_SMALLEST_COST = 100  # hits: a small window still costs a query
_RECENT = 16  # windows that have ended, by which a slow cluster is told from a busy worker

Task = Callable[[Job], Outcome]


@dataclass(eq=False)
class QueueEntry(Future[Outcome]):
    """A window in the queue, and the future of its outcome."""

    job: Job
    task: Task
    lane: Hashable  # the indices that it reads
    number: int = 0  # of the windows that its request has before it
    is_needed: bool = False  # its request is of no use without it
    joined: float = 0.0
    until: float = 0.0  # when it stops waiting for a slot
    began: float = 0.0  # when it got one

    def __post_init__(self) -> None:
        super().__init__()

    @property
    def hits(self) -> int:
        return max(self.job.settings.window, _SMALLEST_COST)

    @property
    def rank(self) -> tuple[bool, int, float]:
        """Selections, and each request's first window before any second one. The newest has the most budget left."""
        return not self.job.urgent, self.number, -self.job.started


@dataclass(frozen=True)
class _SlotUse:
    lane: Hashable
    seconds: float
    seconds_waited: float  # for the cluster

    @classmethod
    def of(cls, entry: QueueEntry, now: float) -> "_SlotUse":
        return cls(entry.lane, now - entry.began, entry.job.cluster_wait.seconds)


class WindowQueue:
    """Windows wait here without a thread. `limit` is the setting `queue`: the hits of the windows with a slot."""

    def __init__(self, limit: int, threads: Threads, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit, self._threads, self._clock = limit, threads, clock
        self._lock = threading.Lock()
        self._waiting: list[QueueEntry] = []
        self._running: set[QueueEntry] = set()
        self._recent: deque[_SlotUse] = deque(maxlen=_RECENT)
        self._backlog_since: dict[Hashable, float] = {}  # for each lane in which windows have to wait

    def join(self, entry: QueueEntry) -> None:
        if not kernels.are_ready():
            entry.set_exception(TopicsError("skipped", kernels.NOT_READY))
            return
        entry.joined = now = self._clock()
        if entry.job.deadline <= now:  # or the request would give up before a thread could say why
            entry.set_exception(_too_late())
            return
        with self._lock:
            has_slot = self._take_a_slot(entry, now)
            if not has_slot:
                entry.until = _end_of_wait(entry, self._backlog_since.setdefault(entry.lane, now))
                self._waiting.append(entry)
        if has_slot:
            running, has_thread = self._begin(entry)
            if not has_thread and running.cancel():
                entry.set_exception(shed("queue", "shed under load: no thread could be started"))
                self.move(entry)

    def wait(self, entry: QueueEntry, latest: float) -> None:
        """For the request that wants its outcome. The queue has no thread of its own to notice that time is up."""
        if entry.until and entry.until < latest and not wait([entry], entry.until - self._clock()).done:
            self.move()

    def move(self, finished: QueueEntry | None = None) -> None:
        """Shed the windows whose time is up, and give the free slots to the first of the others."""
        late: list[tuple[QueueEntry, TopicsError]] = []
        admitted: list[QueueEntry] = []
        with self._lock:
            now, waiting, self._waiting = self._clock(), self._waiting, []
            if finished:
                self._running.remove(finished)
                self._recent.append(_SlotUse.of(finished, now))
            for entry in sorted(waiting, key=lambda one: one.rank):
                if entry.until <= now:
                    late.append((entry, self._why_no_slot(entry, now)))
                elif self._take_a_slot(entry, now):
                    admitted.append(entry)
                else:
                    self._waiting.append(entry)
            # A backlog that was emptied only by shedding has not been worked off: it ends when a slot stays free.
            waited_for = {one.lane for one in self._waiting}
            self._backlog_since = {
                lane: since
                for lane, since in self._backlog_since.items()
                if lane in waited_for or self._slots_of(lane) >= SLOTS_IN_A_LANE
            }
        if finished:
            metrics.QUEUED.dec(finished.hits)
        for entry, error in late:
            entry.set_exception(error)
        for entry in admitted:
            self._begin(entry)  # at worst in the thread that has just left its slot

    def _take_a_slot(self, entry: QueueEntry, now: float) -> bool:
        extra = SLOTS_FOR_SELECTIONS if entry.job.urgent else 0
        if self._slots_of(entry.lane) >= SLOTS_IN_A_LANE + extra or len(self._running) >= SLOTS + extra:
            return False
        if not entry.job.urgent and self._hits_before(entry) >= self._limit:
            return False
        entry.began = now
        self._running.add(entry)
        metrics.QUEUED.inc(entry.hits)
        return True

    def _slots_of(self, lane: Hashable) -> int:
        return sum(one.lane == lane for one in self._running)

    def _hits_before(self, entry: QueueEntry) -> float:
        """The hits that count against the limit. No other lane counts for more than half, so none can fill it."""
        hits: Counter[Hashable] = Counter()
        for one in self._running:
            hits[one.lane] += one.hits
        return sum(count if lane == entry.lane else min(count, self._limit / 2) for lane, count in hits.items())

    def _why_no_slot(self, entry: QueueEntry, now: float) -> TopicsError:
        """The error of a window that waited in vain. More replicas help a busy worker, and harm a slow cluster.

        The cluster is the cause if the windows in this one's way have spent most of their time waiting for it.
        """
        if entry.job.is_unwanted:
            return shed_as_unwanted()
        uses = [*self._recent, *(_SlotUse.of(one, now) for one in self._running)]
        if self._slots_of(entry.lane) >= SLOTS_IN_A_LANE:
            uses = [use for use in uses if use.lane == entry.lane]
        if sum(use.seconds_waited for use in uses) > sum(use.seconds for use in uses) / 2:
            return shed("cluster", "shed: the cluster is too slow for more window queries", Unresolved.LATE)
        return shed("queue", "shed under load: the queue is full", Unresolved.LATE)

    def _begin(self, entry: QueueEntry) -> tuple[Future[None], bool]:
        metrics.STAGE.labels("lane").observe(entry.began - entry.joined)
        return self._threads.start(lambda: self._run(entry))

    def _run(self, entry: QueueEntry) -> None:
        try:
            try:
                entry.job.stop_if_unwanted()
                if entry.job.deadline <= self._clock():
                    raise _too_late()
                with watch.working_on(entry.job):
                    outcome = entry.task(entry.job)
            finally:
                self.move(entry)  # first, so that the same caller's next search finds the slot free
        except BaseException as error:
            entry.set_exception(error)
        else:
            entry.set_result(outcome)


def _end_of_wait(entry: QueueEntry, backlog_since: float) -> float:
    budget, started = entry.job.settings.budget, entry.job.started
    if entry.is_needed:
        return started + _LAST_START * budget
    end_of_burst = backlog_since + _BURST * budget
    end_of_short_wait = entry.joined + _SHORT_WAIT * budget * entry.hits / _SMALLEST_COST
    return min(started + _BURST * budget, max(end_of_burst, end_of_short_wait))


def _too_late() -> TopicsError:
    return shed("wait", "shed: the budget was spent before the window query began", Unresolved.LATE)
