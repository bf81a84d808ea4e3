"""Topics of log lines, as plain text, JSON and logfmt: short texts from a few patterns, full of values."""

import json
import random

import pytest

from clustering import LOW_CONFIDENCE
from sidecar.topics import fields
from tests.support import corpus
from tests.support.all_matches import ALL

# Each kind's share of the lines, in per cent, and the words that its key must keep.
KINDS = {
    "Connection refused while calling {service} at 10.0.{n}.{n}:8080": (22, "refused"),
    "Request {id} timed out after {n} ms waiting for {service}": (14, "timed out"),
    "Call to 10.0.{n}.{n} failed: No route to host": (9, "No route to host"),
    "Failed to renew lease for client_{id} for {n} seconds. Will retry shortly": (8, "Failed to renew lease"),
    "No space left on device while writing /var/data/{id}.tmp": (7, "No space left"),
    "Login failed for user {n}: invalid password": (6, "invalid password"),
    "Login failed for user {n}: account locked": (6, "account locked"),
    "Deadlock detected in transaction {n}, rolling back": (6, "Deadlock"),
    "java.lang.NullPointerException at com.shop.Cart.total(Cart.java:{n})": (5, "NullPointerException"),
    "ERR_DISK_FULL on /dev/sda{n}": (5, "ERR_DISK_FULL"),
    "Payment declined for order {n}: insufficient funds": (2, "declined"),
    "Failed to parse JSON body: unexpected character at position {n}": (2, "Failed to parse"),
    "Out of memory: killed process {n} ({service})": (2, "Out of memory"),
    "Could not resolve host db-{n}.internal": (2, "not resolve"),
    "Permission denied: /var/data/{id}.tmp": (2, "Permission denied"),
}
NEW_KINDS = [
    "TLS handshake failed with {service}: certificate revoked",
    "java.util.ConcurrentModificationException at com.shop.Stock.take(Stock.java:{n})",
    "Connection reset by peer while calling {service}",
]
HOURS, LINES_AN_HOUR = 5, 1000


def as_logfmt(record):
    return " ".join(f"{name}={json.dumps(value) if ' ' in value else value}" for name, value in record.items())


# How a record is written, and the field that holds it.
FORMATS = {
    "plain": (lambda record: "{time} {level} [{logger}] {msg}".format(**record), {"type": "text"}),
    "json": (lambda record: json.dumps(record, separators=(",", ":")), {"type": "text", "analyzer": "english"}),
    "logfmt": (as_logfmt, {"type": "text"}),
}


