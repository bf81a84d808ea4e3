"""What `_topics.all` asks of the cluster, what it remembers and for whom, and what it does when a call fails."""

import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import corpus
from tests.support.all_matches import ALL, KEYS, facet, key, narrowed, phrase, total
from tests.support.gate import Gate
from tests.support.searches import JAGUAR, NDJSON, counts, error_of, lines
from tests.support.sidecar import eventually, serving

DOCUMENTS = corpus.documents()
GEARBOX = "automatic gearbox"
VIEWS = {"one": ["cars", "cats"], "two": ["cats", "mac"]}


@pytest.fixture
def caller():
    """The headers of a caller for whom nothing is remembered."""
    return {"X-User": uuid.uuid4().hex}


def is_lookup(seen):
    return "_field_caps" in seen.path


def is_ours(seen):
    """A search that the sidecar sent for itself."""
    return b'"stats":["antfacets"]' in seen.body


def own_searches(gate):
    return sum(map(is_ours, gate.seen))


def limited_to(seen, subjects):
    if seen.body:
        body = json.loads(seen.body)
        seen.body = lines({**body, "query": narrowed({"terms": {"subject": subjects}}, query=body["query"])})


def test_a_selection_costs_one_search_and_a_remembered_lookup(gated, gate, web, caller):
    for text in (GEARBOX, "big cat"):
        assert total(gated, web, narrowed(key(text)), headers=caller) > 0
    assert [is_lookup(seen) for seen in gate.seen] == [True, False, False]


def test_plain_names_in_fields_need_no_lookup(gated, gate, web, caller):
    assert total(gated, web, key(GEARBOX), "topics.fields=title,body", headers=caller) > 0
    assert len(gate.seen) == 1


def test_paging_sorting_and_a_click_in_the_post_filter_cost_no_window(gated, gate, web, caller):
    first = facet(gated, web, headers=caller)
    assert own_searches(gate) > 0
    gate.clear()
    for more in ({"from": 10}, {"sort": "price"}, {"post_filter": key(first["buckets"][0]["key"])}):
        assert facet(gated, web, headers={**caller, "X-Amzn-Trace-Id": uuid.uuid4().hex}, **more) == first
    assert own_searches(gate) == 0


@pytest.mark.parametrize(
    ("params", "query"),
    [("routing=a", JAGUAR), ("topics.fields=title", JAGUAR), ("", narrowed({"term": {"colour": "red"}}))],
)
def test_another_window_is_fetched_anew(gated, gate, web, caller, params, query):
    facet(gated, web, headers=caller)
    gate.clear()
    facet(gated, web, query, params, headers=caller)
    assert own_searches(gate) > 0


def test_the_items_of_an_msearch_share_their_window(gated, gate, web, caller):
    facet(gated, web, headers={"X-User": uuid.uuid4().hex})
    alone = own_searches(gate)
    gate.clear()
    content = lines(*(line for size in (0, 5, 10) for line in ({}, {"query": JAGUAR, "aggs": KEYS, "size": size})))
    assert gated.post(f"/{web}/_msearch", body=content, headers=NDJSON | caller).status == 200
    assert own_searches(gate) == alone


@pytest.mark.parametrize("header", ["Authorization", "Cookie", "securitytenant"])
def test_two_users_never_get_each_others_keys(gated, gate, cluster, web, header):
    gate.fault = lambda seen: limited_to(seen, VIEWS[seen.headers[header]])
    for round_ in range(2):
        for user, subjects in VIEWS.items():
            gate.seen.clear()
            found = counts(facet(gated, web, terms={"min_doc_count": 0, "size": 50}, headers={header: user}))
            visible = {"terms": {"subject": subjects}}
            assert bool(own_searches(gate)) == (round_ == 0)
            assert found == {text: total(cluster, web, narrowed(visible, phrase(text))) for text in found}
            # Another's keys would be hidden by their count of 0, so look at what the cluster was asked to count.
            counted = json.loads(gate.seen[-1].body)["aggs"]["t"]["filters"]["filters"]
            assert len(counted) == len(found) >= 2


def test_a_remembered_key_whose_documents_are_no_longer_visible_is_not_shown(gated, gate, web, caller):
    before = counts(facet(gated, web, terms={"size": 50}, headers=caller))
    gate.clear()
    gate.fault = lambda seen: limited_to(seen, ["cats"])
    after = counts(facet(gated, web, terms={"size": 50, "min_doc_count": 0}, headers=caller))
    assert own_searches(gate) == 0
    assert after.keys() < before.keys()
    assert min(after.values()) > 0


@pytest.mark.parametrize("reuse", [0, 0.2])
def test_keys_are_remembered_no_longer_than_reuse(cluster, web, reuse):
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--reuse", reuse) as sidecar:
        first = facet(sidecar, web)
        gate.clear()
        time.sleep(reuse)
        assert facet(sidecar, web) == first
        assert own_searches(gate) > 0


