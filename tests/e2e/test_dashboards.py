"""What Grafana and OpenSearch Dashboards send for a keyword field, sent for `_topics.all` and for a real one.

Neither product is run. The requests are written after their sources.
"""

import json

import pytest

from clustering.text import abbreviations
from tests.deploy.tools import DEPLOY
from tests.support import corpus, grafana
from tests.support.all_matches import ALL, phrase
from tests.support.searches import NDJSON, counts, ids, lines
from tests.support.sidecar import serving

REAL = "real"
DAY = 86_400_000
PERIOD = (20_000 * DAY, 20_007 * DAY)
BOARD = json.loads((DEPLOY / "grafana" / "topics.json").read_text())
VARIABLES = {one["name"]: one for one in BOARD["templating"]["list"]}
FROM_DASHBOARDS = {"x-opensearch-product-origin": "opensearch-dashboards"}
MAPPINGS = {"properties": {**corpus.MAPPINGS["properties"], "@timestamp": {"type": "date"}, REAL: {"type": "keyword"}}}
WITHOUT_TEXT = {"colour": "red"}
ANY_PHRASE = "every document with text has a value"


@pytest.fixture(scope="module")
def index(cluster):
    documents = {**corpus.documents(), "empty": WITHOUT_TEXT}
    dated = {
        name: {**one, "@timestamp": PERIOD[0] + number * DAY // 10}
        for number, (name, one) in enumerate(documents.items())
    }
    with corpus.indexed(cluster, dated, MAPPINGS) as name:
        yield name


@pytest.fixture(scope="module")
def alike(sidecar, cluster, index):
    """Sends a search as an `_msearch`, and returns its reply once a real field has given the same.

    The real field gets the keys that the sidecar offered, and those that are `selected`.
    """

    def search(server, body):
        header = {"search_type": "query_then_fetch", "ignore_unavailable": True, "index": index}
        path = "/_msearch?max_concurrent_shard_requests=5"
        [reply] = server.post(path, body=lines(header, body), headers={**NDJSON, **FROM_DASHBOARDS}).json()["responses"]
        return reply

    def compare(body, selected=()):
        ours = search(sidecar, body)
        offered = sorted(set(keys_in(body, ours.get("aggregations", {}))))
        fill(cluster, index, {*offered, *selected})
        theirs = search(cluster, on_the_real_field(body, offered))
        assert (ours["hits"]["total"], ids(ours)) == (theirs["hits"]["total"], ids(theirs))
        assert buckets_only(ours.get("aggregations")) == buckets_only(theirs.get("aggregations"))
        return ours

    return compare


def fill(cluster, index, keys):
    """Gives each document, in the real field, those of the keys that it holds as phrases."""

    def holders(query):
        return ids(cluster.json(f"/{index}/_search", {"query": query, "size": 1000, "_source": False}))

    values = {name: [ANY_PHRASE] for name in holders({"exists": {"field": "body"}})}
    for key in keys:
        for text in abbreviations.phrases_of(key):
            for name in holders(phrase(text)):
                values[name].append(key)
    updates = [line for name, held in values.items() for line in ({"update": {"_id": name}}, {"doc": {REAL: held}})]
    assert not cluster.post(f"/{index}/_bulk?refresh", body=lines(*updates), headers=NDJSON).json()["errors"]


def keys_in(holder, results):
    for name, asked in holder.get("aggs", {}).items():
        buckets = results[name].get("buckets", ())
        for bucket in buckets.values() if isinstance(buckets, dict) else buckets:
            if asked.get("terms", {}).get("field") == ALL:
                yield bucket["key"]
            yield from keys_in(asked, bucket)


def on_the_real_field(body, offered):
    def limited(members):
        return {**members, "include": offered} if members.get("field") == REAL and "size" in members else members

    return json.loads(json.dumps(body).replace(ALL, REAL), object_hook=limited)


def buckets_only(node):
    """Without the status, and the count of the keys past `size`, which the real field here does not have."""
    if isinstance(node, dict):
        return {name: buckets_only(one) for name, one in node.items() if name not in ("meta", "sum_other_doc_count")}
    return list(map(buckets_only, node)) if isinstance(node, list) else node


@pytest.fixture(scope="module")
def choices(alike):
    """The options of the Grafana dashboard's variable."""
    reply = alike(grafana.variable_search(VARIABLES["topic"], {"search": VARIABLES["search"]["query"]}, PERIOD))
    keys = list(counts(reply["aggregations"]["1"]))
    assert len(keys) >= 3
    return keys


@pytest.mark.parametrize("panel", BOARD["panels"], ids=lambda panel: panel["type"])
@pytest.mark.parametrize(("search", "chosen"), [("*", 0), ("", 1), ("colour:red OR colour:blue", 2)])
def test_each_panel_of_the_grafana_dashboard(alike, choices, panel, search, chosen):
    selected = choices[:chosen]
    topic = grafana.lucene_format(selected) if selected else VARIABLES["topic"]["allValue"]
    [target] = panel["targets"]
    reply = alike(grafana.panel_search(target, {"search": search, "topic": topic}, PERIOD), selected)
    assert reply["aggregations"]["2"]["buckets"] if target["bucketAggs"] else ids(reply)


def test_grafanas_ad_hoc_filters(alike, choices):
    options = alike(grafana.variable_search({"query": json.dumps({"field": ALL})}, {}, PERIOD))
    assert sorted(choices) == [key for key in counts(options["aggregations"]["1"]) if key in choices]
    target = {"query": f'* AND -{ALL}:"{choices[0]}"', "metrics": [{"type": "count"}], "bucketAggs": []}
    assert alike(grafana.panel_search(target, {}, PERIOD), choices[:1])["hits"]["total"]["value"]


def test_a_filter_on_a_dynamically_mapped_attribute_does_not_hide_the_topics(sidecar, cluster):
    documents = {name: {**one, "team": "north"} for name, one in corpus.documents().items()}
    with corpus.indexed(cluster, documents, corpus.MAPPINGS | {"dynamic": True}) as name:

        def keys(text):
            query = {"bool": {"filter": {"query_string": {"query": text}}}}
            reply = sidecar.json(f"/{name}/_search", {"query": query, "aggs": {"1": top(20)}})
            return counts(reply["aggregations"]["1"])

        offered = keys("team:north")
        key, count = next(iter(offered.items()))
        assert len(offered) >= 3
        assert keys(f'team:north AND {ALL}:"{key}"')[key] == keys(f'{ALL}:"{key}"')[key] == count


def visualisation(aggs, filters=(), excluded=()):
    """A search as OpenSearch Dashboards wraps it."""
    query = {"bool": {"must": [], "filter": [{"match_all": {}}, *filters], "should": [], "must_not": list(excluded)}}
    fields = {"stored_fields": ["*"], "script_fields": {}, "_source": {"excludes": []}}
    dates = [{"field": "@timestamp", "format": "date_time"}]
    return {"aggs": aggs, "size": 0, **fields, "docvalue_fields": dates, "query": query}


def is_(key):
    return {"match_phrase": {ALL: key}}


def top(size, **order):
    return {"terms": {"field": ALL, "order": order or {"_count": "desc"}, "size": size}}


def test_a_pie_with_an_other_slice(alike):
    slices = list(counts(alike(visualisation({"2": top(2)}))["aggregations"]["2"]))
    rest = {"must": [], "filter": [{"exists": {"field": ALL}}], "should": [], "must_not": list(map(is_, slices))}
    reply = alike(visualisation({"other-filter": {"filters": {"filters": {"": {"bool": rest}}}}}), slices)
    assert 0 < reply["aggregations"]["other-filter"]["buckets"][""]["doc_count"] < len(corpus.documents())


def test_every_document_with_text_has_the_field(alike):
    assert ids(alike({"query": {"bool": {"must_not": {"exists": {"field": ALL}}}}})) == ["empty"]


def test_a_table_ordered_by_a_metric_under_filter_pills(alike, choices):
    one_of = {"bool": {"should": list(map(is_, choices[:2])), "minimum_should_match": 1}}
    rows = {"2": {**top(5, **{"1": "desc"}), "aggs": {"1": {"avg": {"field": "price"}}}}}
    assert alike(visualisation(rows, [one_of], [is_("chess")]), [*choices[:2], "chess"])["aggregations"]["2"]["buckets"]


def test_a_time_series_split_by_topic(alike):
    days = {"field": "@timestamp", "fixed_interval": "1d", "time_zone": "Europe/Paris", "min_doc_count": 1}
    reply = alike(visualisation({"2": {"date_histogram": days, "aggs": {"3": top(3)}}}))
    assert all(day["3"]["buckets"] for day in reply["aggregations"]["2"]["buckets"][:5])


def test_the_filter_editor_suggests_the_keys_that_begin_as_typed(sidecar, index):
    def suggested(typed):
        terms = {"field": ALL, "include": f"{typed}.*", "execution_hint": "map", "shard_size": 10}
        limits = {"size": 0, "timeout": "1000ms", "terminate_after": 100_000}
        body = {**limits, "query": {"bool": {"filter": []}}, "aggs": {"suggestions": {"terms": terms}}}
        return list(counts(sidecar.json(f"/{index}/_search", body)["aggregations"]["suggestions"]))

    first = suggested("")[0]
    assert first in suggested(first[:2])
    assert all(key.startswith(first[:2]) for key in suggested(first[:2]))


@pytest.fixture(scope="module")
def advertising(cluster, index):
    with serving(cluster.url, "--workers", 1, "--advertise", "--indices", index, cold=True) as started:
        yield started


def test_advertise_lists_the_field_as_the_cluster_lists_a_keyword(advertising, cluster, index):
    path = f"/{index}/_field_caps?fields=*"
    ours, theirs = (server.get(path).json()["fields"] for server in (advertising, cluster))
    added = ours.pop(ALL)
    assert ours == theirs
    assert added["keyword"].items() <= theirs[REAL]["keyword"].items()
    assert added["keyword"].keys() == {"type", "searchable", "aggregatable"}
    types = advertising.get(f"/{index}/_field_caps?fields=_topics.*&filter_path=fields.*.*.type").json()
    assert types == {"fields": {ALL: {"keyword": {"type": "keyword"}}}}


def test_advertise_lists_the_field_in_the_mapping(advertising, index, web):
    mappings = advertising.get(f"/{index},{web}/_mapping", headers={"Accept-Encoding": "gzip"}).json()
    added = {"_topics": {"properties": {"all": {"type": "keyword"}}}}
    assert mappings[index]["mappings"]["properties"] == {**MAPPINGS["properties"], **added}
    assert mappings[web]["mappings"] == corpus.MAPPINGS
    of_the_field = advertising.get(f"/{index}/_mapping/field/{ALL}").json()[index]["mappings"]
    assert of_the_field == {ALL: {"full_name": ALL, "mapping": {"all": {"type": "keyword"}}}}


def test_the_field_is_listed_nowhere_else(advertising, sidecar, cluster, index, web):
    for path in (f"/{web}/_field_caps?fields=*", f"/{index}/_field_caps?fields=ti*", "/absent/_mapping"):
        assert advertising.get(path).json() == cluster.get(path).json()
    for path in (f"/{index}/_field_caps?fields=*", f"/{index}/_mapping"):
        assert sidecar.get(path).data == cluster.get(path).data
