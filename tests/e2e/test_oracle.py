"""The cluster is the oracle: each virtual field must behave as a real keyword field that holds the same keys."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.search import filter_path
from tests.support import corpus
from tests.support.all_matches import ALL, facet, phrase
from tests.support.searches import JAGUAR, NDJSON, counts, groups, ids, lines, without

KEYS = ["<0>", "<1>", "<2>"]  # stand for the three largest topics

keys = st.sampled_from(KEYS)
key_lists = st.lists(keys, max_size=3, unique=True)
selections = st.one_of(
    keys.map(lambda key: {"term": {"_topics": {"value": key, "boost": 0}}}),
    key_lists.map(lambda some: {"terms": {"_topics": some, "boost": 0}}),
    keys.map(lambda key: {"match": {"_topics": {"query": key, "boost": 0, "operator": "OR", "prefix_length": 0}}}),
    keys.map(lambda key: {"match_phrase": {"_topics": {"query": key, "boost": 0}}}),
    st.just({"exists": {"field": "_topics", "boost": 0}}),
)
occurs = st.sampled_from(["must", "filter", "should", "must_not"])
others = st.sampled_from([{"term": {"colour": "red"}}, {"range": {"price": {"gte": 40}}}, {"match_all": {}}])


def combined(leaves):
    def compounds(inner):
        some = st.lists(inner, min_size=1, max_size=2)
        bodies = st.dictionaries(occurs, some, min_size=1, max_size=2)
        return bodies.map(lambda body: {"bool": body}) | some.map(lambda queries: {"dis_max": {"queries": queries}})

    return st.recursive(leaves, compounds, max_leaves=4)


# Only selections go into `query`: another filter there would change the window, and so the topics.
queries = st.just(JAGUAR) | st.builds(
    lambda occur, chosen: {"bool": {"must": [JAGUAR, chosen]} if occur == "must" else {"must": JAGUAR, occur: chosen}},
    occurs,
    combined(selections),
)
filters = combined(selections | others)

METRICS = {
    "mean": {"avg": {"field": "price"}},
    "stats": {"extended_stats": {"field": "price"}},
    "red": {"filter": {"term": {"colour": "red"}}, "aggs": {"top": {"max": {"field": "price"}}}},
    "colours": {"terms": {"field": "colour"}},
}
orders = st.dictionaries(
    st.sampled_from(["_count", "_key", "mean", "stats.min", "stats.std_upper", "red", "red>top"]),
    st.sampled_from(["asc", "desc"]),
    min_size=1,
    max_size=1,
)
patterns = st.sampled_from([".*[aeAE].?", "[a-mA-M]@", "([a-zA-Z]+ )+?[cCaA].*", '.*" ".*|.{1,6}'])
options = st.fixed_dictionaries(
    {"field": st.just("_topics"), "shard_size": st.just(100)},
    optional={
        "size": st.integers(1, 5),
        "order": orders | st.lists(orders, min_size=1, max_size=2),
        "min_doc_count": st.sampled_from([0, 1, 8]),
        "missing": st.sampled_from(["none", KEYS[0]]),
    },
)
limits = st.one_of(
    st.just({}),
    st.fixed_dictionaries({}, optional={"include": st.lists(keys, min_size=1), "exclude": st.lists(keys, min_size=1)}),
    st.fixed_dictionaries({}, optional={"include": patterns, "exclude": patterns}),
)
pipelines = st.sampled_from(
    [
        {},
        {"twice": {"bucket_script": {"buckets_path": {"n": "_count"}, "script": "params.n * 2"}}},
        {"gaps": {"bucket_sort": {"sort": ["red>top", "red>_count"], "gap_policy": "insert_zeros"}}},
        {"page": {"bucket_sort": {"sort": [{"mean": {"order": "desc"}}], "from": 0, "size": 2}}},
    ]
)
PIPELINE_MODULES = {"twice": "lang-painless", "gaps": "aggregations", "page": "aggregations"}
facets = st.builds(
    lambda terms, limit, pipeline: {"terms": terms | limit, "aggs": METRICS | pipeline, "meta": {"mine": 1}},
    options,
    limits,
    pipelines,
)
parents = st.one_of(
    filters.map(lambda query: {"filter": query}),
    filters.map(lambda query: {"filters": {"filters": {"_topics": query}, "other_bucket": True}}),
    filters.map(lambda query: {"filters": {"filters": [query]}}),
    st.sampled_from([{"terms": {"field": "colour"}}, {"terms": {"field": "_topics"}}]),
    st.just({"range": {"field": "price", "keyed": True, "ranges": [{"to": 50}, {"from": 50}]}}),
)
aggregations = st.recursive(
    facets,
    lambda inner: st.builds(lambda parent, child: {**parent, "aggs": {"in": child}}, parents, inner),
    max_leaves=2,
)
searches = st.fixed_dictionaries(
    {"query": queries, "_source": st.just(False), "size": st.sampled_from([0, 7, 100])},
    optional={
        "post_filter": filters,
        "from": st.sampled_from([0, 7]),
        "sort": st.just([{"price": "desc"}]),
        "aggs": st.dictionaries(st.sampled_from(["_topics", "t"]), aggregations, min_size=1),
    },
)
paths = st.lists(
    st.sampled_from(
        [
            "hits.total",
            "hits.hits._id",
            "**.key",
            "agg*.*.buckets.doc_count",
            "aggregations.**.b*s.mean",
            "-hits",
            "-**.doc_count",
        ]
    ),
    min_size=1,
    max_size=3,
)


def selects(node):
    return any(clause in json.dumps(node) for clause in ('"_topics": {"value"', '"_topics": {"query"', '"_topics": ['))


def within_all_matches(body):
    """A request without the parts in which `_topics.all` differs from a keyword field on purpose."""

    def change(node):
        if isinstance(node, list):
            return [change(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "exists" in node:
            return {"terms": {"_topics": KEYS, "boost": 0}}
        if node.get("field") == "_topics":
            # `size` takes the best keys and not the largest, a selected key is never cut, and no bucket is empty.
            uncut = {"size": 50, "min_doc_count": 1} if has_selection else {"size": 50}
            return {**without(node, "missing"), "min_doc_count": node.get("min_doc_count") or 1, **uncut}
        return {key: change(value) for key, value in node.items()}

    if "aggs" in body:  # a selection in `query` would drill down to other keys
        body = {**body, "query": JAGUAR}
    has_selection = selects(body) or '"exists"' in json.dumps(body)
    return change(body)


def members_by_key(sidecar, cluster, index, field):
    if field == "_topics":
        return groups(sidecar.json(f"/{index}/_search", {"query": JAGUAR}))
    offered = counts(facet(sidecar, index, terms={"size": 50}))
    return {key: set(ids(cluster.json(f"/{index}/_search", {"query": phrase(key), "size": 100}))) for key in offered}


@pytest.fixture(scope="module", params=["_topics", ALL])
def oracle(request, sidecar, cluster, kind):
    """The index, and a function that fills in a request for the virtual field or for the real field `real`."""
    virtual, documents = request.param, corpus.documents()
    mappings = {"properties": {**corpus.MAPPINGS["properties"], "real": {"type": "keyword"}}}
    with corpus.indexed(cluster, documents, mappings) as index:
        found = members_by_key(sidecar, cluster, index, virtual)
    assert len(found) >= len(KEYS)
    labelled = {id_: {**one, "real": [key for key in found if id_ in found[key]]} for id_, one in documents.items()}

    lacking = [name for name, module in PIPELINE_MODULES.items() if not kind.has(module)]

    def fill(body, field):
        body = json.loads(json.dumps(body), object_hook=lambda node: without(node, *lacking))
        text = json.dumps(within_all_matches(body) if virtual == ALL else body)
        text = text.replace('"_topics"', '"real"' if field == "real" else f'"{virtual}"')
        for stand_in, key in zip(KEYS, found, strict=False):
            text = text.replace(f'"{stand_in}"', json.dumps(key))
        return json.loads(text)

    with corpus.indexed(cluster, labelled, mappings) as index:
        assert members_by_key(sidecar, cluster, index, virtual) == found
        yield index, fill


def comparable(node):
    """Without what must differ: the field's name, the time taken, and the status that we add."""
    if isinstance(node, list):
        return [comparable(item) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {
        key.replace(ALL, "real").replace("_topics", "real"): comparable(value)
        for key, value in without(node, "took", "topics").items()
    }
    return {key: value for key, value in kept.items() if (key, value) != ("meta", {})}


@settings(max_examples=200)
@given(searches, st.sampled_from(["", "typed_keys"]))
def test_search(sidecar, cluster, oracle, body, params):
    index, fill = oracle
    ours = sidecar.json(f"/{index}/_search?{params}", fill(body, "_topics"))
    assert comparable(ours) == comparable(cluster.json(f"/{index}/_search?{params}", fill(body, "real")))


@settings(max_examples=25)
@given(st.lists(searches, min_size=1, max_size=3))
def test_msearch(sidecar, cluster, oracle, bodies):
    index, fill = oracle
    ours, theirs = (
        server.post(
            f"/{index}/_msearch", body=lines(*(x for b in bodies for x in ({}, fill(b, field)))), headers=NDJSON
        )
        for server, field in ((sidecar, "_topics"), (cluster, "real"))
    )
    assert comparable(ours.json()) == comparable(theirs.json())


@settings(max_examples=25)
@given(queries)
def test_count(sidecar, cluster, oracle, query):
    index, fill = oracle
    body = {"query": query}
    assert sidecar.json(f"/{index}/_count", fill(body, "_topics")) == cluster.json(
        f"/{index}/_count", fill(body, "real")
    )


@settings(max_examples=50)
@given(aggregations, paths)
def test_filter_path(sidecar, cluster, oracle, kind, aggregation, some_paths):
    index, fill = oracle
    body, path = {"query": JAGUAR, "aggs": {"t": aggregation}}, f"/{index}/_search?filter_path={','.join(some_paths)}"
    ours, theirs = sidecar.json(path, fill(body, "_topics")), cluster.json(path, fill(body, "real"))
    if kind.has("elasticsearch-7"):  # the sidecar keeps empty arrays under an exclusion, as version 8 does
        ours, theirs = (filter_path.apply(one, "-**.nothing") for one in (ours, theirs))
    assert comparable(ours) == comparable(theirs)
