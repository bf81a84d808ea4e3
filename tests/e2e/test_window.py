"""What a window asks of the cluster: how much, how often, and nothing that a search should do only once."""

import contextlib
import itertools
import json
import uuid
from urllib.parse import parse_qs, urlsplit

import pytest

from sidecar.outcome import TopicsError
from tests.support import corpus, kettles
from tests.support.all_matches import key, phrase, total
from tests.support.kettles import SENTENCES, Worker, snippets
from tests.support.searches import FACET, JAGUAR, NDJSON, counts, error_of, groups, ids, lines, members, selecting
from tests.support.sidecar import serving

KETTLE = {"query": {"match": {"body": "kettle"}}}
RUN = "x" * 300_000


def window_of(reply):
    return {hit for bucket in (*reply["topics"]["buckets"], reply["topics"]["other"]) for hit in members(bucket)}


def weigh(gate):
    """The sizes of the replies that the cluster sends from now on."""
    sizes = []

    def relay(seen):
        status, body, headers = seen.ask_the_cluster()
        sizes.append(len(body))
        return seen.answer(status, body, headers)

    gate.fault = relay
    return sizes


@contextlib.contextmanager
def pipeline(cluster, **processors):
    name = f"test-{uuid.uuid4().hex[:8]}"
    cluster.json(f"/_search/pipeline/{name}", processors, method="PUT")
    yield name
    cluster.json(f"/_search/pipeline/{name}", method="DELETE")


def test_short_documents_cost_one_search_with_no_highlights(gate, web):
    worker = Worker(gate)
    first = worker.fetch(web, {"query": JAGUAR})
    gate.clear()
    assert worker.fetch(web, {"query": JAGUAR}) == first
    [only] = gate.seen
    assert b"highlight" not in only.body


def test_every_worker_reads_a_window_alike_whatever_it_has_read_before(cluster):
    long = {f"long{key}": {"body": f"Teapot. {one['body'] * 300}"} for key, one in kettles.documents().items()}
    with corpus.indexed(cluster, {**kettles.documents(), **long}) as index:
        only_short = {"query": {"bool": {"must": KETTLE["query"], "must_not": {"match": {"body": "teapot"}}}}}
        only_long = {"query": {"match": {"body": "teapot"}}}
        for search, way in ((only_short, "source"), (only_long, "highlighter")):
            expected = Worker(cluster).fetch(index, search)
            assert expected.way == way
            for before in (only_short, only_long):
                worker = Worker(cluster)
                worker.fetch(index, before)
                assert worker.fetch(index, search) == expected
        assert Worker(cluster, snippets="source").fetch(index, only_long).way == "source"
        assert Worker(cluster, snippets="highlighter").fetch(index, only_short).way == "highlighter"


@pytest.mark.parametrize(
    "huge", [{"body": f"kettle {RUN}"}, {"body": "kettle", "title": "A long title " * 25_000}], ids=["run", "title"]
)
def test_a_window_is_small_whatever_the_documents_hold(cluster, gate, huge):
    documents = {**kettles.documents(), **{f"huge{number}": huge for number in range(60)}}
    query = {"query": {"query_string": {"query": "kettle", "fields": ["title", "body"]}}, "sort": "_doc"}
    with corpus.indexed(cluster, documents) as index:
        sizes, worker = weigh(gate), Worker(gate)
        fetched = [worker.fetch(index, query) for _ in range(2)]
        assert len(fetched[0].ids) == 78
        assert fetched[0] == fetched[1]
        assert max(sizes) < 17 * len(RUN)  # of the 60 that there are
        assert all(len("".join((*text.title, *text.snippet))) <= 1000 for text in fetched[0].texts)
        assert len(Worker(cluster, snippets="highlighter").fetch(index, query).ids) == 78


def test_source_that_is_forced_has_a_limit_too(gate, web):
    gate.fault = lambda seen: b'"fields":["title"' in seen.body and seen.answer(200, b" " * 40_000_000)
    with pytest.raises(TopicsError, match="over the limit of 32 MB"):
        Worker(gate, snippets="source").fetch(web, {"query": {"query_string": {"query": "jaguar"}}})


