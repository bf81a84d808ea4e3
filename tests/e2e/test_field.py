"""What `_topics` does beyond a real keyword field. `test_oracle.py` covers what the two share."""

import base64
import gzip
import json

import pytest

from tests.support import corpus
from tests.support.searches import (
    FACET,
    JAGUAR,
    JSON,
    NDJSON,
    counts,
    error_of,
    groups,
    ids,
    lines,
    members,
    point_in_time,
    selecting,
    topic,
)  # fmt: skip
from tests.support.sidecar import eventually, serving

DOCUMENTS = corpus.documents()


def wrapper(text):
    return {"wrapper": {"query": base64.b64encode(text.encode()).decode()}}


def test_count_equals_click(sidecar, web, topics):
    reply = sidecar.json(f"/{web}/_search", {"query": JAGUAR, "size": 0, "aggs": FACET})
    assert "topics" not in reply
    assert list(reply["aggregations"]) == ["t"]
    assert reply["aggregations"]["t"]["meta"]["topics"]["status"] == "complete"
    assert counts(reply["aggregations"]["t"]) == {key: len(hits) for key, hits in topics.items()}
    for key, hits in topics.items():
        assert set(ids(sidecar.json(f"/{web}/_search", selecting(key)))) == hits


def test_a_selection_holds_across_pages_of_a_point_in_time_and_a_scroll(sidecar, web, topics):
    key, hits = next(iter(topics.items()))
    pit = point_in_time(sidecar, web)
    seen, after = [], {}
    while page := sidecar.json("/_search", {**selecting(key), "size": 7, "pit": pit, "sort": "price", **after})["hits"][
        "hits"
    ]:
        seen += [hit["_id"] for hit in page]
        after = {"search_after": page[-1]["sort"]}
    assert sorted(seen) == sorted(hits)
    assert set(ids(sidecar.json(f"/{web}/_search?scroll=10s", selecting(key)))) == hits


def test_a_selection_holds_on_a_replica_that_never_saw_the_search(cluster, web, topics):
    with serving(cluster.url, "--cache", 0, env={"PYTHONHASHSEED": "42"}) as replica:
        for key, hits in topics.items():
            assert set(ids(replica.json(f"/{web}/_search", selecting(key)))) == hits


def test_a_selection_adds_nothing_to_a_score(sidecar, cluster, web, topics):
    plain = {
        hit["_id"]: hit["_score"] for hit in cluster.json(f"/{web}/_search?size=100", {"query": JAGUAR})["hits"]["hits"]
    }
    named = {"term": {"_topics": {"value": next(iter(topics)).upper(), "case_insensitive": True, "_name": "it"}}}
    hits = sidecar.json(f"/{web}/_search", {"query": {"bool": {"must": [JAGUAR, named]}}})["hits"]["hits"]
    assert len(hits) == 10
    assert all((hit["_score"], hit["matched_queries"]) == (plain[hit["_id"]], ["it"]) for hit in hits)


def test_a_bool_left_with_only_should_does_not_widen_the_window(sidecar, web, topics):
    key, hits = next(iter(topics.items()))
    reply = sidecar.json(f"/{web}/_search", {"query": {"bool": {"should": JAGUAR, "filter": topic(key)}}, "size": 100})
    assert (set(ids(reply)), reply["topics"]["window"]) == (hits, 75)


def test_a_selection_inside_a_wrapper_or_with_escapes_is_honoured(sidecar, web, topics):
    key, hits = next(iter(topics.items()))
    body = lines({"query": JAGUAR, "size": 100, "post_filter": wrapper(json.dumps(topic(key)))})
    escaped = b"/* mine */" + lines(selecting(key)).replace(b"_topics", rb"\u005ftopics")
    for sent in (body, escaped):
        assert set(ids(sidecar.post(f"/{web}/_search", body=sent, headers=JSON).json())) == hits


def test_other_and_subtopics_can_be_selected(sidecar, cluster):
    with corpus.indexed(cluster, corpus.documents(cars=70, cats=60, mac=50)) as index:
        path = f"/{index}/_search?topics.window=200"
        eventually(lambda: sidecar.json(path, {"query": JAGUAR})["topics"]["status"] == "complete")  # a cold cluster
        found = sidecar.json(path, {"query": JAGUAR})["topics"]
        parts = [part for bucket in found["buckets"] for part in bucket["topics"]]
        assert parts
        assert found["other"]["hits"]
        for bucket in (*parts[:3], {"key": "_other", **found["other"]}):
            assert set(ids(sidecar.json(path, selecting(bucket["key"])))) == members(bucket)