@pytest.mark.parametrize("fails", [is_ours, lambda seen: b"antfacets-0" in seen.body], ids=["window", "trial"])
def test_when_topics_fail_the_selection_holds_and_its_box_stays_ticked(gated, gate, cluster, web, caller, fails):
    gate.fault = lambda seen: fails(seen) and seen.answer(500, {})
    reply = gated.json(f"/{web}/_search", {"query": narrowed(key(GEARBOX)), "aggs": KEYS}, headers=caller)
    wanted = total(cluster, web, narrowed(phrase(GEARBOX)))
    assert (reply["hits"]["total"]["value"], counts(reply["aggregations"]["t"])) == (wanted, {GEARBOX: wanted})
    assert reply["aggregations"]["t"]["meta"]["topics"]["status"] == "failed"
    gate.clear()
    assert facet(gated, web, narrowed(key(GEARBOX)), headers=caller)["meta"]["topics"]["status"] == "complete"


def test_when_topics_are_shed_the_selection_is_not(gated, cluster, web, caller):
    result = facet(gated, web, narrowed(key(GEARBOX)), "topics.budget=0.000001", headers=caller)
    assert counts(result) == {GEARBOX: total(cluster, web, narrowed(phrase(GEARBOX)))}
    assert result["meta"]["topics"]["status"] == "skipped"


@pytest.mark.parametrize(
    "fault",
    [lambda seen: seen.answer(500, {}), lambda seen: seen.hang()],
    ids=["broken", "silent"],
)
def test_if_the_fields_cannot_be_known_a_selection_gets_503_and_a_facet_a_status(gated, gate, web, caller, fault):
    gate.fault = lambda seen: is_lookup(seen) and fault(seen)
    all_but = {"query": {"bool": {"must_not": key(GEARBOX)}}}
    status, reason = error_of(gated.post(f"/{web}/_search?topics=true", all_but, headers=caller))
    assert (status, "the fields to search are unknown" in reason) == (503, True)
    reply = gated.json(f"/{web}/_search?topics.budget=0.3", {"query": JAGUAR, "aggs": KEYS}, headers=caller)
    assert reply["hits"]["total"]["value"] == 75
    assert (reply["aggregations"]["t"]["buckets"], reply["aggregations"]["t"]["meta"]["topics"]["status"]) == (
        [],
        "failed",
    )


def test_a_click_that_has_waited_past_the_budget_for_a_place_is_answered(cluster, web):
    with (
        Gate(cluster) as gate,
        serving(gate.url, "--workers", 1, "--threads", 1, "--budget", 0.2) as sidecar,
        ThreadPoolExecutor() as callers,
    ):
        gate.fault = lambda seen: "size=7" in seen.path and time.sleep(1)
        callers.submit(sidecar.json, f"/{web}/_search?size=7")
        eventually(lambda: gate.seen)
        on_top_hits = callers.submit(sidecar.post, f"/{web}/_search", {"query": {"term": {"_topics": "Cars"}}})
        assert total(sidecar, web, key(GEARBOX)) == total(cluster, web, phrase(GEARBOX))
        assert error_of(on_top_hits.result())[0] == 504


def test_the_lookups_for_clicks_on_six_indices_run_side_by_side_and_past_the_budget(gated, gate, cluster, web, caller):
    gated.json(f"/{web}/_count", headers=caller)  # until the cluster has accepted a caller, one call goes first
    all_six = threading.Barrier(6, timeout=20)
    gate.fault = lambda seen: is_lookup(seen) and all_six.wait() < 0
    headers = [{"index": f"{web},absent-{number}*"} for number in range(6)] * 2
    body = lines(*(line for header in headers for line in (header, {"query": key(GEARBOX)})))
    items = gated.post("/_msearch?topics.budget=0.001", body=body, headers=NDJSON | caller).json()["responses"]
    assert [item["hits"]["total"]["value"] for item in items] == [total(cluster, web, phrase(GEARBOX))] * 12
    assert sum(map(is_lookup, gate.seen)) == 6


def test_a_gateway_that_wants_a_login_only_for_lookups_still_lets_anyone_search_with_a_facet(gated, gate, web):
    gate.fault = lambda seen: is_lookup(seen) and seen.answer(401, {})
    search = {"query": JAGUAR, "aggs": {"t": {"terms": {"field": "_topics"}}}}
    assert counts(gated.json(f"/{web}/_search", search, headers={"X-Visitor": "new"})["aggregations"]["t"])


def test_the_use_of_the_facet_is_counted_once_for_each_request(gated, web, caller):
    def read():
        names = ("facets_shown", "facet_selections", "giant_topics")
        return [gated.metric(f"antfacets_{name}_total", field=ALL) for name in names]

    def added(*bodies):
        before = read()
        gated.post(f"/{web}/_msearch", body=lines(*(x for body in bodies for x in ({}, body))), headers=NDJSON | caller)
        return [now - then for now, then in zip(read(), before, strict=True)]

    shown, clicked = {"query": JAGUAR, "aggs": KEYS}, {"query": narrowed(key(GEARBOX))}
    assert added(shown, shown) == [1, 0, 0]
    assert added(clicked) == [0, 1, 0]
    assert added(shown, clicked, clicked) == [1, 1, 0]
    assert added({"query": {"match": {"body": "xylophone"}}, "aggs": KEYS}) == [0, 0, 0]
