"""The `topics` key on `_search` and `_msearch`."""

import json
import re
from collections import Counter
from urllib.parse import quote

import pytest

from clustering import ALGORITHMS
from tests.support import corpus
from tests.support.searches import (
    FACET,
    JAGUAR,
    JSON,
    NDJSON,
    error_of,
    groups,
    ids,
    lines,
    members,
    point_in_time,
    selecting,
    without,
)
from tests.support.sidecar import serving

DOCUMENTS = corpus.documents()
MATCHES = {key for key, one in DOCUMENTS.items() if one["subject"] != "kettle"}


def window_of(reply):
    found = reply["topics"]
    assert found["status"] == "complete", found
    return {hit for bucket in (*found["buckets"], found["other"]) for hit in members(bucket)}


def test_jaguar_comes_back_with_cars_cats_and_mac(sidecar, web):
    reply = sidecar.json(f"/{web}/_search", {"query": JAGUAR})
    assert len(ids(reply)) == 10
    assert (reply["topics"]["window"], reply["topics"]["algorithm"]) == (75, "ants")
    assert window_of(reply) == MATCHES
    subjects = [Counter(DOCUMENTS[hit]["subject"] for hit in hits).most_common(1)[0] for hits in groups(reply).values()]
    assert {subject for subject, _ in subjects} >= {"cars", "cats", "mac"}
    assert all(count >= 0.8 * len(hits) for (_, count), hits in zip(subjects, groups(reply).values(), strict=True))


@pytest.mark.parametrize("params", ["", "?pretty"])
def test_all_else_is_the_clusters_reply_byte_for_byte(sidecar, cluster, params):
    source = b'{"title": "jaguar \\ud800 }", /* ] */ "n": [1.10, 1E3, 0.123456789012345678901234567890]}'
    search = {"query": JAGUAR, "aggs": {"top": {"top_hits": {}}}}
    with corpus.indexed(cluster, {}) as index:
        cluster.post(f"/{index}/_doc?refresh", body=source, headers=JSON)
        for path, body in (("_search", lines(search)), ("_msearch", lines({}, search))):
            ours, theirs = (
                re.sub(rb'"took" ?: ?\d+', b"", server.post(f"/{index}/{path}{params}", body=body, headers=JSON).data)
                for server in (sidecar, cluster)
            )
            start, end = re.search(rb',\s*"topics"', ours).start(), re.search(rb'"other"[^\]]*\]\s*}\s*}', ours).end()
            assert b'"complete"' in ours[start:end]
            assert ours[:start] == theirs[:start]
            assert ours[end:].split() == theirs[start:].split()


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"title": "jaguar"}},
        {"match_phrase": {"title": {"query": "jaguar"}}},
        {"multi_match": {"query": "jaguar", "fields": ["tit*^2", "subject"]}},
        {"query_string": {"query": "title:(jaguar) AND NOT body:kettle"}},
        {"simple_query_string": {"query": "+jaguar -kettle", "fields": ["title"]}},
        {"bool": {"must": {"match": {"title": "jaguar"}}, "filter": {"range": {"price": {"gte": 0}}}}},
        {"dis_max": {"queries": [{"match": {"title": "jaguar"}}]}},
        {"function_score": {"query": {"match": {"title": "jaguar"}}, "weight": 2}},
        {"constant_score": {"filter": {"match": {"title": "jaguar"}}}},
    ],
    ids=lambda query: next(iter(query)),
)
def test_the_words_and_fields_are_found_in_the_query(gated, gate, web, query):
    reply = gated.json(f"/{web}/_search", {"query": query})
    assert window_of(reply) == MATCHES
    assert gate.fields_read() == ["title"]
    assert groups(reply) == groups(gated.json(f"/{web}/_search?q=jaguar&df=title"))


def test_with_no_field_named_all_text_fields_are_read_and_no_keyword(gated, gate, web, topics):
    assert groups(gated.json(f"/{web}/_search?q=jaguar", {"query": {"match_none": {}}})) == topics
    assert gate.fields_read() == ["title", "body"]


def test_a_search_on_a_copy_to_field_reads_the_fields_behind_it(sidecar, cluster):
    mappings = {"properties": {**corpus.MAPPINGS["properties"], "all": {"type": "text"}}}
    mappings["properties"] |= {name: {"type": "text", "copy_to": "all"} for name in ("title", "body")}
    with corpus.indexed(cluster, DOCUMENTS, mappings) as index:
        assert len(groups(sidecar.json(f"/{index}/_search", {"query": {"match": {"all": "jaguar"}}}))) >= 3


