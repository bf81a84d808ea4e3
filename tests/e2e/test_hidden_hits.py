"""The `topics` key holds nothing of a document that the search itself would not return."""

import json

import pytest

from tests.support import corpus
from tests.support.all_matches import KEYS, key
from tests.support.searches import FACET, JAGUAR, NDJSON, counts, groups, ids, lines, members, topic
from tests.support.sidecar import serving

CATS = {"term": {"subject": "cats"}}
RED = {"term": {"colour": "red"}}
CAT_IDS = {name for name, one in corpus.documents().items() if one["subject"] == "cats"}


def shown(reply):
    return members(reply["topics"]["other"]).union(*groups(reply).values())


def all_of(*filters):
    return {"bool": {"filter": list(filters)}}


@pytest.fixture(scope="module")
def of_cats(sidecar, web):
    """The topics of a search that filters in `query`."""
    found = groups(sidecar.json(f"/{web}/_search", {"query": {"bool": {"must": JAGUAR, "filter": CATS}}}))
    assert found
    return found


@pytest.mark.parametrize(
    "extra",
    [
        {"post_filter": CATS},
        {"post_filter": all_of(CATS, key("jungle")), "aggs": KEYS},
        {"post_filter": all_of(CATS, topic("jungle"))},
    ],
)
def test_the_key_has_only_what_post_filter_keeps(sidecar, web, of_cats, extra):
    reply = sidecar.json(f"/{web}/_search?topics=true", {"query": JAGUAR, **extra})
    assert (groups(reply), shown(reply)) == (of_cats, CAT_IDS)


def test_a_click_on_a_facet_does_not_count_as_leaving_out(cluster, web, topics):
    label = next(iter(topics))
    with serving(cluster.url, "--workers", 1, "--budget", 30, "--facet-fields", "colour") as sidecar:
        for clicks in (RED, key("jungle"), all_of({"match_all": {}}, RED, topic(label))):
            body = {"query": JAGUAR, "post_filter": clicks, "aggs": FACET}
            assert groups(sidecar.json(f"/{web}/_search?topics=true", body)) == topics


def test_beside_a_facet_that_counts_the_hidden_hits_there_is_no_key(sidecar, web, topics):
    body = {"query": JAGUAR, "post_filter": CATS, "aggs": FACET}
    unasked, asked = (sidecar.json(f"/{web}/_search{params}", body) for params in ("", "?topics=true"))
    assert counts(unasked["aggregations"]["t"]) == {label: len(hits) for label, hits in topics.items()}
    assert "topics" not in unasked
    assert (asked["topics"]["status"], shown(asked)) == ("skipped", set())
    assert "post_filter" in asked["topics"]["reason"]


def test_a_click_finds_the_hits_of_the_facets_bucket_or_else_of_the_keys(sidecar, web, topics, of_cats):
    expected = {**of_cats, **{label: hits & CAT_IDS for label, hits in topics.items()}}
    for label, hits in expected.items():
        body = {"query": JAGUAR, "post_filter": all_of(CATS, topic(label)), "size": 100}
        assert set(ids(sidecar.json(f"/{web}/_search?topics=false", body))) == hits


def see_only_cats(seen):
    """What a role does that has gained document-level security."""
    if "search" in seen.path:
        documents = [json.loads(line) for line in seen.body.splitlines()]
        for one in documents:
            if "query" in one:
                one["query"] = {"bool": {"must": one["query"], "filter": CATS}}
        seen.body = lines(*documents)
    return False


@pytest.mark.parametrize(
    ("search", "page"),
    [
        ({}, {}),
        ({"track_total_hits": False}, {}),
        ({}, {"from": 10}),
        ({"aggs": {"t": {"terms": {"field": "_topics", "min_doc_count": 0}}}}, {"from": 10}),
    ],
)
@pytest.mark.parametrize("is_multi", [False, True])
def test_a_point_in_time_forgets_its_window_when_the_caller_sees_less(
    gated, gate, web, of_cats, search, page, is_multi
):
    def send(body):
        if not is_multi:
            return gated.json("/_search", body)
        content = lines({"index": web}, {"size": 0}, {}, body)
        return gated.post("/_msearch", body=content, headers=NDJSON).json()["responses"][1]

    pit = {"id": gated.json(f"/{web}/_search/point_in_time?keep_alive=1m")["pit_id"]}
    body = {"query": JAGUAR, "pit": pit, **search}
    assert shown(send(body)) > CAT_IDS
    gate.fault = see_only_cats
    reply = send({**body, **page})
    assert shown(reply) == CAT_IDS
    if "aggs" in search:
        assert counts(reply["aggregations"]["t"]).keys() == of_cats.keys()
