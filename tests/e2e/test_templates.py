"""Search templates get the `topics` key and both fields."""

import json
import uuid
from urllib.parse import quote

import pytest

from tests.support.searches import FACET, NDJSON, counts, error_of, groups, ids, lines, topic, without

QUERY = {"multi_match": {"query": "{{words}}", "fields": ["title", "body"]}}
PLAIN = {"query": QUERY}
WORDS = {"words": "jaguar"}


def clicking(field):
    aggs = {"t": {"terms": {"field": field, "size": 50}}}
    return {"query": QUERY, "size": 100, "aggs": aggs, "post_filter": {"term": {field: "{{key}}"}}}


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
    key, count = next(iter(offered.items()))
    clicked = sidecar.json(path, {**template(clicking(field), key=key), "explain": True})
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


def test_a_caller_who_may_not_render_still_searches(gated, gate, web, template):
    gate.fault = lambda seen: "_render" in seen.path and seen.answer(403, {})
    path, headers = f"/{web}/_search/template", {"Authorization": uuid.uuid4().hex}
    assert "topics" not in gated.json(path, template(PLAIN), headers=headers)
    reply = gated.json(f"{path}?topics=true", template(PLAIN), headers=headers)
    assert (len(ids(reply)), reply["topics"]["status"]) == (10, "failed")
    assert "403" in reply["topics"]["reason"]
    assert sum("_render" in record.path for record in gate.seen) == 1


def test_a_selection_is_not_dropped_when_rendering_fails(gated, gate, web, template):
    body = template({"query": {"bool": {"must": QUERY, "must_not": topic("Cars")}}})
    gated.json(f"/{web}/_search/template", body)
    gate.fault = lambda seen: "_render" in seen.path and seen.answer(429, {})
    assert error_of(gated.post(f"/{web}/_search/template", body))[0] == (503 if "id" in body else 400)
