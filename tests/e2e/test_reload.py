"""SIGHUP has the configuration file read again, and loses no request."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import clustering
from clustering import Hit
from tests.support import corpus
from tests.support.all_matches import facet, key, phrase, total
from tests.support.gate import Gate
from tests.support.reloading import Reloadable
from tests.support.searches import JAGUAR
from tests.support.sidecar import eventually, serving

START = "drain_timeout = 1\n"


@pytest.fixture(scope="module")
def started(cluster, tmp_path_factory):
    config = tmp_path_factory.mktemp("reload") / "antfacets.toml"
    config.write_text(START)
    with Gate(cluster) as gate, serving(gate.url, "--config", config, "--budget", 20) as sidecar:
        server = Reloadable(sidecar, gate, config)
        eventually(lambda: len(server.workers()) == 2)
        yield server


@pytest.fixture
def server(started):
    started.gate.clear()
    started.reload(START)
    return started


def test_the_topics_settings_change_in_every_worker_and_a_flag_still_wins(server, cluster, web):
    workers = server.workers()
    events = server.reload(f'{START}window = 20\nbudget = 1\n[vocabulary]\nMotors = ["V8 engine"]')
    assert "settings need a restart" not in events
    assert server.windows(web) == {20}
    assert total(server.sidecar, web, key("Motors")) == total(cluster, web, phrase("V8 engine")) > 0
    assert server.sidecar.metric("antfacets_budget_seconds") == 20
    assert server.workers() == workers


def replace_the_workers(server):
    old = server.workers()
    for worker in old:
        worker.kill()
    eventually(lambda: len(server.workers()) == 2 and not set(server.workers()) & set(old))
    server.sidecar.pool.clear()


def test_a_worker_that_starts_later_has_the_new_settings(server, web):
    server.reload(f"{START}window = 30")
    replace_the_workers(server)
    assert server.windows(web) == {30}


def test_a_dead_worker_is_replaced_while_the_master_waits_for_its_file(server, web):
    server.reload(f"{START}window = 15")
    server.config.unlink()
    os.mkfifo(server.config)  # stands for a slow disk
    try:
        server.sidecar.process.send_signal(signal.SIGHUP)
        with server.config.open("w") as file:  # returns once the master has begun to read
            replace_the_workers(server)
            assert server.windows(web) == {15}
            file.write(f"{START}window = 45")
        eventually(lambda: server.windows(web) == {45})
    finally:
        server.config.unlink()


def test_the_clustering_process_gets_each_new_profile(server, web, tmp_path):
    texts = [Hit(one["title"], one["body"]) for one in corpus.documents().values()]
    path, served = tmp_path / "topics.profile", server.sidecar.metric("antfacets_profile_total", result="served")
    for count in (5, 10):
        clustering.learn(texts[:count]).named(web).save(path)
        server.reload(f'{START}window = 15\nprofile = "{path}"')
        assert server.windows(web) == {15}
    assert server.sidecar.metric("antfacets_profile_total", result="served") == served + 24


def test_what_was_remembered_is_cleared(server, web):
    def is_remembered():
        hits = server.sidecar.metric("antfacets_reuse_total", result="hit")
        facet(server.sidecar, web)
        return server.sidecar.metric("antfacets_reuse_total", result="hit") > hits

    assert [is_remembered(), is_remembered()] == [False, True]  # one connection, and so one worker
    server.reload(START)
    assert not is_remembered()


def test_no_request_is_lost_not_even_a_write_that_outlasts_the_drain_timeout(server, web):
    arrived, released = threading.Event(), threading.Event()

    def slow_write(seen):
        if seen.command == "PUT":
            arrived.set()
            return released.wait(60) and seen.answer(201, {"result": "created"})
        return False

    def search_on():
        statuses = []
        while not released.is_set():
            statuses.append(server.sidecar.post(f"/{web}/_search", {"query": JAGUAR}).status)
        return statuses

    server.gate.fault = slow_write
    with ThreadPoolExecutor() as callers:
        write, searches = callers.submit(server.sidecar.request, "PUT", "/a/_doc/1", {}), callers.submit(search_on)
        try:
            assert arrived.wait(30)
            for window in (40, 50, 60):
                server.reload(f"{START}window = {window}")
            time.sleep(1.5)
        finally:
            released.set()
    assert write.result().status == 201
    assert set(searches.result()) == {200}


def test_a_change_that_needs_a_restart_is_logged_and_the_rest_is_applied(server, web):
    changes = f'host = "127.0.0.2"\nworkers = 3\nmodel = "/no/such/model"\ntls_cert = "{server.config}"\n'
    events = server.reload(f"{START}{changes}window = 25")
    assert events["settings need a restart"]["settings"] == ["host", "workers", "model", "tls_cert"]
    assert (server.windows(web), len(server.workers())) == ({25}, 2)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("window = ", "antfacets.toml"),
        ("windw = 5", "windw"),
        ('language = "elvish"', "elvish"),
        ("vocabulary.A = []", "'A'"),
    ],
)
def test_a_bad_file_is_logged_and_the_old_settings_stay(server, web, text, named):
    server.reload(f"{START}window = 35")
    failures = server.sidecar.metric("antfacets_reloads_total", outcome="failed")
    assert named in server.reload(text)["reload failed"]["reason"]
    eventually(lambda: server.sidecar.metric("antfacets_reload_failed") == 1)
    assert server.sidecar.metric("antfacets_reloads_total", outcome="failed") == failures + 1
    assert server.windows(web) == {35}
    server.reload(START)
    assert server.sidecar.metric("antfacets_reload_failed") == 0
