"""Topics are computed beside each worker, in a process that gives way to searches and whose death costs none."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.searches import JAGUAR, groups, ids
from tests.support.sidecar import eventually, serving


@pytest.fixture(scope="module")
def alone(cluster):
    with serving(cluster.url, "--workers", 1, "--cache", 0, "--budget", 30) as started:
        yield started


@pytest.fixture
def search(alone, web):
    return lambda params="": alone.json(f"/{web}/_search{params}", {"query": JAGUAR})


def family(sidecar):
    """The worker, its fork server and its clustering process."""
    [worker] = psutil.Process(sidecar.process.pid).children()
    [fork_server] = worker.children()
    [clustering] = fork_server.children()
    return worker, fork_server, clustering


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_has_a_lower_priority_and_no_listening_socket(alone, search, topics):
    assert groups(search()) == topics
    worker, _, clustering = family(alone)
    assert clustering.nice() == min(19, worker.nice() + 2)
    assert clustering.net_connections() == []


def test_searches_pass_while_it_stands_still_and_its_crash_costs_one_window_its_topics(alone, search, topics):
    search()
    worker, _, clustering = family(alone)
    clustering.suspend()
    tasks = alone.metric("antfacets_stage_seconds_count", stage="queue")
    with ThreadPoolExecutor(1) as pool:
        try:
            waiting = pool.submit(search)
            eventually(lambda: alone.metric("antfacets_stage_seconds_count", stage="queue") > tasks)
            assert len(ids(search("?topics=false"))) == 10
        finally:
            clustering.kill()
    reply = waiting.result()
    assert (len(ids(reply)), reply["topics"]["reason"]) == (10, "internal error: the clustering process crashed")
    assert groups(search()) == topics
    assert family(alone)[0] == worker


def test_its_death_while_idle_costs_nothing_and_a_signal_to_the_group_leaves_it_to_drain(alone, search, topics):
    search()
    _, fork_server, clustering = family(alone)
    for process in (fork_server, clustering):
        os.kill(process.pid, signal.SIGTERM)
    assert (groups(search()), family(alone)[1:]) == (topics, (fork_server, clustering))
    clustering.kill()
    eventually(lambda: has_ended(clustering))
    assert groups(search()) == topics


@pytest.mark.parametrize("killed", [slice(0, 1), slice(1, 3)], ids=["the worker", "the other two"])
def test_none_of_the_three_goes_on_without_the_others(alone, search, topics, killed):
    search()
    old = family(alone)
    alone.pool.clear()
    for process in old[killed]:
        process.kill()
    eventually(lambda: all(map(has_ended, old[killed])))
    assert len(ids(search())) == 10
    alone.pool.clear()
    eventually(lambda: all(map(has_ended, old)))
    assert groups(search()) == topics
