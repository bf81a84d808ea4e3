"""Requests that frontends send for a real keyword field, each sent for `_topics.all` too."""

import pytest

from tests.support import corpus
from tests.support.all_matches import ALL, facet, key, narrowed, total
from tests.support.searches import JAGUAR, counts, error_of

REAL = "real"
LISTED = ["automatic gearbox", "jaguar", "no such words"]
RED = {"term": {"colour": "red"}}


@pytest.fixture(scope="module")
def offered(sidecar, big):
    found = list(counts(facet(sidecar, big, terms={"size": 100})))
    assert len(found) > 4
    return found


@pytest.fixture(scope="module")
def twin(cluster, sidecar, big, offered):
    """The documents of `big`, with the keys that each holds in a real field."""
    hits = cluster.json(f"/{big}/_search", {"size": 1000})["hits"]["hits"]
    documents = {hit["_id"]: {**hit["_source"], REAL: [], "listed": []} for hit in hits}
    for field, keys in {REAL: offered, "listed": LISTED}.items():
        for text in keys:
            for hit in sidecar.json(f"/{big}/_search", {"query": key(text), "size": 1000})["hits"]["hits"]:
                documents[hit["_id"]][field].append(text)
    keyword = {"type": "keyword"}
    mappings = {"properties": {**corpus.MAPPINGS["properties"], REAL: keyword, "listed": keyword}}
    with corpus.indexed(cluster, documents, mappings) as name:
        yield name


@pytest.fixture(scope="module")
def alike(sidecar, cluster, big, twin):
    """Sends `body(field)` for both fields, compares the replies, and returns the aggregations."""

    def without_meta(node):
        if isinstance(node, dict):
            return {name: without_meta(value) for name, value in node.items() if name != "meta"}
        return list(map(without_meta, node)) if isinstance(node, list) else node

    def compare(body, real=REAL):
        ours, theirs = (
            server.json(f"/{index}/_search?typed_keys&size=0", body(field))
            for server, index, field in ((sidecar, big, ALL), (cluster, twin, real))
        )
        assert ours["hits"]["total"] == theirs["hits"]["total"]
        assert without_meta(ours.get("aggregations")) == theirs.get("aggregations")
        return theirs.get("aggregations") or theirs["hits"]["total"]["value"]

    return compare


def terms(field, **options):
    return {"terms": {"field": field, "size": 100, **options}}


def test_a_facet_under_global_and_filter_holds_still_while_its_keys_are_ticked(alike, offered):
    def body(field):
        inside = {"f": {"filter": JAGUAR, "aggs": {"t": terms(field)}}}
        return {"query": narrowed({"terms": {field: offered[2:4]}}), "aggs": {"g": {"global": {}, "aggs": inside}}}

    assert list(counts(alike(body)["global#g"]["filter#f"]["sterms#t"])) == offered


def test_under_global_the_keys_come_from_the_filter_and_not_from_the_query(sidecar, big):
    cats = {"term": {"subject": "cats"}}
    aggs = {"g": {"global": {}, "aggs": {"f": {"filter": narrowed(cats), "aggs": {"t": terms(ALL)}}}}, "t": terms(ALL)}
    reply = sidecar.json(f"/{big}/_search", {"query": narrowed({"term": {"subject": "cars"}}), "aggs": aggs})
    under_global, beside = counts(reply["aggregations"]["g"]["f"]["t"]), counts(reply["aggregations"]["t"])
    assert under_global == counts(facet(sidecar, big, narrowed(cats), terms={"size": 100}))
    assert beside
    assert under_global.keys() - beside.keys()


def test_a_lone_filter_changes_the_counts_and_not_the_keys(alike):
    found = alike(lambda field: {"query": JAGUAR, "aggs": {"f": {"filter": RED, "aggs": {"t": terms(field)}}}})
    assert found["filter#f"]["sterms#t"]["buckets"]


@pytest.mark.parametrize("options", [{}, {"size": 1}, {"exclude": ["jaguar"]}, {"order": {"_key": "asc"}}])
def test_listed_keys_are_buckets_whether_or_not_they_are_on_offer(alike, options):
    def body(field):
        listed = {**terms(field, include=LISTED, **options), "aggs": {"colours": terms("colour")}}
        return {
            "query": JAGUAR,
            "aggs": {"prices": {"histogram": {"field": "price", "interval": 50}, "aggs": {"t": listed}}},
        }

    assert alike(body, "listed")["histogram#prices"]["buckets"][0]["sterms#t"]["buckets"]


