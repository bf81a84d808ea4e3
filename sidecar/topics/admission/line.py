"""The one rule of admission: a window waits for a place before it costs anything, and is finished once it has one.

A worker has few places, so the windows that have one share its CPU with few others, and end well within the budget.
A window that gets no place in time is shed, and nothing has been spent on it.

A line that is not worked off within half the budget is no burst but an overload, in which a longer wait would give
topics to no more searches. So a window waits until its line is that old, or else only briefly. It is not shed at once,
since callers who search again straight away would then take the CPU from the windows that have a place.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from sidecar.monitoring import metrics
from sidecar.outcome import Outcome, Trouble, Unresolved
from sidecar.threads import Threads
from sidecar.topics import kernels
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.shedding import shed

PLACES_IN_A_LANE = 3  # one window is clustered while the next are fetched
PLACES = 8  # in all lanes, so that one slow index leaves places for the others
PLACES_FOR_SELECTIONS = 2  # beyond both limits

# Shares of the budget.
_BURST = 1 / 2
_SHORT_WAIT = 1 / 16  # for each 100 hits: about the time of a few such windows
_LAST_START = 0.65  # for a window without which its request fails

_SMALLEST_COST = 100  # hits: a small window still costs a query
_BUSY = 1 / 3  # of a core. A worker that uses less while windows wait is itself waiting for the cluster

Task = Callable[[Job], Outcome]


@dataclass(eq=False)
class Ticket:
    job: Job
    task: Task
    lane: Hashable  # the indices that it reads
    number: int = 0  # of the windows that its request has before it
    is_needed: bool = False  # its request is of no use without it
    future: Future[Outcome] = field(default_factory=Future)
    until: float = 0.0  # when it stops waiting for a place
    joined: float = 0.0
    cpu_before: float = 0.0

    @property
    def hits(self) -> int:
        return max(self.job.settings.window, _SMALLEST_COST)

    @property
    def rank(self) -> tuple[bool, int, float]:
        """Selections, and each request's first window before any second one. The newest has the most budget left."""
        return not self.job.urgent, self.number, -self.job.started


class Line:
    """Windows wait here without a thread. `limit` is the setting `queue`: the hits of the windows with a place."""

    def __init__(self, limit: int, threads: Threads, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit, self._threads, self._clock = limit, threads, clock
        self._lock = threading.Lock()
        self._waiting: list[Ticket] = []
        self._stands_since: dict[Hashable, float] = {}  # for each lane that has a line
        self._taken: Counter[Hashable] = Counter()
        self._hits = 0

    def join(self, ticket: Ticket) -> None:
        if not kernels.are_ready():
            ticket.future.set_exception(Trouble("skipped", kernels.NOT_READY))
            return
        now, budget, started = self._clock(), ticket.job.settings.budget, ticket.job.started
        if ticket.job.deadline <= now:  # or the request would give up before a thread could say why
            ticket.future.set_exception(_too_late())
            return
        ticket.joined, ticket.cpu_before = now, time.process_time()
        with self._lock:
            if not (has_place := self._take_a_place(ticket)):
                since = self._stands_since.setdefault(ticket.lane, now)
                short = _SHORT_WAIT * budget * ticket.hits / _SMALLEST_COST
                until = min(started + _BURST * budget, max(since + _BURST * budget, now + short))
                ticket.until = started + _LAST_START * budget if ticket.is_needed else until
                self._waiting.append(ticket)
        if has_place:
            running, has_thread = self._begin(ticket)
            if not has_thread and running.cancel():
                ticket.future.set_exception(shed("queue", "shed under load: no thread could be started"))
                self.move(ticket)

    def wait(self, ticket: Ticket, latest: float) -> None:
        """For the request that wants its outcome. The line has no thread of its own to notice that time is up."""
        if ticket.until and ticket.until < latest and not wait([ticket.future], ticket.until - self._clock()).done:
            self.move()

    def move(self, finished: Ticket | None = None) -> None:
        """Shed the windows whose time is up, and give the free places to the first of the others."""
        late: list[tuple[Ticket, Trouble]] = []
        placed: list[Ticket] = []
        with self._lock:
            now, waiting, self._waiting = self._clock(), self._waiting, []
            if finished:
                self._taken -= Counter([finished.lane])
                self._hits -= finished.hits
            for ticket in sorted(waiting, key=lambda one: one.rank):
                if ticket.until <= now:
                    late.append((ticket, self._why_no_place(ticket, now)))
                else:
                    (placed if self._take_a_place(ticket) else self._waiting).append(ticket)
            # A line that was emptied only by shedding has not been worked off: it ends when a place stays free.
            standing = {one.lane for one in self._waiting}
            standing |= {lane for lane, taken in self._taken.items() if taken >= PLACES_IN_A_LANE}
            self._stands_since = {lane: since for lane, since in self._stands_since.items() if lane in standing}
        if finished:
            metrics.QUEUED.dec(finished.hits)
        for ticket, trouble in late:
            ticket.future.set_exception(trouble)
        for ticket in placed:
            self._begin(ticket)  # at worst in the thread that has just left its place

    def _take_a_place(self, ticket: Ticket) -> bool:
        extra = PLACES_FOR_SELECTIONS if ticket.job.urgent else 0
        if self._taken[ticket.lane] >= PLACES_IN_A_LANE + extra or self._taken.total() >= PLACES + extra:
            return False
        if self._hits >= self._limit and not ticket.job.urgent:
            return False
        self._taken[ticket.lane] += 1
        self._hits += ticket.hits
        metrics.QUEUED.inc(ticket.hits)
        return True

    def _why_no_place(self, ticket: Ticket, now: float) -> Trouble:
        """For the person on call: more replicas help a busy worker, and harm a slow cluster."""
        if self._hits >= self._limit or time.process_time() - ticket.cpu_before > _BUSY * (now - ticket.joined):
            return shed("queue", "shed under load: the queue is full", Unresolved.LATE)
        return shed("cluster", "shed: the cluster is too slow for more window queries", Unresolved.LATE)

    def _begin(self, ticket: Ticket) -> tuple[Future[None], bool]:
        metrics.STAGE.labels("lane").observe(self._clock() - ticket.joined)
        return self._threads.start(lambda: self._run(ticket))

    def _run(self, ticket: Ticket) -> None:
        try:
            try:
                if ticket.job.deadline <= self._clock():
                    raise _too_late()
                ticket.job.stop_if_unwanted()
                outcome = ticket.task(ticket.job)
            finally:
                self.move(ticket)  # first, so that the same caller's next search finds the place free
        except BaseException as error:
            ticket.future.set_exception(error)
        else:
            ticket.future.set_result(outcome)


def _too_late() -> Trouble:
    return shed("wait", "shed: the budget was spent before the window query began", Unresolved.LATE)
