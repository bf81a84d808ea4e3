"""Search templates get the `topics` key and both fields."""

import json
import time
import uuid
from urllib.parse import quote

import pytest

from tests.support.all_matches import ALL, key, narrowed, phrase, total
from tests.support.searches import FACET, NDJSON, counts, error_of, groups, ids, lines, topic, without
from tests.support.sidecar import serving

QUERY = {"multi_match": {"query": "{{words}}", "fields": ["title", "body"]}}
PLAIN = {"query": QUERY}
WORDS = {"words": "jaguar"}


def clicking(field):
    aggs = {"t": {"terms": {"field": field, "size": 50}}}
    return {"query": QUERY, "size": 100, "aggs": aggs, "post_filter": {"term": {field: "{{key}}"}}}


def all_but(field):
    return {"query": {"bool": {"must": QUERY, "must_not": {"term": {field: "jungle"}}}}}


def failing(*paths):
    return lambda seen: any(path in seen.path for path in paths) and seen.answer(429, {})


def rendering_takes(seconds):
    return lambda seen: "_render" in seen.path and time.sleep(seconds)


@pytest.fixture(scope="module")
def hurried_sidecar(gate_and_sidecar):
    with serving(gate_and_sidecar[0].url, "--workers", 1, "--budget", 0.3) as started:
        yield started


@pytest.fixture
def hurried(hurried_sidecar, gate):
    return hurried_sidecar


@pytest.fixture(params=["inline", "string", "stored"])
def template(request, cluster):
    """Makes the body of a request for a template with this source."""
    stored = []

    def make(source, **params):
        if request.param != "stored":
            return {"source": source if request.param == "inline" else json.dumps(source), "params": WORDS | params}
        stored.append(f"test-{uuid.uuid4().hex[:8]}")
        cluster.json(f"/_scripts/{stored[-1]}", {"script": {"lang": "mustache", "source": source}})
        return {"id": stored[-1], "params": WORDS | params}

    yield make
    for name in stored:
        cluster.json(f"/_scripts/{name}", method="DELETE")


def test_the_key_is_added_to_the_callers_own_request(gated, gate, cluster, web, topics, template):
    path, body = f"/{web}/_search/template?size=0&q=kettle", template(PLAIN)  # the cluster ignores both parameters
    reply = gated.json(f"{path}&topics.budget=9", body)
    assert groups(reply) == topics
    assert without(reply, "took", "topics") == without(cluster.json(path, body), "took")
    assert [json.loads(record.body) for record in gate.seen if record.path == path] == [body]
    source = f"source={quote(json.dumps(body))}&source_content_type=application/json"
    assert groups(gated.json(f"{path}&{source}", method="GET")) == topics


def test_some_get_no_key(sidecar, web, template):
    assert "topics" not in sidecar.json(f"/{web}/_search/template?topics=false", template(PLAIN))
    assert "topics" not in sidecar.json(f"/{web}/_search/template", template({"query": {"match_all": {}}}))


@pytest.mark.parametrize("field", ["_topics", "_topics.all"])
def test_count_equals_click(sidecar, web, template, field):
    path = f"/{web}/_search/template?size=1"
    offered = counts(sidecar.json(path, template(clicking(field), key="nothing"))["aggregations"]["t"])
    label, count = next(iter(offered.items()))
    clicked = sidecar.json(path, {**template(clicking(field), key=label), "explain": True})
    assert len(ids(clicked)) == count
    assert "_explanation" in clicked["hits"]["hits"][0]


@pytest.mark.parametrize("with_a_facet", [False, True])
def test_msearch_answers_each_item(sidecar, web, topics, template, with_a_facet):
    first = template({**PLAIN, "aggs": FACET} if with_a_facet else PLAIN)
    body = lines({}, first, {}, {"id": "absent"}, {"index": web}, template({"size": 1}))
    found, absent, plain = sidecar.post(f"/{web}/_msearch/template", body=body, headers=NDJSON).json()["responses"]
    assert groups(found) == topics
    assert absent["error"]["type"] == "resource_not_found_exception"
    assert (len(ids(plain)), "topics" in plain) == (1, False)
    if with_a_facet:
        assert counts(found["aggregations"]["t"]) == {key: len(hits) for key, hits in topics.items()}


def test_an_invalid_query_fails_only_its_own_item(sidecar, cluster, web):
    def items(server, clause):
        sources = [{"query": {"mach": {}}}, {"query": narrowed(clause)}, {"query": narrowed(clause), "sise": 1}]
        body = lines(*(line for source in sources for line in ({}, {"source": source})))
        replies = server.post(f"/{web}/_msearch/template", body=body, headers=NDJSON).json()["responses"]
        return [(one["error"]["type"], one["error"]["reason"]) if "error" in one else ids(one) for one in replies]

    assert items(sidecar, key("engine")) == items(cluster, phrase("engine"))


def test_a_bad_template_gets_the_clusters_own_answer(sidecar, cluster, web):
    for body in ({"id": "absent"}, {"source": "{{#a}}"}, {"source": "[]"}, {"what": 1}):
        ours, theirs = (server.post(f"/{web}/_search/template", body) for server in (sidecar, cluster))
        assert (ours.status, ours.data) == (theirs.status, theirs.data)