@pytest.mark.needs("search-pipeline-common")
def test_a_default_pipeline_gets_the_source_that_it_needs(sidecar, cluster, web):
    renaming = {"response_processors": [{"rename_field": {"field": "colour", "target_field": "color"}}]}
    cluster.json(f"/_search/pipeline/{web}", renaming, method="PUT")
    with corpus.indexed(cluster, DOCUMENTS, **{"search.default_pipeline": web}) as index:
        assert window_of(sidecar.json(f"/{index}/_search", {"query": JAGUAR})) == MATCHES
    cluster.json(f"/_search/pipeline/{web}", method="DELETE")


def test_every_value_that_matches_is_read(sidecar, cluster):
    documents = {key: {"body": ["The jaguar", "Its jaguar", one["body"]]} for key, one in DOCUMENTS.items()}
    with corpus.indexed(cluster, documents) as index:
        assert len(groups(sidecar.json(f"/{index}/_search?q=jaguar"))) >= 3


def test_nested_text_is_read(sidecar, cluster):
    documents = {
        key: {"notes": [{"text": one["title"]}, {"text": f"jaguar: {one['body']}"}]} for key, one in DOCUMENTS.items()
    }
    mappings = {"properties": {"notes": {"type": "nested", "properties": {"text": {"type": "text"}}}}}
    query = {"nested": {"path": "notes", "query": {"match": {"notes.text": "jaguar"}}, "inner_hits": {}}}
    with corpus.indexed(cluster, documents, mappings) as index:
        assert len(groups(sidecar.json(f"/{index}/_search", {"query": query}))) >= 3