@pytest.mark.parametrize("way", ["auto", "highlighter"])
def test_an_indexs_low_limits_shrink_the_window(cluster, web, way):
    documents = {**kettles.documents(), "long": {"body": "The kettle. " + "More words. " * 200}}
    limits = {"highlight.max_analyzed_offset": 1000, "max_result_window": 50}
    with corpus.indexed(cluster, documents, **limits) as index:
        fetched = Worker(cluster, snippets=way).fetch(index, KETTLE)
        assert (len(fetched.ids), fetched.gap) == (19, None)
        assert SENTENCES.items() <= snippets(fetched).items()
        both = Worker(cluster, snippets=way).fetch(f"{index},{web}", {"query": {"match": {"body": "kettle jaguar"}}})
        assert (len(both.ids), both.gap) == (50, None)


@pytest.mark.parametrize("way", ["auto", "highlighter"])
def test_an_indexs_limit_on_inner_hits_shrinks_them(cluster, way):
    documents = kettles.documents(lambda opening, sentence: {"notes": {"text": opening + sentence, "stars": 5}})
    both = [{"match": {"notes.text": "kettle"}}, {"term": {"notes.stars": 5}}]
    query = {"nested": {"path": "notes", "query": {"bool": {"must": both}}}}
    mappings = {"properties": {"notes": {"type": "nested"}}}
    with corpus.indexed(cluster, documents, mappings, max_inner_result_window=1) as index:
        assert snippets(Worker(cluster, snippets=way).fetch(index, {"query": query})) == SENTENCES


def test_collapse_keeps_the_sort_that_picks_each_groups_hit(sidecar, web):
    search = {"query": JAGUAR, "collapse": {"field": "subject"}, "sort": {"price": "desc"}}
    reply = sidecar.json(f"/{web}/_search", search)
    assert window_of(reply) == set(ids(reply))
    assert set(ids(reply)) != set(ids(sidecar.json(f"/{web}/_search", {**search, "sort": "_score"})))


def test_a_pipeline_that_truncates_the_hits_is_the_reason(sidecar, cluster, web):
    with pipeline(cluster, response_processors=[{"truncate_hits": {"target_size": 10}}]) as name:
        found = sidecar.json(f"/{web}/_search?search_pipeline={name}", {"query": JAGUAR})["topics"]
        assert sidecar.json(f"/{web}/_search?search_pipeline={name}&q=zebra")["topics"]["status"] == "complete"
    assert (found["status"], found["window"]) == ("capped", 10)
    assert "truncate_hits" in found["reason"]


