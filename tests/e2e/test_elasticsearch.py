"""What only Elasticsearch has: retrievers, a top-level `knn`, types in paths and `subobjects: false`."""

import json

import pytest

from tests.support import corpus, kettles
from tests.support.all_matches import KEYS, key
from tests.support.kettles import SENTENCES, Worker, snippets
from tests.support.searches import FACET, JAGUAR, counts, groups, ids, lines, topic, without
from tests.support.vectors import Dialect, near, with_vectors

needs_version_8 = pytest.mark.needs("elasticsearch-8")

DOCUMENTS = with_vectors(corpus.documents(cars=70, cats=60, mac=50))
CATS = {"field": "vector", "query_vector": near("cats")}
RED = {"term": {"colour": "red"}}


@pytest.fixture(scope="module")
def jaguars(cluster):
    with Dialect(is_elasticsearch=True).indexed(cluster, DOCUMENTS) as index:
        yield index


def standard(**options):
    return {"retriever": {"standard": options}}


def comparable(reply):
    return without(reply, "took") | {"topics": without(reply["topics"], "took")}


@needs_version_8
@pytest.mark.parametrize(
    ("retriever", "plain"),
    [
        (standard(query=JAGUAR), {"query": JAGUAR}),
        (standard(query=JAGUAR, filter=RED), {"query": {"bool": {"must": [JAGUAR], "filter": [RED]}}}),
        (standard(filter=[RED]), {"query": {"bool": {"must": [], "filter": [RED]}}}),
        (standard(query=JAGUAR, collapse={"field": "price"}), {"query": JAGUAR, "collapse": {"field": "price"}}),
        (
            standard(query=JAGUAR, sort=["price"], search_after=[9]),
            {"query": JAGUAR, "sort": ["price"], "search_after": [9]},
        ),
        (
            {"retriever": {"knn": {**CATS, "k": 40, "num_candidates": 90}}},
            {"knn": {**CATS, "k": 40, "num_candidates": 90}},
        ),
    ],
    ids=["query", "filter", "only a filter", "collapse", "sort", "knn"],
)
def test_a_retriever_is_another_spelling_of_a_plain_search(sidecar, cluster, jaguars, retriever, plain):
    aggs = {"aggs": {"top": FACET["t"], "all": KEYS["t"]}}
    ours, expected = (sidecar.json(f"/{jaguars}/_search?topics=true", body | aggs) for body in (retriever, plain))
    assert comparable(ours) == comparable(expected)
    assert all(map(counts, ours["aggregations"].values()))
    assert ours["hits"] == cluster.json(f"/{jaguars}/_search", retriever)["hits"]


@needs_version_8
def test_a_retriever_that_the_cluster_refuses_is_still_refused(sidecar, jaguars):
    reply = sidecar.post(f"/{jaguars}/_search", {**standard(query=JAGUAR), "sort": ["price"], "aggs": KEYS})
    assert (reply.status, b"cannot specify [retriever] and [sort]" in reply.data) == (400, True)


@needs_version_8
@pytest.mark.parametrize("place", ["filter", "post_filter"])
def test_a_topic_is_paged_through_inside_a_retriever(sidecar, jaguars, place):
    label, hits = next(iter(groups(sidecar.json(f"/{jaguars}/_search", {"query": JAGUAR})).items()))
    inside, beside = ({"filter": topic(label)}, {}) if place == "filter" else ({}, {"post_filter": topic(label)})
    found, after = [], {}
    while len(found) <= len(hits):
        body = standard(query=JAGUAR, sort=["price", "_doc"], **after, **inside) | beside | {"size": 5}
        page = sidecar.json(f"/{jaguars}/_search", body)
        if not ids(page):
            break
        found += ids(page)
        after = {"search_after": page["hits"]["hits"][-1]["sort"]}
    assert sorted(found) == sorted(hits)


@needs_version_8
@pytest.mark.parametrize("is_filtered", [False, True])
@pytest.mark.parametrize(
    "search",
    [standard(query={"term": {"subject": "cats"}}), {"knn": {**CATS, "k": 60, "num_candidates": 200}}],
    ids=["retriever", "knn"],
)
def test_significant_terms_are_those_of_the_plain_query(gated, jaguars, search, is_filtered):
    aggs = {"t": {"significant_terms": KEYS["t"]["terms"]}}
    if is_filtered:
        aggs = {"t": {"filter": {"terms": {"subject": ["cats", "kettle"]}}, "aggs": aggs}}
    result = gated.json(f"/{jaguars}/_search", {**search, "aggs": aggs})["aggregations"]["t"]
    result = result.get("t", result)
    assert (result["meta"]["topics"]["status"], result["doc_count"], len(counts(result)) >= 1) == ("complete", 60, True)
    cats = " ".join(f"{one['title']} {one['body']}" for one in DOCUMENTS.values() if one["subject"] == "cats").lower()
    assert all(text.lower() in cats for text in counts(result))


@needs_version_8
@pytest.mark.parametrize("size", [None, 25])
@pytest.mark.parametrize(
    "search",
    [
        {"query": {"bool": {"should": [{"match": {"body": "apple"}}, {"knn": CATS}]}}},
        {"query": {"bool": {"should": [{"match": {"body": "apple"}}, {"knn": {**CATS, "num_candidates": 15}}]}}},
        {"query": {"match": {"body": "apple"}}, "knn": CATS},
    ],
    ids=["query", "few candidates", "top-level"],
)
def test_knn_without_k_has_the_searchs_own_in_the_window(sidecar, jaguars, search, size):
    search = search | ({"size": size} if size else {})
    reply = sidecar.json(f"/{jaguars}/_search", search)
    assert reply["topics"]["window"] == reply["hits"]["total"]["value"] < 100
    for label, hits in groups(reply).items():
        clicked = sidecar.json(f"/{jaguars}/_search", {**search, "post_filter": topic(label)})
        assert clicked["hits"]["total"]["value"] == len(hits)


