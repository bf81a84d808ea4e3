"""Which texts are log lines, and the key of each of their patterns."""

import random

import pytest

from clustering import Hit
from clustering.logs import kinds, patterns

USERS = ["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi", "ivan"]


def written(*templates):
    chance = random.Random(1)
    return [
        template.format(n=chance.randrange(999), user=chance.choice(USERS), text=" ".join(chance.sample(USERS, 4)))
        for template in templates
        for _ in range(30)
    ]


@pytest.mark.parametrize(
    "keys",
    [
        {
            "Dec 10 06:55:46 gate sshd[{n}]: Failed password for {user} from 10.0.0.{n}": "Failed password",
            "Dec 10 06:55:46 gate sshd[{n}]: Accepted password for {user} from 10.0.0.{n}": "Accepted password",
            "Dec 10 06:55:46 gate sshd[{n}]: Invalid user {user} from 10.0.0.{n}": "Invalid user",
        },
        {f"Failed to {verb} config file {{n}}": f"Failed to {verb} config file" for verb in ("open", "read", "lock")},
        {f"Database connection {state}": f"Database connection {state}" for state in ("opened", "closed", "reset")},
        {"[Sun Dec 04 04:47:44 2005] [error] User {user} not found": "not found"},
        {"2025-03-04 10:00:07 WARN [main] org.shop.Client: Out of memory: killed {n}": "Out of memory"},
        {"Jun  4 15:16:01 gate kernel: Out of memory ({n})": "Out of memory"},
        {"Unknown command {text}": "Unknown command"},
        {"Stored {n} KB in the cache": "Stored", "Verbindung abgelehnt zu 10.0.0.{n}": "Verbindung abgelehnt"},
        {"连接超时，重试{n}次": "连接超时"},
        {
            f'10.0.0.{{n}} - - [04/Mar/2025:10:00:07] "GET /{{user}} HTTP/1.1" {status} {{n}} "-" "{{text}}"': key
            for status, key in ((200, "HTTP/1.1 200"), (404, "HTTP/1.1 404"), (502, "HTTP/1.1 502"))
        },
        {f"GET /{{n}} status: {status} bytes: {{n}}": f"status {status}" for status in (200, 503)},
        {
            "10:00:07 WARN [pool worker {n}] org.shop.Jobs : Job {n} finished": "finished",
            "10:00:07 WARN [event handler thread] org.shop.Jobs : Job {n} stalled": "stalled",
        },
        {"03-04 10:00:07.1 {n} {n} I Radio: signal lost": "signal lost"},
        {"node-{n} 10:00:07 SYS KERNEL INFO tick {n}": "tick", "cache.warmUp() ok {n}": "cache.warmUp ok"},
        {"connection from 10.0.0.{n}": "connection from", "connection closed": "connection closed"},
        {"10:00:07, Info      SETUP    Package was staged {n}": "Package was staged"},
        {"12/27/26 1:05 PM Backup was started {n}": "Backup was started", "10:00:07 CEST Disk full": "Disk full"},
        {
            "LOG: connection authorized: user=app database=shop": "connection authorized",
            "LOG: connection authorized: user=report database=shop": "connection authorized",
        },
        {f'FATAL: {kind} "ann" does not exist': f'{kind} "ann" does not exist' for kind in ("role", "database")},
        {"ERROR:app.db:Deadlock detected in {n}": "ERROR:app.db:Deadlock detected"},
        {f"10:00:07 ERROR Task failed: '{cause}'": cause for cause in ("connection refused", "out of memory")},
        {r'E0304 10:00:07.1 pod.go:{n}] err="pull: \"manifest unknown\""': "manifest unknown"},
        {"10:00:07 Backup ended with ERROR {n}": "Backup ended"},
    ],
)
def test_each_pattern_has_one_key(keys):
    assert {kind.best_key for kind in kinds.find(patterns.find(written(*keys)), [], 20)} == set(keys.values())


def test_a_word_that_mostly_selects_other_messages_is_no_key():
    lines = written("Server {n}", "Lost the server at {n}", "Cannot reach server {n}")
    assert {kind.best_key for kind in kinds.find(patterns.find(lines), [], 20)} == {
        "Lost the server",
        "Cannot reach server",
    }


@pytest.mark.parametrize("tasks", [1, 2])
def test_a_key_does_not_repeat_another_for_the_same_lines(tasks):
    lines = written(*["Task {n}: java.net.NoRouteToHostException: No Route to Host {n}"] * tasks)
    lines += written(*["Report {n}: Error: java.net.NoRouteToHostException: No Route to Host {n}"] * (3 - tasks))
    assert [len(kind.lines) for kind in kinds.find(patterns.find(lines), [], 20)] == [90]


def test_lines_that_occur_once_get_the_key_that_they_share():
    lines = ["Login for ann failed: bad password", "Sync with bob stopped: bad password", "Cache is warm"]
    assert [kind.best_key for kind in kinds.find(patterns.find(lines), [], 20)] == ["bad password"]


def test_the_settings_hide_keys_in_any_inflection():
    is_allowed = kinds.allowed_by([], blocked_labels=["leases"], hidden_labels=["disks full"])
    lines = written("Failed to renew lease {n}. Will retry shortly", "Disk full ({n}): dropping writes")
    assert [kind.best_key for kind in kinds.find(patterns.find(lines), [], 20, is_allowed)] == [
        "retry shortly",
        "dropping writes",
    ]


def test_a_key_that_the_cluster_counts_otherwise_gives_way_to_the_next():
    kind = kinds.Kind({"not found": 20, "missing partition": 20})
    assert kind.key_by({"not found": 20, "missing partition": 20}) == "not found"
    assert kind.key_by({"not found": 90, "missing partition": 20}) == "missing partition"
    assert kind.key_by({"not found": 0, "missing partition": 0}) is None
    assert kind.key_by({"not found": 90, "missing partition": 0}) is None


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([Hit((), (line,)) for line in written("Lease {n} was lost again", "Cache miss for {n}")], True),
        ([Hit((), (line,)) for line in written("Worker is leaving", "Cache is full")], True),
        ([Hit((), (line,)) for line in written("Lease {n} was lost. Will retry shortly.")], True),
        ([Hit((), (line,)) for line in written("onStep {n}", "onPause {n}")], True),
        ([Hit((), (line,)) for line in written("app.log 2025-03-04 host-{n} 10:00:07 INFO {text}")], True),
        ([Hit((), (line,)) for line in written("2025-03-04T10:00:07Z gate mailer[{n}]: {text}")], True),
        ([Hit((), (line,)) for line in written("[10:00:07] {user}: {text}")], False),
        ([Hit(("Lost parcel",), (line,)) for line in written("Order {n} never came")], False),
        ([Hit((), (line,)) for line in written("We met {text} on day {n}")], False),
        ([Hit((), (line,)) for line in written("Write to us at Elm Street") + written("{text} complain")[:16]], False),
        (written("RT @ann: The bridge is closed today", "Trains are late again #strike"), False),
    ],
    ids=[
        "values",
        "copies",
        "sentences",
        "one word",
        "level",
        "program",
        "chat",
        "titles",
        "prose",
        "one repeated mail",
        "shared posts",
    ],
)
def test_log_lines_are_told_from_other_text(hits, expected):
    assert patterns.are_log_lines(hits) == expected