@pytest.mark.parametrize("is_default", [True, False])
def test_a_collapse_processor_gets_the_source_that_it_reads(sidecar, cluster, is_default):
    documents = {name: {**one, "pair": int(name) // 2} for name, one in corpus.documents().items()}
    with (
        pipeline(cluster, response_processors=[{"collapse": {"field": "pair"}}]) as name,
        corpus.indexed(cluster, documents, **{"search.default_pipeline": name if is_default else "_none"}) as index,
    ):
        path = f"/{index}/_search?size=100" + f"&search_pipeline={name}" * (not is_default)
        expected = set(ids(cluster.json(path, {"query": JAGUAR})))
        reply = sidecar.json(path, {"query": JAGUAR, "_source": ["title"], "aggs": FACET})
    assert (reply["topics"]["status"], window_of(reply)) == ("complete", expected)
    assert len(counts(reply["aggregations"]["t"])) >= 3


def test_a_point_in_time_on_a_data_stream_is_within_the_streams_pattern(cluster):
    cluster.json("/_index_template/logs", {"index_patterns": ["logs-*"], "data_stream": {}}, method="PUT")
    records = [({"create": {}}, {**one, "@timestamp": "2026-01-01"}) for one in corpus.documents().values()]
    try:
        cluster.post("/logs-web/_bulk?refresh", body=lines(*itertools.chain(*records)), headers=NDJSON)
        pit = {"id": cluster.json("/logs-web/_search/point_in_time?keep_alive=1m")["pit_id"]}
        with serving(cluster.url, "--workers", 1, "--budget", 30, "--indices", "logs-*") as sidecar:
            assert len(groups(sidecar.json("/_search", {"query": JAGUAR, "pit": pit}))) >= 3
            clicked = sidecar.json("/_search", {"query": key("jungle"), "pit": pit})
        assert clicked["hits"]["total"]["value"] == total(cluster, "logs-web", phrase("jungle"))
    finally:
        cluster.json("/_data_stream/logs-web", method="DELETE")
        cluster.json("/_index_template/logs", method="DELETE")


def test_a_remote_cluster_that_was_skipped_is_the_reason(gated, gate, web):
    def skip_one(seen):
        status, body, _ = seen.ask_the_cluster()
        return seen.answer(status, {**json.loads(body), "_clusters": {"total": 2, "successful": 1, "skipped": 1}})

    gate.fault = lambda seen: seen.is_window and skip_one(seen)
    found = gated.json(f"/{web}/_search", {"query": JAGUAR})["topics"]
    assert found["status"] == "capped"
    assert "1 of 2 clusters" in found["reason"]


def test_every_search_for_a_window_goes_through_the_pipeline(cluster, gate):
    only_red = [{"filter_query": {"query": {"term": {"colour": "red"}}}}]
    red = {key for key, one in corpus.documents().items() if one["colour"] == "red" and one["subject"] != "kettle"}
    with (
        pipeline(cluster, request_processors=only_red) as name,
        corpus.indexed(cluster, corpus.documents(), **{"search.default_pipeline": name}) as index,
    ):
        for params in ({}, {"search_pipeline": name}):
            gate.clear()
            assert set(snippets(Worker(gate).fetch(index, {"query": JAGUAR}, **params))) == red
            sent = [parse_qs(urlsplit(one.path).query).get("search_pipeline") for one in gate.seen if one.is_window]
            assert sent == [[name] if params else None] * 3


def test_a_default_pipeline_that_reads_the_query_gets_it(gate, web):
    expected = Worker(gate).fetch(web, {"query": JAGUAR})
    gate.fault = lambda seen: seen.is_window and b"multi_match" not in seen.body and seen.answer(400, {})
    assert Worker(gate).fetch(web, {"query": JAGUAR}) == expected


def test_a_cluster_too_old_for_fields_is_read_with_the_highlighter(gate, web):
    refusal = {"error": {"type": "parsing_exception", "reason": "Unknown key for a START_ARRAY in [fields]."}}
    gate.fault = lambda seen: seen.body and "fields" in json.loads(seen.body) and seen.answer(400, refusal)
    fetched = Worker(gate).fetch(web, {"query": JAGUAR})
    assert fetched.way == "highlighter"
    assert all("jaguar" in text for text in snippets(fetched).values())


def without_ext(seen):
    if seen.body:
        seen.body = json.dumps({key: value for key, value in json.loads(seen.body).items() if key != "ext"}).encode()


def test_a_search_is_logged_once(gated, gate, web, topics):
    gate.fault = without_ext
    ext = {"ubi": {"query_id": "7"}, "rerank": {"query_context": {"query_text": "jaguar"}}}
    assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR, "ext": ext})) == topics
    gated.json(f"/{web}/_search", {"query": JAGUAR, "ext": ext, "aggs": {"t": {"terms": {"field": "_topics.all"}}}})
    assert sum(b'"ubi"' in record.body for record in gate.seen) == 2
    assert all(window["ext"] == {"rerank": ext["rerank"]} for window in gate.windows())


