"""Admission, on a clock and threads of the test's own."""

import heapq
import itertools
import random
from concurrent.futures import Future
from statistics import median
from types import SimpleNamespace

import pytest

from sidecar.config.settings import Settings
from sidecar.outcome import Outcome
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.queue import SLOTS, SLOTS_FOR_SELECTIONS, SLOTS_IN_A_LANE, QueueEntry, WindowQueue

SETTINGS = Settings(upstream="http://127.0.0.1:1")


class Worker:
    """It has one core, on which the windows with a slot take `cost` seconds each, in turn."""

    def __init__(self, cost=0.02):
        self.now, self.cost = 1.0, cost
        self.queue = WindowQueue(SETTINGS.queue, self, lambda: self.now)
        self.begun, self.entries, self.ended = [], [], {}
        self._events, self._numbers, self._free_at = [], itertools.count(), 0

    def start(self, task):
        self._free_at = max(self._free_at, self.now) + self.cost
        self.at(self._free_at, task)
        return Future(), True

    def at(self, moment, event):
        heapq.heappush(self._events, (moment, next(self._numbers), event))

    def ask(self, lane="web", *, hits=100, selects=False, number=0, waited=0, then=lambda: None):
        def task(job):
            self.begun.append(entry)
            return Outcome("complete", "ants")

        job = Job(
            SETTINGS.model_copy(update={"window": hits}),
            self.now,
            urgent=selects,
            cluster_wait=SimpleNamespace(seconds=waited),
        )
        entry = QueueEntry(job, task, lane, number, is_needed=selects)
        entry.add_done_callback(lambda _: (self.ended.update({entry: self.now}), self.at(self.now, then)))
        self.entries.append(entry)
        self.queue.join(entry)
        if entry.until:
            self.at(entry.until, self.queue.move)
        return entry

    def run(self):
        while self._events:
            self.now, _, event = heapq.heappop(self._events)
            event()
        return [entry for entry in self.entries if not entry.exception(0)]

    def at_a_rate(self, rate, seconds):
        chance, due = random.Random(0), self.now
        for _ in range(rate * seconds):
            self.at(due := due + chance.expovariate(rate), self.ask)
        return self.run()

    def waits(self, entries):
        return [self.ended[entry] - entry.job.started for entry in entries]


def admitted(entries):
    return sum(not entry.until for entry in entries)


@pytest.mark.parametrize(("rate", "share"), [(35, 1), (40, 0.99), (45, 0.97)])
def test_below_the_capacity_of_50_a_second_next_to_nothing_is_shed(rate, share):
    assert len(Worker().at_a_rate(rate, 30)) >= share * rate * 30


@pytest.mark.parametrize("rate", [60, 100, 400])
def test_an_overload_keeps_the_core_on_windows_that_are_used_and_the_waits_short(rate):
    worker = Worker()
    served = worker.at_a_rate(rate, 10)
    assert len(served) >= 0.95 * 10 / worker.cost
    assert set(worker.begun) == set(served)
    assert median(worker.waits(worker.entries)) <= SETTINGS.budget / 16 + 0.001
    assert median(worker.waits(served)) < 5 * worker.cost
    assert max(worker.waits(worker.entries)) < 0.6 * SETTINGS.budget


def test_a_burst_is_worked_off_even_just_after_an_overload():
    worker = Worker()
    worker.at_a_rate(200, 3)
    burst = [worker.ask() for _ in range(45)]
    assert set(burst) <= set(worker.run())


def test_callers_who_never_pause_leave_the_core_to_large_windows():
    worker = Worker(cost=0.2)

    def search():
        if worker.now < 20:
            worker.ask(hits=1000, then=search)

    for _ in range(16):
        search()
    served = worker.run()
    assert len(served) >= 0.95 * 19 / worker.cost
    assert len(served) > 0.2 * len(worker.entries)
    assert max(worker.waits(served)) < 0.8 * SETTINGS.budget


def test_the_slots_of_an_index_of_a_worker_and_of_the_setting_queue():
    worker = Worker()
    assert admitted(worker.ask("slow") for _ in range(9)) == SLOTS_IN_A_LANE
    assert admitted(worker.ask(lane) for lane in range(20)) == SLOTS - SLOTS_IN_A_LANE
    assert admitted(worker.ask("slow", selects=True) for _ in range(9)) == SLOTS_FOR_SELECTIONS
    worker = Worker()
    assert admitted(worker.ask(lane, hits=1000) for lane in range(9)) == SETTINGS.queue // 1000
    assert admitted([worker.ask(hits=1000, selects=True)]) == 1


def test_a_click_goes_first_and_a_long_msearch_last():
    worker = Worker(cost=0.001)
    items = [worker.ask(number=number) for number in range(20)]
    search, clicks = worker.ask(), [worker.ask(selects=True) for _ in range(4)]
    worker.run()
    assert worker.begun == [*items[:SLOTS_IN_A_LANE], *clicks, search, *items[SLOTS_IN_A_LANE:]]


def test_a_click_outwaits_an_overload():
    worker, clicks = Worker(), []
    worker.at(3, lambda: clicks.extend(worker.ask(selects=True) for _ in range(50)))
    assert set(worker.at_a_rate(200, 5)) >= set(clicks) != set()


def test_a_window_that_fails_gives_up_its_slot():
    worker = Worker()
    for _ in range(2 * SLOTS_IN_A_LANE):
        worker.ask().task = lambda job: 1 / 0
    last = worker.ask(number=1)
    assert worker.run() == [last]


@pytest.mark.parametrize(("waited", "reason"), [(0.1, "the queue is full"), (0.9, "the cluster is too slow")])
def test_the_reason_tells_a_busy_worker_from_a_slow_cluster_by_where_the_time_went(waited, reason):
    """The process itself uses next to no CPU here, as does a worker that gets only a share of a core."""
    worker = Worker(cost=1.5)
    *_, last = (worker.ask(waited=waited) for _ in range(SLOTS_IN_A_LANE + 1))
    worker.run()
    assert reason in last.exception(0).reason


def test_the_large_samples_of_one_index_do_not_fill_the_queue_for_another():
    worker = Worker()
    assert admitted(worker.ask("slow", hits=1000) for _ in range(3)) == 2
    assert admitted(worker.ask("healthy") for _ in range(9)) == SLOTS_IN_A_LANE
