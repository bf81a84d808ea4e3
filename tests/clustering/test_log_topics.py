"""`cluster` on log lines: a topic for each message."""

import json
import random

import pytest

from clustering import LOW_CONFIDENCE, Hit, cluster, cluster_many
from clustering.logs import patterns

MESSAGES = {
    "No route to host": "Call to 10.0.0.{} failed: No route to host",
    "Failed to renew lease": "Failed to renew lease for {} seconds. Will retry shortly",
    "No space left on device": "No space left on device while writing block {}",
}
LINES = [message.format(n) for message in MESSAGES.values() for n in range(10)]
TOPICS = {key: set(range(10 * at, 10 * at + 10)) for at, key in enumerate(MESSAGES)}


def topics(hits, query="", **options):
    return {topic.label: set(topic.members) for topic in cluster(hits, query, **options).topics}


@pytest.mark.parametrize(
    "write",
    [
        str,
        "2025-03-04 10:00:07 ERROR [main] org.shop.Client: {}".format,
        'time=2025-03-04T10:00:07Z level=error msg="{}"'.format,
        lambda line: json.dumps({"level": "error", "message": line}),
        lambda line: Hit(snippet=[line.replace("lease", "<em>lease</em>")]),
    ],
    ids=["bare", "plain", "logfmt", "json", "highlighted"],
)
def test_each_message_is_a_topic_that_says_what_is_wrong(write):
    assert topics(list(map(write, LINES))) == TOPICS


def test_the_order_of_the_lines_changes_nothing():
    lines = LINES * 5
    shuffled = random.Random(1).sample(lines, len(lines))
    assert list(topics(shuffled)) == list(topics(lines))


def test_no_label_is_only_the_query_or_is_blocked():
    found = topics(LINES, "no route to host", blocked_labels=["leases"])
    assert len(found) == 3
    assert not found.keys() & {"No route to host", "Failed to renew lease"}


def test_a_name_of_the_vocabulary_takes_its_messages():
    found = topics(LINES, vocabulary={"Cluster": ["route", "lease"]})
    assert found == {"Cluster": set(range(20)), "No space left on device": set(range(20, 30))}


def test_weak_lines_name_no_topic():
    hits = [Hit(snippet=line, weak=at >= 25 or at < 10) for at, line in enumerate(LINES)]
    assert topics(hits) == {key: members for key, members in TOPICS.items() if key != "No route to host"}


def test_messages_that_say_what_is_wrong_give_confidence_and_lone_words_do_not():
    registers = [f"10:00:07 INFO {name} 0x{n:04}" for name in ("iar", "lr", "esr") for n in range(10)]
    assert cluster(registers).confidence < LOW_CONFIDENCE < cluster(LINES).confidence


def test_every_line_of_a_long_log_is_placed():
    lines = [message.format(n) for message in MESSAGES.values() for n in range(1000)]
    assert {topic.label: len(topic.members) for topic in cluster_many(lines).topics} == dict.fromkeys(MESSAGES, 1000)


def test_a_message_holds_no_line_that_negates_it():
    lines = ["10:00:07 INFO Connected to database"] * 10 + ["10:00:08 WARN Not connected to database"] * 10
    assert topics(lines) == {"Connected to database": set(range(10)), "Not connected to database": set(range(10, 20))}


def test_messages_stay_apart_where_cleaning_drops_what_differs():
    lines = [f"10:00:07 ERROR Sync failed {{code}} {cause}" for cause in ["disk full"] * 10 + ["access denied"] * 10]
    assert topics(lines) == {"disk full": set(range(10)), "access denied": set(range(10, 20))}


def test_a_bare_message_is_read_as_a_log_if_it_is_known_to_be_logged():
    messages = ["Connection accepted", "Connection ended"] * 15
    assert topics([Hit(snippet=one, logged=True) for one in messages]).keys() == set(messages)
    assert not patterns.are_surely_log_lines(messages)


@pytest.mark.parametrize(
    ("forms", "subjects"),
    [
        (["{} not working", "Cannot use {}", "{} is down"], ["VPN", "Printer", "Outlook"]),
        (["Rechnung vom 12.03.2025 für {}", "Mahnung vom 13.03.2025 für {}"], ["Strom", "Miete", "Wasser"]),
        (["Senior {} wanted", "Junior {} wanted"], ["JavaScript", "TypeScript", "PowerShell"]),
    ],
)
def test_what_people_repeat_is_left_to_the_ants(forms, subjects):
    texts = [form.format(subject) for subject in subjects for form in forms] * 5
    assert not patterns.are_surely_log_lines(texts)
    assert topics(texts).keys().isdisjoint(texts)