def lines(write):
    """Each of the last three hours has a new kind, which is 2% of it."""
    chance, shares = random.Random(3), [share for share, _ in KINDS.values()]
    for hour in range(HOURS):
        new = NEW_KINDS[HOURS - 1 - hour :][:1] * (LINES_AN_HOUR // 50)
        for kind in new + chance.choices(list(KINDS), shares, k=LINES_AN_HOUR - len(new)):
            service = chance.choice(["billing", "catalog", "checkout", "shipping"])
            record = {
                "time": f"2025-03-04T{hour:02}:{chance.randrange(60):02}:07Z",
                "level": "ERROR",
                "logger": service,
                "trace": f"{chance.getrandbits(1600):x}",  # longer than a passage
                "msg": kind.format(service=service, n=chance.randrange(250), id=f"{chance.getrandbits(32):08x}7"),
            }
            yield {"message": write(record), "hour": hour, "kind": kind}


@pytest.fixture(scope="module", params=FORMATS)
def logs(cluster, request):
    write, field = FORMATS[request.param]
    mappings = {"properties": {"message": field, "hour": {"type": "integer"}, "kind": {"type": "keyword"}}}
    with corpus.indexed(cluster, {str(n): line for n, line in enumerate(lines(write))}, mappings) as name:
        yield name


def kinds_by_key(sidecar, logs, query, aggregation):
    """For each key whose bucket is nearly all of one kind and nothing else, that kind. None for any other key."""
    by_kind = {"kinds": {"terms": {"field": "kind", "size": 20}}}
    body = {"size": 0, "query": query, "aggs": {"t": {**aggregation, "aggs": by_kind}, **by_kind}}
    found = sidecar.json(f"/{logs}/_search", body)["aggregations"]
    sizes = {one["key"]: one["doc_count"] for one in found["kinds"]["buckets"]}
    largest = [(one, one["kinds"]["buckets"][0]) for one in found["t"]["buckets"]]
    return {
        one["key"]: top["key"] if top["doc_count"] >= 0.9 * max(one["doc_count"], sizes[top["key"]]) else None
        for one, top in largest
    }


@pytest.mark.parametrize("hour", range(HOURS))
def test_only_a_new_kind_rises_though_it_is_2_per_cent_of_an_hour(sidecar, logs, hour):
    rising = kinds_by_key(sidecar, logs, {"term": {"hour": hour}}, {"significant_terms": {"field": ALL}})
    assert list(rising.values()) == NEW_KINDS[HOURS - 1 - hour :][:1]


def test_a_facet_of_ten_has_the_ten_commonest_kinds_and_says_what_is_wrong(sidecar, logs):
    named = kinds_by_key(sidecar, logs, {"match_all": {}}, {"terms": {"field": ALL}})
    assert set(named.values()) == set(list(KINDS)[:10])
    assert [key for key, kind in named.items() if KINDS[kind][1] not in key] == []


@pytest.mark.parametrize("query", [{"term": {"hour": HOURS - 1}}, {"match": {"message": "error"}}])
def test_a_facet_of_twenty_offers_every_kind_that_is_2_per_cent(sidecar, logs, query):
    wanted = {*KINDS, *(NEW_KINDS[:1] if "term" in query else ())}
    assert wanted - set(kinds_by_key(sidecar, logs, query, {"terms": {"field": ALL, "size": 20}}).values()) == set()


def test_the_top_hits_have_a_topic_for_each_common_kind_too(sidecar, logs):
    first_hundred = {"ids": {"values": list(map(str, range(100)))}}
    named = kinds_by_key(sidecar, logs, first_hundred, {"terms": {"field": "_topics"}})
    assert set(named.values()) >= set(list(KINDS)[:5])
    assert [key for key, kind in named.items() if not kind or KINDS[kind][1] not in key] == []


@pytest.mark.parametrize("field", [ALL, "_topics"])
@pytest.mark.parametrize(
    "write",
    [
        lambda message: {"body": json.dumps({"level": "info", "msg": message})},
        lambda message: {"@timestamp": "2025-03-04T10:00:07Z", "message": message},
        lambda message: {"body": f"INFO:app.db:{message}"},
    ],
    ids=["json", "shipped", "python"],
)
def test_messages_without_values_or_faults_each_have_a_key(sidecar, cluster, write, field):
    messages = ["Connection accepted", "Connection ended", "Session started"]
    with corpus.indexed(cluster, dict(enumerate(map(write, messages * 15))), {}) as index:
        found = sidecar.json(f"/{index}/_search", {"aggs": {"t": {"terms": {"field": field}}}})["aggregations"]["t"]
    counts = {one["key"].rpartition(":")[2]: one["doc_count"] for one in found["buckets"]}
    assert counts == dict.fromkeys(messages, 15)


def test_the_fields_that_a_shipper_adds_give_no_keys_and_do_not_hide_the_message(sidecar, cluster):
    threads = ["event handler thread", "request pool worker"]
    records = {
        str(n): {
            "@timestamp": "2025-03-04T10:00:07Z",
            "container": {f"label{label}": "web shop" for label in range(40)},
            "level": "ERROR",
            "thread_name": threads[n % 2],
            "message": f"Job {n} failed" if n % 3 else f"Cache was warmed in {n} ms",
            "error": {"message": (None, "Disk is full", "Access was denied")[n % 3]},
        }
        for n in range(90)
    }
    with corpus.indexed(cluster, records, {}) as index:
        for query in ({"match_all": {}}, {"query_string": {"query": "level:ERROR"}}):
            found = sidecar.json(f"/{index}/_search", {"query": query, "aggs": {"t": {"terms": {"field": ALL}}}})
            counts = {one["key"]: one["doc_count"] for one in found["aggregations"]["t"]["buckets"]}
            assert counts == {"Cache was warmed": 30, "Disk is full": 30, "Access was denied": 30}
            assert found["aggregations"]["t"]["meta"]["topics"]["confidence"] > LOW_CONFIDENCE


@pytest.mark.parametrize("other", [{"subject": "Lost parcel", "level": "gold"}, {"author": "Ann"}])
def test_a_message_alone_makes_no_log_record(other):
    types = dict.fromkeys(["message", *other], frozenset({"text"}))
    assert set(fields.choose(types, (), ["*"])) == set(types)