def test_equal_ids_under_one_alias_stay_two_hits(sidecar, cluster):
    cars, cats = (
        {str(n): one for n, one in enumerate(d for d in DOCUMENTS.values() if d["subject"] == subject)}
        for subject in ("cars", "cats")
    )
    with corpus.indexed(cluster, cars) as one, corpus.indexed(cluster, cats) as two:
        cluster.json(f"/{one},{two}/_alias/{one}-both", method="PUT")
        reply = sidecar.json(f"/{one}-both/_search", {"query": JAGUAR, "aggs": FACET})
        assert reply["topics"]["window"] == 54
        assert len(reply["topics"]["buckets"]) >= 2
        for bucket in reply["topics"]["buckets"]:
            clicked = sidecar.json(f"/{one}-both/_search", selecting(bucket["key"]))["hits"]["hits"]
            assert {(h["_index"], h["_id"]) for h in clicked} == {(h["_index"], h["_id"]) for h in bucket["hits"]}
            assert counts(reply["aggregations"]["t"])[bucket["key"]] == len(clicked)


def test_missing_counts_the_matches_past_the_window(sidecar, web):
    aggs = {"t": {"terms": {"field": "_topics", "missing": "rest"}}}
    reply = sidecar.json(f"/{web}/_search?topics.window=40", {"query": JAGUAR, "aggs": aggs})
    assert counts(reply["aggregations"]["t"])["rest"] == 35 + reply["topics"]["other"]["doc_count"]


def test_a_facet_on_no_hits_has_no_buckets(sidecar, web):
    reply = sidecar.json(f"/{web}/_search?q=absent", {"aggs": FACET})
    assert reply["aggregations"]["t"]["buckets"] == reply["topics"]["buckets"] == []
    assert reply["topics"]["status"] == "complete"


def test_a_stale_key_selects_by_description(sidecar, web):
    assert set(ids(sidecar.json(f"/{web}/_search", selecting("Jaguar Ukuleles")))) == {
        key for key, one in DOCUMENTS.items() if "ukulele" in one["title"]
    }
    for key in ("Jaguar", "", "the", "absent", "kettle"):
        assert ids(sidecar.json(f"/{web}/_search", selecting(key))) == []


def test_the_items_of_an_msearch_share_their_window(gated, gate, web, topics):
    key = next(iter(topics))
    items = [
        selecting(key),
        {"query": {"bool": {"filter": [], "must": JAGUAR}}, "size": 0, "aggs": FACET},
        {"query": JAGUAR},
    ]
    body = lines(*(line for item in items for line in ({"index": web}, item)))
    clicked, counted, plain = gated.post("/_msearch", body=body, headers=JSON).json()["responses"]
    assert len(gate.windows()) == 1
    assert len(ids(clicked)) == counts(counted["aggregations"]["t"])[key] == len(groups(plain)[key])


