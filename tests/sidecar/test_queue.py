"""The wait for the CPU, the allowance of memory, the breaker and the cache."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

import clustering
from clustering import Hit
from sidecar.config.settings import Settings
from sidecar.outcome import HitId, TopicsError, Unresolved
from sidecar.proxy.allowance import Allowance
from sidecar.topics import process
from sidecar.topics.admission.breaker import FAILURES_TO_OPEN, SECONDS_TO_NEXT_TRY, Breaker, Breakers
from sidecar.topics.admission.job import Job
from sidecar.topics.admission.lanes import Lanes
from sidecar.topics.clusterer import Clusterer
from sidecar.topics.hits import Given
from tests.support import corpus
from tests.support.sidecar import eventually

SETTINGS = Settings(upstream="http://127.0.0.1:1")
DOCUMENTS = corpus.documents()
HITS = Given([HitId("web", key) for key in DOCUMENTS], [Hit(one["title"], one["body"]) for one in DOCUMENTS.values()])


def later():
    return time.monotonic() + 300


def test_waiting_for_the_cpu_counts_against_the_budget():
    def while_busy():
        with pytest.raises(TopicsError, match="no CPU came free") as error:
            process.run(int, start_by=time.monotonic())
        return error.value.status

    assert process.run(while_busy, later()) == "skipped"


def test_a_small_body_does_not_overtake_a_large_one_for_ever():
    allowance, order = Allowance(10), []

    def take(size):
        with allowance.take(size):
            order.append(size)

    with ThreadPoolExecutor(2) as pool, allowance.take(5):
        for waiting, size in enumerate([99, 1], 1):
            pool.submit(take, size)
            eventually(lambda waiting=waiting: len(allowance._waiting) == waiting)
    assert order == [99, 1]


def test_the_breaker_lets_one_query_through_at_a_time_until_one_works():
    now = [0.0]
    breaker = Breaker(lambda: now[0])
    for request in range(FAILURES_TO_OPEN):
        assert breaker.allows()
        breaker.failed(request)
        breaker.failed(request)
    for worked in (False, True):
        assert not breaker.allows()
        now[0] += SECONDS_TO_NEXT_TRY
        assert [breaker.allows(), breaker.allows()] == [True, False]
        breaker.worked() if worked else breaker.failed("the try")
    assert [breaker.allows(), breaker.allows()] == [True, True]


@pytest.mark.parametrize(("waited", "last_reason"), [(0.1, "late"), (1.5, "has been rejecting")])
def test_the_breaker_counts_only_the_lateness_of_the_cluster(waited, last_reason):
    breakers = Breakers(budget=2, lanes=Lanes())
    for request in range(FAILURES_TO_OPEN + 1):
        job = Job(SETTINGS, time.monotonic(), False, {request: None}, SimpleNamespace(seconds=waited))
        with pytest.raises(TopicsError) as error, breakers.watch("topics", ["web"], job):
            raise TopicsError("failed", "late", Unresolved.LATE)
    assert last_reason in error.value.reason


@pytest.fixture
def runs(monkeypatch):
    """The status of each clustering. A deadline of 0 caps it."""
    statuses, real = [], clustering.cluster

    def counted(*args, deadline, **options):
        result = real(*args, deadline=deadline, **options)
        result = replace(result, status="capped") if deadline == 0 else result
        statuses.append(result.status)
        return result

    monkeypatch.setattr(clustering, "cluster", counted)
    return statuses


def test_the_cache_serves_only_the_same_hits_and_settings(runs):
    clusterer = Clusterer(1000)
    reworded, renamed = replace(HITS, texts=HITS.texts[::-1]), replace(HITS, ids=HITS.ids[::-1])
    blocking = SETTINGS.model_copy(update={"blocked_labels": ("cars",)})
    for hits, settings in [(HITS, SETTINGS), (reworded, SETTINGS), (renamed, SETTINGS), (HITS, blocking)] * 2:
        assert clusterer.cluster(hits, "jaguar", settings, later()).top.hits == hits.ids
    assert runs == ["complete"] * 4


def test_the_cache_is_bounded_and_keeps_no_capped_result(runs):
    clusterer = Clusterer(len(DOCUMENTS) + 20)
    for query, deadline in [("a", 0), ("a", later()), ("a", later()), ("b", later()), ("a", later())]:
        clusterer.cluster(HITS, query, SETTINGS, deadline)
    assert runs == ["capped", "complete", "complete", "complete"]