@pytest.mark.parametrize(
    "extra",
    [
        {"from": 20, "size": 5},
        {"sort": [{"price": "desc"}], "search_after": [50]},
        {"post_filter": {"match_all": {}}},
        {"highlight": {"fields": {"subject": {}}, "pre_tags": ["<b>"], "post_tags": ["</b>"]}},
        {"_source": False, "explain": True},
        {"rescore": {"window_size": 5, "query": {"rescore_query": {"term": {"colour": "red"}}}}},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_paging_sorting_and_the_like_change_no_topic(sidecar, cluster, web, topics, extra):
    ours, theirs = (server.json(f"/{web}/_search", {"query": JAGUAR, **extra}) for server in (sidecar, cluster))
    assert groups(ours) == topics
    assert without(ours, "took", "topics") == without(theirs, "took")


@pytest.mark.needs("opensearch")
def test_the_window_keeps_what_decides_the_result_set(sidecar, cluster, web):
    median = cluster.json(f"/{web}/_search", {"query": JAGUAR, "from": 30})["hits"]["hits"][0]["_score"]
    derived = {"cheap": {"type": "boolean", "script": "emit(doc['price'].value < 50)"}}
    for params, body in [
        ("", {"query": JAGUAR, "min_score": median}),
        ("", {"query": JAGUAR, "collapse": {"field": "subject", "inner_hits": {"name": "more"}}}),
        ("", {"query": {"bool": {"must": JAGUAR, "filter": {"term": {"cheap": True}}}}, "derived": derived}),
        ("?routing=a", {"query": JAGUAR}),
        (
            "",
            {
                "query": JAGUAR,
                "search_pipeline": {"request_processors": [{"filter_query": {"query": {"term": {"colour": "red"}}}}]},
            },
        ),
    ]:
        reply = sidecar.json(f"/{web}/_search{params}", {**body, "size": 100})
        assert set() < window_of(reply) == set(ids(reply)) < MATCHES


def test_a_point_in_time_has_the_same_topics(sidecar, web, topics):
    pit = point_in_time(sidecar, web)
    assert groups(sidecar.json("/_search", {"query": JAGUAR, "pit": pit, "sort": "price"})) == topics


def test_only_a_search_without_scoring_text_takes_its_sort(sidecar, web):
    for query in ({"match_all": {}}, {"bool": {"filter": JAGUAR}}):
        reply = sidecar.json(
            f"/{web}/_search?topics=true&topics.window=10", {"query": query, "sort": {"price": "desc"}}
        )
        assert window_of(reply) == set(ids(reply))


@pytest.mark.parametrize(
    ("params", "body"),
    [
        ("scroll=10s", {"query": JAGUAR}),
        ("size=0", {"query": JAGUAR}),
        ("", {"query": JAGUAR, "size": 0}),
        ("", {"query": {"term": {"colour": "red"}}}),
        ("", {"query": {"bool": {"must_not": {"match": {"title": "kettle"}}}}}),
        ("q=*:*", {}),
        ("filter_path=hits.total", {"query": JAGUAR}),
    ],
)
def test_some_searches_get_topics_only_if_they_ask(gated, gate, web, params, body):
    assert "topics" not in gated.json(f"/{web}/_search?{params}", body)
    assert len(gate.seen) == 1
    assert window_of(gated.json(f"/{web}/_search?{params}&topics=true", body))


@pytest.mark.filterwarnings("ignore:index name")
def test_dot_indices_get_topics_only_if_they_ask(sidecar, cluster):
    with corpus.indexed(cluster, DOCUMENTS, prefix=".hidden") as index:
        pit = point_in_time(sidecar, index)
        assert "topics" not in sidecar.json(f"/{index}/_search?q=jaguar")
        assert "topics" not in sidecar.json("/_search?q=jaguar", {"pit": pit})
        assert window_of(sidecar.json(f"/{index}/_search?q=jaguar&topics")) == MATCHES


def test_an_error_and_a_reply_in_yaml_are_left_alone(sidecar, cluster, web):
    assert sidecar.get("/absent/_search?q=jaguar").data == cluster.get("/absent/_search?q=jaguar").data
    assert b"topics" not in sidecar.get(f"/{web}/_search?q=jaguar&format=yaml").data


def test_filter_path_can_pick_from_the_topics(sidecar, web, topics):
    reply = sidecar.json(f"/{web}/_search?q=jaguar&filter_path=hits.total.value,topics.buckets.key")
    assert reply == {"hits": {"total": {"value": 75}}, "topics": {"buckets": [{"key": key} for key in topics]}}


def test_a_body_in_the_url_is_read(sidecar, web, topics):
    key = next(iter(topics))
    source = quote(json.dumps({"query": JAGUAR, "size": 100, "post_filter": {"term": {"_topics": key}}}))
    reply = sidecar.json(f"/{web}/_search?source={source}&source_content_type=application/json", method="GET")
    assert set(ids(reply)) == topics[key]


@pytest.mark.parametrize("field", ["_topics", "_topics.all"])
def test_a_misspelt_field_is_named_as_the_likely_cause_of_no_text(sidecar, web, field):
    body = {"query": JAGUAR, "aggs": {"t": {"terms": {"field": field}}}}
    assert sidecar.json(f"/{web}/_search?topics.fields=bdy", body)["aggregations"]["t"]["meta"]["topics"] == {
        "status": "skipped",
        "reason": "the hits have no text to read: check the names in `topics.fields` or the setting `fields`",
    }


def test_parameters_override_settings_and_are_removed(gated, gate, web):
    ours = "topics.window=30&topics.fields=body&topics.query=jaguar+engine&topics.budget=99"
    reply = gated.json(f"/{web}/_search?size=%31&{ours}&q=jaguar")
    assert len(window_of(reply)) == 30
    assert "engine" not in {key.lower() for key in groups(reply)}
    assert gate.fields_read() == ["body"]
    assert [record.path for record in gate.callers()] == [f"/{web}/_search?size=%31&q=jaguar"]
    assert "topics" not in gated.json(f"/{web}/_search?q=jaguar&topics=false")
    gated.json(f"/{web}/_search?q=jaguar&topics.window=99999")
    assert gate.windows()[-1]["size"] == 2000


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_request_chooses_its_algorithm(sidecar, web, algorithm):
    reply = sidecar.json(f"/{web}/_search?q=jaguar&topics.algorithm={algorithm}")
    assert reply["topics"]["algorithm"] == algorithm
    assert len(groups(reply)) >= 2


@pytest.mark.parametrize(
    "bad",
    ["topics=maybe", "topics.window=0", "topics.window=x", "topics.budget=nan", "topics.algorithm=x", "topics.size=1"],
)
def test_a_malformed_parameter_is_named(sidecar, web, bad):
    status, reason = error_of(sidecar.get(f"/{web}/_search?q=jaguar&{bad}"))
    assert status == 400
    assert reason.startswith(f"{bad.partition('=')[0]}: ")


def test_msearch_answers_each_item_in_its_own_way(sidecar, cluster, web, topics):
    items = [({}, {"query": JAGUAR}), ({"index": "absent"}, {"query": JAGUAR}), ({"index": [web]}, {"size": 1})]
    body = lines(*(line for item in items for line in item))
    ours, theirs = (
        server.post(f"/{web}/_msearch", body=body, headers=NDJSON).json()["responses"] for server in (sidecar, cluster)
    )
    assert groups(ours[0]) == topics
    assert [without(one, "took", "topics") for one in ours] == [without(one, "took") for one in theirs]
    assert ["topics" in one for one in ours] == [True, False, False]


def test_the_window_query_carries_the_callers_headers(gated, gate, web):
    vendor = "application/vnd.elasticsearch+json; compatible-with=8"
    headers = {
        "Content-Type": vendor,
        "Accept": vendor,
        "X-Opaque-Id": "7",
        "security_tenant": "a",
        "Authorization": "b",
    }

    def as_plain_json(seen):
        seen.headers = {"Content-Type": "application/json"}
        status, body, _ = seen.ask_the_cluster()
        return seen.answer(status, body, [("Content-Type", vendor), ("X-Elastic-Product", "Elasticsearch")])

    gate.fault = as_plain_json
    reply = gated.post(f"/{web}/_search", body=lines({"query": JAGUAR}), headers=headers)
    assert groups(reply.json())
    assert reply.headers["X-Elastic-Product"] == "Elasticsearch"
    assert len(gate.seen) >= 3
    assert all({name: record.headers[name] for name in headers} == headers for record in gate.seen)


def test_odd_and_huge_fields_do_not_fail_the_window(sidecar, cluster):
    odd = [
        {"body": "jaguar " + "long text. " * 450_000},
        {"title": "jaguar", "body": None},
        {"title": ["jaguar", 5], "body": ""},
    ]
    with corpus.indexed(cluster, {**DOCUMENTS, **{f"odd{n}": one for n, one in enumerate(odd)}}) as index:
        reply = sidecar.json(f"/{index}/_search", {"query": JAGUAR, "_source": False})
    assert window_of(reply) == MATCHES | {"odd0", "odd1", "odd2"}


def test_hits_with_no_text_are_skipped_with_a_reason(sidecar, cluster):
    with corpus.indexed(cluster, {str(n): {"colour": "red"} for n in range(9)}) as index:
        found = sidecar.json(f"/{index}/_search?q=colour:red")["topics"]
    assert (found["status"], found["buckets"]) == ("skipped", [])
    assert found["reason"] == "the hits have no text to read"


@pytest.mark.needs("reindex")
def test_the_cache_follows_the_content(gated, cluster):
    with corpus.indexed(cluster, corpus.documents(9, 9, 9)) as index:
        first = gated.json(f"/{index}/_search?q=jaguar")
        hits = gated.metric("antfacets_cache_total", result="hit")
        assert groups(gated.json(f"/{index}/_search?q=jaguar&from=10")) == groups(first)
        assert gated.metric("antfacets_cache_total", result="hit") == hits + 1
        cluster.json(f"/{index}/_delete_by_query?q=subject:cars&refresh")
        assert len(window_of(gated.json(f"/{index}/_search?q=jaguar"))) == 21
        assert gated.metric("antfacets_cache_total", result="hit") == hits + 1


def test_a_file_sets_the_mode_the_indices_and_their_own_settings(cluster, web, topics, tmp_path):
    key = next(iter(topics))
    config = tmp_path / "antfacets.toml"
    with corpus.indexed(cluster, DOCUMENTS, prefix="small") as small, corpus.indexed(cluster, DOCUMENTS) as outside:
        config.write_text(
            f'mode = "opt-in"\n[indices."small-*"]\nwindow = 20\n[indices.{web}]\nblocked_labels = [{json.dumps(key)}]'
        )
        with serving(cluster.url, "--config", config) as sidecar:
            assert "topics" not in sidecar.json(f"/{web}/_search?q=jaguar")
            assert sidecar.json(f"/{web}/_search?q=jaguar", {"aggs": FACET})["aggregations"]["t"]["buckets"]
            assert key not in groups(sidecar.json(f"/{web}/_search?q=jaguar&topics=true"))
            pit = point_in_time(sidecar, small)
            assert len(window_of(sidecar.json(f"/{small}/_search?q=jaguar&topics=true"))) == 20
            assert len(window_of(sidecar.json("/_search?q=jaguar&topics=true", {"pit": pit}))) == 20

            reply = sidecar.json(f"/{outside}/_search?q=jaguar&topics=true", {"aggs": FACET})
            assert (reply["topics"]["status"], reply["aggregations"]["t"]["buckets"]) == ("skipped", [])
            assert error_of(sidecar.post(f"/{outside}/_search", selecting(key)))[0] == 400
