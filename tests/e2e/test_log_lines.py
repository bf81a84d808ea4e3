"""Both facets on an index of log lines: short texts from a few patterns, full of numbers and ids."""

import random

import pytest

from tests.support import corpus
from tests.support.all_matches import ALL

# Each kind's share of the lines, in per cent.
KINDS = {
    "Connection refused while calling {service} at 10.0.{n}.{n}:8080": 30,
    "Request {id} timed out after {n} ms waiting for {service}": 20,
    "Login failed for user {n}: invalid password": 8,
    "Login failed for user {n}: account locked": 4,
    "Rate limit exceeded for client {id}": 9,
    "Deadlock detected in transaction {n}, rolling back": 7,
    "java.lang.NullPointerException at com.shop.Cart.total(Cart.java:{n})": 5,
    "ERR_DISK_FULL on /dev/sda{n}": 4,
    "Payment declined for order {n}: insufficient funds": 3,
    "Failed to parse JSON body: unexpected character at position {n}": 3,
    "Out of memory: killed process {n} ({service})": 2.5,
    "Could not resolve host db-{n}.internal": 2.3,
    "Permission denied: /var/data/{id}.tmp": 2.2,
}
NEW_KINDS = [
    "TLS handshake failed with {service}: certificate revoked",
    "java.util.ConcurrentModificationException at com.shop.Stock.take(Stock.java:{n})",
    "Connection reset by peer while calling {service}",
]
HOURS, LINES_AN_HOUR = 8, 1500
MAPPINGS = {"properties": {"message": {"type": "text"}, "hour": {"type": "integer"}, "kind": {"type": "keyword"}}}


def lines():
    """Each of the last three hours has a new kind, which is 2% of it."""
    chance = random.Random(3)
    for hour in range(HOURS):
        new = NEW_KINDS[HOURS - 1 - hour :][:1] * (LINES_AN_HOUR // 50)
        for kind in new + chance.choices(list(KINDS), list(KINDS.values()), k=LINES_AN_HOUR - len(new)):
            service = chance.choice(["billing", "catalog", "checkout", "shipping"])
            text = kind.format(service=service, n=chance.randrange(250), id=f"{chance.getrandbits(32):08x}")
            yield {
                "message": f"2025-03-04 {hour:02}:{chance.randrange(60):02}:07 ERROR {text}",
                "hour": hour,
                "kind": kind,
            }


@pytest.fixture(scope="module")
def logs(cluster):
    with corpus.indexed(cluster, {str(n): line for n, line in enumerate(lines())}, MAPPINGS) as name:
        yield name


def kinds_named(sidecar, logs, query, aggregation):
    """For each bucket that is nearly all of one kind and nothing else, that kind."""
    by_kind = {"kinds": {"terms": {"field": "kind", "size": 20}}}
    body = {"size": 0, "query": query, "aggs": {"t": {**aggregation, "aggs": by_kind}, **by_kind}}
    found = sidecar.json(f"/{logs}/_search", body)["aggregations"]
    sizes = {one["key"]: one["doc_count"] for one in found["kinds"]["buckets"]}
    largest = [(one, one["kinds"]["buckets"][0]) for one in found["t"]["buckets"]]
    return [
        top["key"] if top["doc_count"] >= 0.9 * max(one["doc_count"], sizes[top["key"]]) else None
        for one, top in largest
    ]


@pytest.mark.parametrize("age", range(len(NEW_KINDS)))
def test_a_new_kind_that_is_2_per_cent_of_an_hour_is_what_rose(sidecar, logs, age):
    hour = {"term": {"hour": HOURS - 1 - age}}
    assert kinds_named(sidecar, logs, hour, {"significant_terms": {"field": ALL}}) == [NEW_KINDS[age]]


@pytest.mark.parametrize("query", [{"match_all": {}}, {"term": {"hour": 7}}, {"match": {"message": "error"}}])
def test_a_facet_of_twenty_offers_every_kind_that_is_2_per_cent(sidecar, logs, query):
    wanted = {*KINDS, *(NEW_KINDS[:1] if "term" in query else ())}
    assert wanted - set(kinds_named(sidecar, logs, query, {"terms": {"field": ALL, "size": 20}})) == set()