def test_listed_keys_need_no_window(gated, gate, big):
    result = facet(gated, big, terms={"include": LISTED, "min_doc_count": 0})
    assert counts(result) == {text: total(gated, big, narrowed(key(text))) for text in LISTED}
    assert result["meta"]["topics"]["status"] == "complete"
    assert not gate.windows()


def test_cardinality_is_the_number_of_keys_on_offer(alike, offered):
    def body(field):
        number = {"n": {"cardinality": {"field": field, "precision_threshold": 100}}}
        cats = {"filter": {"term": {"subject": "cats"}}, "aggs": number}
        return {"query": JAGUAR, "aggs": {"t": terms(field), **number, "cats": cats}}

    found = alike(body)
    assert found["cardinality#n"]["value"] == len(offered) > found["filter#cats"]["cardinality#n"]["value"]


@pytest.mark.parametrize("order", ["asc", "desc"])
def test_composite_pages_through_the_keys_on_offer(alike, offered, order):
    seen, after = [], {}

    def body(field):
        composite = {"size": 3, "sources": [{"k": {"terms": {"field": field, "order": order}}}], **after}
        return {"query": JAGUAR, "aggs": {"c": {"composite": composite, "aggs": {"top": {"max": {"field": "price"}}}}}}

    while (page := alike(body)["composite#c"])["buckets"]:
        seen += [one["key"]["k"] for one in page["buckets"]]
        after = {"after": page["after_key"]}
    assert seen == sorted(offered, reverse=order == "desc")


@pytest.mark.parametrize("sort", [["_key"], [{"_key": "desc"}], [{"_count": "desc"}, "_key"]])
@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.needs("aggregations")
def test_composite_takes_a_bucket_sort(alike, sort, order):
    def body(field):
        composite = {"size": 4, "sources": [{"k": {"terms": {"field": field, "order": order}}}]}
        steps = {"s": {"bucket_sort": {"sort": sort, "size": 3}}}
        return {"query": JAGUAR, "aggs": {"c": {"composite": composite, "aggs": steps}}}

    assert len(alike(body)["composite#c"]["buckets"]) == 3


@pytest.mark.parametrize(
    "composite",
    [
        {"sources": [{"k": {"terms": {"field": ALL}}}, {"c": {"terms": {"field": "colour"}}}]},
        {"sources": [{"k": {"histogram": {"field": ALL, "interval": 1}}}]},
        {"sources": [{"k": {"terms": {"field": ALL, "missing_order": "last"}}}]},
        {"sources": [{"k": {"terms": {"field": ALL}}}], "after": {"other": "a"}},
        {"sources": [{"k": {"terms": {"field": "_topics"}}}]},
    ],
)
def test_another_composite_is_refused_by_name(sidecar, big, composite):
    status, reason = error_of(sidecar.post(f"/{big}/_search", {"aggs": {"c": {"composite": composite}}}))
    assert (status, reason.split()[0]) == (400, "[composite]")


def test_a_click_as_django_haystack_sends_it_stays_ticked(sidecar, big):
    words = {"default_field": "body", "default_operator": "AND", "query": "(jaguar)", "analyze_wildcard": True}
    filters = [{"terms": {"colour": ["red", "green"]}}, {"query_string": {"query": rf'{ALL}:"automatic\-gearbox"'}}]
    query = {"bool": {"must": {"query_string": words}, "filter": {"bool": {"must": filters}}}}
    aggs = {ALL: {"meta": {"_type": "terms"}, "terms": {"field": ALL, "size": 100}}}
    reply = sidecar.json(f"/{big}/_search?_source=true", {"query": query, "aggs": aggs, "from": 0, "size": 10})
    assert counts(reply["aggregations"][ALL])["automatic-gearbox"] == reply["hits"]["total"]["value"] > 0
    assert reply["aggregations"][ALL]["meta"]["_type"] == "terms"


@pytest.mark.parametrize("kind", ["terms", "histogram"])
def test_the_cluster_cannot_order_by_the_number_of_keys(sidecar, big, kind):
    number = {"n": {"cardinality": {"field": ALL}}}
    options = {"field": "price", **({"interval": 10} if kind == "histogram" else {})}
    for real in (
        {kind: {**options, "order": {"n": "desc"}}, "aggs": number},
        {kind: options, "aggs": {**number, "s": {"bucket_sort": {"sort": ["n"]}}}},
    ):
        status, reason = error_of(sidecar.post(f"/{big}/_search", {"aggs": {"real": real}}))
        assert (status, f"an aggregation on [{ALL}]" in reason) == (400, True)