@needs_version_8
@pytest.mark.parametrize(("window_size", "status"), [(10, "capped"), (100, "complete")])
def test_a_rescorer_says_when_it_cuts_the_window(sidecar, jaguars, window_size, status):
    rescore = {"window_size": window_size, "query": {"rescore_query": {"match": {"body": "engine"}}}}
    body = {"retriever": {"rescorer": {**standard(query=JAGUAR), "rescore": rescore}}}
    topics = sidecar.json(f"/{jaguars}/_search", body)["topics"]
    assert (topics["status"], topics["window"]) == (status, window_size)
    assert status == "complete" or "`window_size`" in topics["reason"]


@pytest.mark.parametrize("most", [1, 20])
def test_terminate_after_has_all_the_hits_that_the_search_finds(sidecar, cluster, most):
    with corpus.indexed(cluster, corpus.documents()) as index:
        for params, body in ((f"terminate_after={most}", {}), ("", {"terminate_after": most})):
            reply = sidecar.json(f"/{index}/_search?{params}", {"query": {"match": {"body": "jaguar"}}, **body})
            assert (reply["topics"]["status"], reply["topics"]["window"]) == ("complete", most)


@pytest.mark.needs("elasticsearch")
@pytest.mark.parametrize("endpoint", ["_search", "_count"])
def test_a_selection_holds_on_a_path_with_a_type(sidecar, web, kind, endpoint):
    version_7 = "application/vnd.elasticsearch+json; compatible-with=7"
    headers = (
        {"Content-Type": version_7, "Accept": version_7}
        if kind.has("elasticsearch-8")
        else {"Content-Type": "application/json"}
    )
    body = lines({"query": {"bool": {"must": JAGUAR, "must_not": key("engine")}}})

    def found(path):
        reply = sidecar.post(path, body=body, headers=headers).json()
        return reply["count"] if endpoint == "_count" else reply["hits"]["total"]["value"]

    assert 0 < found(f"/{web}/_doc/{endpoint}") == found(f"/{web}/{endpoint}") < 75


@pytest.mark.needs("typeless-paths")
def test_elsewhere_that_path_stores_the_document_as_it_was_sent(sidecar, cluster):
    document = {"query": {"bool": {"must_not": key("engine")}}}
    with corpus.indexed(cluster, {}, {"enabled": False}) as index:
        for name in ("_search", "_count", "_count"):  # the last time, the document that the sidecar reads exists
            sidecar.json(f"/{index}/_doc/{name}", document)
            assert sidecar.get(f"/{index}/_doc/{name}").json()["_source"] == document


@needs_version_8
@pytest.mark.parametrize("named", [["*"], ["msg", "msg.detail"], ["msg*"]])
@pytest.mark.parametrize("repeats", [1, 150], ids=["short", "long"])
def test_a_dotted_field_beside_its_namesake_is_read_too(cluster, named, repeats):
    text = {"type": "text"}
    mappings = {"subobjects": False, "properties": {"msg": {**text, "fields": {"copy": text}}, "msg.detail": text}}
    documents = kettles.documents(
        lambda opening, one: {"msg": f"The kettle broke. {opening * repeats}", "msg.detail": one}
    )
    with corpus.indexed(cluster, documents, mappings) as index:
        fetched = Worker(cluster).fetch(index, {"query": {"multi_match": {"query": "kettle", "fields": named}}})
    assert fetched.fields == ["msg", "msg.detail"]
    assert all("broke" in read and SENTENCES[hit] in read for hit, read in snippets(fetched).items())


@pytest.mark.needs("elasticsearch")
def test_the_highlight_cap_takes_the_name_that_the_cluster_knows(gate, web):
    worker = Worker(gate, snippets="highlighter")
    for _ in range(2):
        assert len(worker.fetch(web, {"query": JAGUAR}).ids) == 75
    assert ["max_analyzed_offset" in window["highlight"] for window in gate.windows()] == [False, True, True]


def test_a_slice_and_a_project_go_only_where_they_are_taken(gated, gate, web):
    """No cluster of the tests has either. Their places are those that version 9.6 of Elastic's Python client uses."""

    def without_them(seen):
        seen.path = seen.path.replace("_slice=a", "pretty=false").replace("project_routing=b", "pretty=false")
        if seen.body and "_msearch" not in seen.path:
            seen.body = lines(without(json.loads(seen.body), "project_routing"))

    gate.fault = without_them
    body = {"query": JAGUAR, "aggs": {"top": FACET["t"], "all": KEYS["t"]}}
    ndjson = {"Content-Type": "application/x-ndjson", "X-User": "in a project"}
    replies = [
        gated.json(f"/{web}/_search?_slice=a", body | {"project_routing": "b"}),
        gated.post(f"/{web}/_msearch?_slice=a&project_routing=b", headers=ndjson, body=lines({}, body)).json(),
    ]
    assert all(counts(one.get("responses", [one])[0]["aggregations"]["all"]) for one in replies)
    searches = [record for record in gate.seen if "/_search" in record.path]
    assert all("_slice=a" in one.path and json.loads(one.body)["project_routing"] == "b" for one in searches)
    lookups = [record.path for record in gate.seen if "_field_caps" in record.path]
    assert lookups
    assert not any("_slice" in path or "project_routing" in path for path in lookups)
