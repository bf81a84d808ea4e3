"""The API of the elasticsearch-carrot2 plugin."""

import pytest

from tests.support import corpus
from tests.support.searches import FACET, JAGUAR, counts, error_of, ids, topic

MAPPING = {"title": ["_source.title"], "content": ["highlight.body"]}
SEARCH = {"query": JAGUAR, "size": 100, "highlight": {"fields": {"body": {}}}}
REQUEST = {"search_request": SEARCH, "query_hint": "jaguar", "field_mapping": MAPPING}


def flat(clusters):
    return [one for parent in clusters for one in (parent, *flat(parent.get("clusters", ())))]


def test_a_post_gives_the_search_with_clusters_and_info(sidecar, cluster, web):
    reply = sidecar.json(f"/{web}/_search_with_clusters?pretty", {**REQUEST, "create_ungrouped": True, "unknown": 1})
    assert list(reply) == ["took", "timed_out", "_shards", "hits", "clusters", "info"]
    assert reply["hits"] == cluster.json(f"/{web}/_search", SEARCH)["hits"]
    *found, ungrouped = reply["clusters"]
    assert len(found) >= 3
    assert [one["id"] for one in flat(reply["clusters"])] == list(range(1, len(flat(reply["clusters"])) + 1))
    assert all(one["phrases"] == [one["label"]] and "other_topics" not in one for one in found)
    assert (ungrouped["label"], ungrouped["score"], ungrouped["other_topics"]) == ("Ungrouped documents", 0.0, True)
    assert {hit for one in reply["clusters"] for hit in one.get("documents", ())} == set(ids(reply))
    assert all(isinstance(value, str) for value in reply["info"].values())
    assert {"algorithm": "ants", "max-hits": "", "languages": "English"}.items() <= reply["info"].items()
    assert {"search-millis", "clustering-millis", "total-millis"} <= reply["info"].keys()


def test_a_get_takes_parameters(sidecar, web):
    ours = "field_mapping_title=_source.title&field_mapping_content=_source.body,_source.absent&max_hits=2"
    reply = sidecar.json(f"/{web}/_search_with_clusters?q=jaguar&size=100&{ours}&create_ungrouped=TRUE", method="GET")
    assert (len(ids(reply)), reply["hits"]["total"]["value"], reply["info"]["max-hits"]) == (2, 75, "2")
    assert len(reply["clusters"]) >= 4
    assert reply["clusters"][-1]["other_topics"]


@pytest.mark.parametrize("kind", ["_doc", "product"])
def test_a_type_in_the_path_is_passed_over(sidecar, web, kind):
    assert len(sidecar.json(f"/{web}/{kind}/_search_with_clusters", REQUEST)["clusters"]) >= 3


def test_only_the_returned_hits_are_clustered(sidecar, web):
    reply = sidecar.json(
        f"/{web}/_search_with_clusters", {**REQUEST, "search_request": {**SEARCH, "size": 30}, "max_hits": "0"}
    )
    assert ids(reply) == []
    assert 20 < len({hit for one in reply["clusters"] for hit in one["documents"]}) <= 30


def test_no_hits_give_no_clusters(sidecar, web):
    nothing = {**REQUEST, "search_request": {"query": {"match_none": {}}}, "max_hits": "", "algorithm": None}
    reply = sidecar.json(f"/{web}/_search_with_clusters", nothing)
    assert (reply["clusters"], reply["info"]["languages"]) == ([], "")
    [ungrouped] = sidecar.json(f"/{web}/_search_with_clusters", {**nothing, "create_ungrouped": True})["clusters"]
    assert "documents" not in ungrouped


def test_specs_reach_nested_objects_arrays_and_fields(sidecar, cluster):
    documents = {
        key: {"a": {"b": [one["title"], one["body"]]}, "lang": "English"} for key, one in corpus.documents().items()
    }
    search = {"size": 100, "fields": ["a.b"]}
    with corpus.indexed(cluster, documents, {}) as index:
        for mapping in (
            {"CONTENT": ["_source.a.b"], "LANGUAGE": ["_source.lang"], "url": ["x"]},
            {"title": ["fields.a.b"]},
        ):
            request = {"search_request": search, "query_hint": "jaguar", "field_mapping": mapping}
            assert len(sidecar.json(f"/{index}/_search_with_clusters", request)["clusters"]) >= 3


def test_every_listed_algorithm_is_served_and_info_names_what_ran(sidecar, web):
    listed = sidecar.json("/_algorithms", method="GET")["algorithms"]
    assert listed == ["ants", "ants-2007", "csabc", "Lingo", "STC", "Bisecting K-Means"]
    request = {**REQUEST, "attributes": {"desiredClusterCount": 5}, "language": "English"}
    ran = [
        sidecar.json(f"/{web}/_search_with_clusters", {**request, "algorithm": name})["info"]["algorithm"]
        for name in listed
    ]
    assert ran == ["ants", "ants-2007", "csabc", "ants", "ants", "ants"]


def test_the_virtual_field_works_inside_search_request(sidecar, web, topics):
    key, hits = next(iter(topics.items()))
    search = {**SEARCH, "post_filter": topic(key), "aggs": FACET}
    reply = sidecar.json(f"/{web}/_search_with_clusters", {**REQUEST, "search_request": search})
    assert set(ids(reply)) == hits
    assert counts(reply["aggregations"]["t"])[key] == len(hits)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"query_hint": None}, "query_hint"),
        ({"field_mapping": {"url": ["_source.url"]}}, "field_mapping"),
        ({"field_mapping": {"title": ["title"]}}, "field_mapping.title"),
        ({"field_mapping": {"title": "_source.title"}}, "field_mapping.title"),
        ({"algorithm": "lingo"}, "No such algorithm: lingo"),
        ({"max_hits": "many"}, "max_hits"),
        ({"max_hits": -1}, "max_hits"),
        ({"language": "Elvish"}, "language"),
        ({"attributes": {"ignoreWordIfInHigherDocsPercent": 1.5}}, "ignoreWordIfInHigherDocsPercent"),
        ({"search_request": []}, "search_request"),
        ({"search_request": {"size": 2001}}, "2000"),
        ({"search_request": {"query": {"wrong": {}}}}, "unknown query"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_400_with_its_name(sidecar, web, change, named):
    status, reason = error_of(sidecar.post(f"/{web}/_search_with_clusters", {**REQUEST, **change}))
    assert status == 400
    assert named in reason


def test_the_wrong_form_of_request_gets_400(sidecar, web):
    path = f"/{web}/_search_with_clusters"
    for reply in (
        sidecar.post(path),
        sidecar.post(path, body=b"{"),
        sidecar.post(f"{path}?size=5", REQUEST),
        sidecar.get(path, json=REQUEST),
        sidecar.get(f"{path}?field_mapping_title=_source.title"),
        sidecar.post("/_algorithms", {}),
    ):
        assert error_of(reply)[0] == 400


def test_the_searchs_own_error_is_passed_on(sidecar):
    assert error_of(sidecar.post("/absent/_search_with_clusters", REQUEST)) == (404, "no such index [absent]")