@pytest.mark.parametrize(
    "body",
    [
        {"query": JAGUAR, "ext": {"generative_qa_parameters": {"llm_question": "What is a jaguar?"}}},
        {"query": {"agentic": {"query_text": "Which jaguars are cats?"}}},
        {"query": JAGUAR, "search_pipeline": {"response_processors": [{"retrieval_augmented_generation": {}}]}},
    ],
    ids=["ext", "agentic", "processor"],
)
def test_a_generative_model_is_called_once(gated, gate, web, body):
    gate.fault = lambda seen: seen.body and seen.answer(200, {"hits": {"hits": []}})
    found = gated.json(f"/{web}/_search?topics=true", body)["topics"]
    assert found["status"] == "skipped"
    assert "generative model" in found["reason"]
    gated.json(f"/{web}/_search", {**body, "aggs": {"t": {"terms": {"field": "_topics.all"}}}})
    assert error_of(gated.post(f"/{web}/_search", {**body, "post_filter": {"term": {"_topics": "Cars"}}}))[0] == 503
    assert len([record for record in gate.seen if record.body]) == 2


def test_each_search_has_its_own_preference_on_every_page_and_click(gated, gate, web, topics):
    def preferences(send):
        gate.clear()
        send()
        return {parse_qs(urlsplit(one.path).query).get("preference", [None])[0] for one in gate.seen if one.is_window}

    path = f"/{web}/_search"
    [jaguar] = preferences(lambda: gated.json(path, {"query": JAGUAR}))
    assert preferences(lambda: gated.json(path, {**selecting(next(iter(topics))), "from": 3})) == {jaguar}
    assert preferences(lambda: gated.json(path, KETTLE)).isdisjoint({jaguar, None})
    assert preferences(lambda: gated.json(f"{path}?preference=mine", KETTLE)) == {"mine"}
    assert preferences(lambda: Worker(gate, preference="_local").fetch(web, KETTLE)) == {"_local"}
    assert preferences(lambda: Worker(gate, preference="none").fetch(web, KETTLE)) == {None}


@pytest.mark.parametrize("forbidden", [False, True])
def test_tracing_headers_and_a_403_cost_no_second_lookup(gate, web, forbidden):
    gate.fault = lambda seen: forbidden and "_field_caps" in seen.path and seen.answer(403, {})
    worker = Worker(gate)
    for trace in "12":
        names = ("x-amzn-trace-id", "x-b3-traceid", "x-datadog-trace-id", "sentry-trace")
        worker.fetch(web, {"query": JAGUAR}, headers=[(name, trace) for name in names])
    assert sum("_field_caps" in record.path for record in gate.seen) == 1


@pytest.mark.parametrize(
    ("meta", "gets_it"),
    [
        ("es=8.17.0,go=1.23.4,t=8.6.0,hc=1.23.4,hl=1", False),
        ("es=9.0.1,a=1,net=8.0.11,so=8.0.11,t=0.8.0", False),
        ("es=8.17.0,go=1.23.4,t=8.6.0,hc=1.23.4", True),
        ("es=9.2.0,a=1,net=8.0.11,so=8.0.11", True),
        ("es=8.15.6,a=1,net=8.0.11,so=8.0.11", True),
        ("es=8.17.0,jv=21,t=8.17.0,hl=2,jp=1", True),
        ("es=8.17.0,py=3.12.1,t=8.17.0,ur=2.2.3", True),
    ],
)
def test_a_client_that_would_break_gets_the_key_only_if_it_asks(sidecar, web, meta, gets_it):
    headers = {"X-Elastic-Client-Meta": meta}
    assert ("topics" in sidecar.json(f"/{web}/_search?q=jaguar", headers=headers)) == gets_it
    assert groups(sidecar.json(f"/{web}/_search?q=jaguar&topics=true", headers=headers))


@pytest.mark.parametrize(
    "headers", [{"x-opensearch-product-origin": "opensearch-dashboards"}, {"x-elastic-product-origin": "kibana"}]
)
def test_a_search_from_dashboards_or_kibana_costs_no_window_unless_it_asks(gated, gate, web, headers):
    assert "topics" not in gated.json(f"/{web}/_search?q=jaguar", headers=headers)
    assert len(gate.seen) == 1
    assert groups(gated.json(f"/{web}/_search?q=jaguar&topics=true", headers=headers))