def test_topics_hold_still_under_filters_on_facet_fields(cluster, web, topics):
    query = {"bool": {"must": JAGUAR, "filter": [{"bool": {"should": {"term": {"colour": "red"}}}}]}}
    red = {key for key, one in DOCUMENTS.items() if one["colour"] == "red"}
    with serving(cluster.url, "--facet-fields", "colour") as sidecar:
        reply = sidecar.json(f"/{web}/_search", {"query": query, "aggs": FACET})
        assert groups(reply) == topics
        for key, count in counts(reply["aggregations"]["t"]).items():
            assert count == len(topics[key] & red) == len(ids(sidecar.json(f"/{web}/_search", selecting(key, query))))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"sort": ["_topics"]}, "sort"),
        ({"sort": {"_topics": "asc"}}, "sort"),
        ({"collapse": {"field": "_topics"}}, "collapse"),
        ({"docvalue_fields": ["_topics"]}, "docvalue_fields"),
        ({"query": {"prefix": {"_topics": "C"}}}, "prefix"),
        ({"query": {"term": {"_topics.keyword": "Cars"}}}, "term"),
        ({"query": {"multi_match": {"query": "Cars", "fields": ["title", "_topics^2"]}}}, "multi_match"),
        ({"query": {"query_string": {"query": 'jaguar AND _topics:"Cars"'}}}, "query_string"),
        ({"query": {"nested": {"path": "notes", "query": topic("Cars")}}}, "nested"),
        ({"query": {"terms": {"_topics": {"index": "a", "id": "1", "path": "b"}}}}, "lookup"),
        ({"query": {"match": {"_topics": {"query": "Cras", "fuzziness": 1}}}}, "fuzziness"),
        ({"query": {"script": {"script": "doc['_topics'].size() > 0"}}}, "script"),
        ({"query": {"terms": {"_topics": [str(n) for n in range(257)]}}}, "256"),
        ({"aggs": {"n": {"cardinality": {"field": "_topics"}}}}, "cardinality"),
        ({"aggs": {"n": {"composite": {"sources": [{"t": {"terms": {"field": "_topics"}}}]}}}}, "composite"),
        ({"aggs": {"n": {"nested": {"path": "notes"}, "aggs": FACET}}}, "nested"),
        ({"aggs": {**FACET, "n": {"avg_bucket": {"buckets_path": "t>_count"}}}}, "avg_bucket"),
        ({"aggs": {"t": {"terms": {"field": "_topics", "script": "_value"}}}}, "script"),
        ({"aggs": {"t": {"terms": {"field": "_topics", "size": 0}}}}, "size"),
        ({"aggs": {"t": {"terms": {"field": "_topics", "include": "(a"}}}}, "include"),
        ({"aggs": {"t": {"terms": {"field": "_topics", "order": {"absent": "asc"}}}}}, "absent"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_use_that_cannot_be_honoured_gets_400(gated, gate, web, body, named):
    status, reason = error_of(gated.post(f"/{web}/_search", body))
    assert status == 400
    assert named in reason
    assert gate.seen == []


@pytest.mark.parametrize(
    "path", ["_search?q=_topics:Cars", "_search?sort=_topics:asc", "_count?q=Cars&df=_topics", "_search?format=yaml"]
)
def test_a_use_in_the_url_gets_400(sidecar, web, path):
    assert error_of(sidecar.post(f"/{web}/{path}", {"aggs": FACET} if "yaml" in path else None))[0] == 400


def test_a_refused_item_costs_the_others_nothing(sidecar, web, topics, kind):
    blank_line = b"" if kind.has("elasticsearch-8") else b"\n"  # which takes it for a header
    body = blank_line + lines({}, {"sort": "_topics"}, {}, {"query": JAGUAR})
    refused, answered = sidecar.post(f"/{web}/_msearch", body=body, headers=NDJSON).json()["responses"]
    assert (refused["status"], refused["error"]["type"]) == (400, "illegal_argument_exception")
    assert groups(answered) == topics


def test_an_items_header_is_read_as_the_cluster_reads_it(sidecar, web, topics):
    key, hits = next(iter(topics.items()))
    body = lines({"indices": [web, "absent"], "ignoreUnavailable": True}, selecting(key))
    [reply] = sidecar.post("/_msearch", body=body, headers=NDJSON).json()["responses"]
    assert set(ids(reply)) == hits


def test_with_a_bad_query_a_selection_gets_the_clusters_own_error(sidecar, web):
    assert error_of(sidecar.post("/absent/_search", selecting("Cars"))) == (404, "no such index [absent]")
    assert "unknown query [wrong]" in sidecar.post(f"/{web}/_search", selecting("Cars", {"wrong": {}})).data.decode()


@pytest.mark.parametrize(
    "body",
    [
        {
            "query": {"match": {"body": "_topics"}},
            "aggs": {"_topics": {"terms": {"field": "colour"}, "meta": {"_topics": 1}}},
        },
        {"query": {"term": {"field": "_topics"}}},
        {"query": {"query_string": {"query": '"_topics: a" hot_topics:b'}}},
    ],
)
@pytest.mark.needs("reindex")
def test_the_mere_word_is_left_alone(gated, gate, web, body):
    for endpoint in ("_search", "_delete_by_query"):
        gate.clear()
        sent = lines(body if endpoint == "_search" else {"query": body["query"]})
        assert gated.post(f"/{web}/{endpoint}", body=sent, headers=JSON).status == 200
        assert [record.body for record in gate.callers()] == [sent]


NOT_CARS = '{"query": {"bool": {"must_not": {"term": {"_topics": "Cars"}}}}}'
NOT_CARS_YAML = "query: {bool: {must_not: {term: {_topics: Cars}}}}"
YAML = {"Content-Type": "application/yaml"}
WRITES = {
    "plain": ("", NOT_CARS.encode(), JSON),
    "escaped": ("", NOT_CARS.replace("_topics", r"\u005ftopics").encode(), JSON),
    "wrapper": ("", lines({"query": wrapper(json.dumps(json.loads(NOT_CARS)["query"]))}), JSON),
    "yaml in a wrapper": ("", lines({"query": wrapper("---\nbool: {must_not: {term: {_topics: Cars}}}")}), JSON),
    "yaml": ("", NOT_CARS_YAML.encode(), YAML),
    "escaped yaml": ("", NOT_CARS_YAML.replace("_topics", r'"\x5ftopics"').encode(), YAML),
    "cbor": ("", b"\xa1equery\xa1dbool\xa1hmust_not\xa1dterm\xa1g_topicsdCars", {"Content-Type": "application/cbor"}),
    "utf-16": ("", NOT_CARS.encode("utf-16"), JSON),
    "gzip": (
        "",
        gzip.compress(NOT_CARS[:45].encode()) + gzip.compress(NOT_CARS[45:].encode()),
        {**JSON, "Content-Encoding": "gzip"},
    ),
    "unknown encoding": ("", b"\xff\x06", {**JSON, "Content-Encoding": "snappy"}),
    "past the limit": ("", b" " * 11_000_000 + NOT_CARS.encode(), JSON),
    "inflates past the limit": (
        "",
        gzip.compress(b" " * 30_000_000 + NOT_CARS.encode()),
        {**JSON, "Content-Encoding": "gzip"},
    ),
    "too deep": ("", b'{"query":' + b'{"bool":{"must":' * 60 + NOT_CARS[9:-1].encode() + b"}}" * 60 + b"}", JSON),
    "q": ("?q=NOT+_topics:x", None, {}),
    "q after a semicolon": ("?refresh=true;q=-%5C_topics:x", None, {}),
    "exists in q": ("?q=NOT+_exists_:_topics", None, {}),
    "q after an equals sign": ("?=q=NOT+_topics:x", None, {}),
    "source": ("?source_content_type=application/json&source=" + NOT_CARS.replace(" ", ""), None, {}),
    "source after a semicolon": ("?source_content_type=application/json;source=" + NOT_CARS.replace(" ", ""), None, {}),
}


@pytest.mark.parametrize("form", WRITES)
def test_no_write_by_topic_reaches_the_cluster(gated, gate, form):
    params, body, headers = WRITES[form]
    for path in ("/absent/_delete_by_query", "/absent/_doc/_update_by_query/", "/_reindex"):
        assert error_of(gated.post(path + params, body=body, headers=headers))[0] == 400
    assert gate.seen == []


def test_a_search_that_only_the_cluster_would_find_in_the_url_is_refused(sidecar, web):
    path = f"/{web}/_search?source_content_type=application/json;source="
    assert error_of(sidecar.get(path + NOT_CARS.replace(" ", "")))[0] == 400
    assert sidecar.get(path + '{"size":1}').status == 200


def test_other_routes_that_take_a_query_refuse_it(sidecar, web):
    query = {"query": topic("Cars")}
    for path, body in [
        ("/_reindex", {"source": {"index": web, **query}, "dest": {"index": "absent"}}),
        (f"/{web}/_explain/1", query),
    ]:
        assert error_of(sidecar.post(path, body))[0] == 400


@pytest.mark.needs("reindex")
def test_other_writes_by_query_work(sidecar, cluster):
    with corpus.indexed(cluster, DOCUMENTS) as index:
        padded = b" " * 11_000_000 + lines({"query": {"term": {"subject": "cats"}}})
        for body, headers, deleted in [(b"query: {term: {subject: cars}}", YAML, 30), (padded, JSON, 24)]:
            reply = sidecar.post(f"/{index}/_delete_by_query?format=json", body=body, headers=headers)
            assert reply.json()["deleted"] == deleted