@pytest.mark.parametrize(
    ("padding", "status"), [("x" * 11_000_000, 413), (json.loads("[" * 120 + "]" * 120), 400)], ids=["large", "deep"]
)
def test_a_template_past_the_limits_is_refused_if_it_names_the_field(sidecar, web, padding, status):
    body = {"source": {"query": {"bool": {"must_not": topic("Cars")}}}, "params": {"padding": padding}}
    got, reason = error_of(sidecar.post(f"/{web}/_search/template", body))
    assert (got, "[_topics]" in reason) == (status, True)


@pytest.mark.parametrize("field", ["_topics", ALL])
def test_a_selection_is_not_dropped_when_rendering_fails(gated, gate, web, template, field):
    gate.fault = failing("_render")
    for body in (template(all_but(field)), template(all_but("{{field}}"), field=field)):
        assert error_of(gated.post(f"/{web}/_search/template", body))[0] == 503
    assert not [record for record in gate.seen if "/_search" in record.path]


@pytest.mark.parametrize("source", [PLAIN, {**PLAIN, "aggs": FACET}, all_but("related_topics")])
def test_a_template_that_selects_nothing_is_forwarded_when_rendering_fails(gated, gate, web, template, source):
    gate.fault = failing("_render")
    assert gated.json(f"/{web}/_search/template", template(source))["hits"]["total"]["value"] == 75


def test_a_stored_template_that_can_be_neither_rendered_nor_read_is_refused(gated, gate, web):
    gate.fault = failing("_render")
    assert gated.post(f"/{web}/_search/template", {"id": "absent"}).status == 404
    gate.fault = failing("_render", "_scripts")
    assert error_of(gated.post(f"/{web}/_search/template", {"id": "absent"}))[0] == 503


def test_only_the_item_that_could_not_be_rendered_is_refused(gated, gate, web, template):
    gate.fault = lambda seen: b"unlucky" in seen.body and seen.answer(429, {})
    body = lines({}, template(all_but(ALL), words="unlucky"), {}, template(PLAIN))
    refused, found = gated.post(f"/{web}/_msearch/template", body=body, headers=NDJSON).json()["responses"]
    assert (refused["status"], len(ids(found))) == (503, 10)


def test_a_late_render_is_awaited_only_for_a_selection_on_all_matches(hurried, gate, cluster, web, template):
    gate.fault = rendering_takes(0.5)
    path = f"/{web}/_search/template"
    left = 75 - total(cluster, web, narrowed(phrase("jungle")))
    assert hurried.json(path, template(all_but(ALL)))["hits"]["total"]["value"] == left < 75
    gate.fault = lambda seen: "_render" in seen.path and seen.hang()
    assert hurried.json(path, template(PLAIN))["hits"]["total"]["value"] == 75
    assert error_of(hurried.post(path, template(all_but("_topics"))))[0] == 503


def test_hundreds_of_items_that_select_are_answered_though_the_budget_is_spent(hurried, gate, cluster, web):
    gate.fault = rendering_takes(0.02)
    source = json.dumps({"size": 0, "query": {"bool": {"filter": {"term": {"{{field}}": "{{key}}"}}}}})
    selections = [(ALL, "jungle")] * 200 + [("subject", "cats"), ("_topics", "Cars")]
    items = [{"source": source, "params": {"field": f, "key": k, "n": n}} for n, (f, k) in enumerate(selections)]
    body = lines(*(line for item in items for line in ({}, item)))
    *clicks, plain, top = hurried.post(f"/{web}/_msearch/template", body=body, headers=NDJSON).json()["responses"]
    assert [one["hits"]["total"]["value"] for one in clicks] == [total(cluster, web, phrase("jungle"))] * 200
    assert (plain["hits"]["total"]["value"], top["status"]) == (24, 504)


def only(colour):
    return {"request_processors": [{"filter_query": {"query": {"term": {"colour": colour}}}}]}


@pytest.fixture(scope="module")
def pipelines(cluster):
    for colour in ("red", "blue"):
        cluster.json(f"/_search/pipeline/only-{colour}", only(colour), method="PUT")
    yield
    cluster.json("/_search/pipeline/only-*", method="DELETE")


@pytest.mark.parametrize(
    ("params", "inside"),
    [
        ("", {}),
        ("track_total_hits=2", {}),
        ("track_total_hits=false", {}),
        ("track_total_hits=2", {"track_total_hits": True}),
        ("track_total_hits=true", {"track_total_hits": False}),
        ("track_total_hits=true", {"track_total_hits": 2}),
        ("rest_total_hits_as_int=true", {}),
        ("", {"search_pipeline": "only-red"}),
        ("", {"search_pipeline": only("red")}),
        ("search_pipeline=only-blue", {"search_pipeline": "only-red"}),
        ("verbose_pipeline=true", {}),
        ("", {"explain": True, "profile": True}),
        ("filter_path=hits.total", {}),
        ("filter_path=status&pretty", {}),
    ],
)
def test_a_template_that_selects_is_answered_as_the_cluster_answers_any_template(
    sidecar, cluster, web, pipelines, params, inside
):
    def answer(server, selection):
        source = {"query": narrowed(selection), "sort": "price", **inside}
        reply = server.post(f"/{web}/_search/template?{params}", {"source": source})
        return reply.status, without(reply.json(), "took")

    ours, theirs = answer(sidecar, key("jungle")), answer(cluster, phrase("jungle"))
    assert ours == theirs


def test_the_older_names_of_source_are_rendered_too(sidecar, cluster, web):
    for name in ("inline", "template"):
        reply = sidecar.json(f"/{web}/_search/template", {name: {"query": key("jungle")}})
        assert reply["hits"]["total"]["value"] == total(cluster, web, phrase("jungle"))
