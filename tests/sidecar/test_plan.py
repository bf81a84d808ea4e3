"""From a request to its plan: the route, the text, and the window's query."""

import pytest

from sidecar.proxy.call import Call
from sidecar.search import text
from sidecar.search.endpoints import Kind, Route, recognise
from sidecar.search.request import Search
from sidecar.search.topic_params import TopicParams
from sidecar.search.unselect import unselect
from sidecar.search.window import window_of
from sidecar.topics import fields
from tests.support.searches import topic

Q = {"match": {"title": "kettle"}}
T = topic("Lids")
BRAND = {"term": {"brand.keyword": "Acme"}}
TENANT = {"term": {"tenant": "a"}}


@pytest.mark.parametrize(
    ("method", "path", "route"),
    [
        ("GET", "/_search", Route(Kind.SEARCH)),
        ("POST", "/a%2Cb,_all/_search/", Route(Kind.SEARCH, ("a", "b", "_all"))),
        ("POST", "/shop/product/_count", Route(Kind.COUNT, ("shop",))),
        ("POST", "/shop/_doc/_search", Route(Kind.PASS, ("shop",), if_typed=Kind.SEARCH)),
        ("POST", "/_scripts/_search", Route(Kind.PASS)),
        ("POST", "/_search/scroll", Route(Kind.PASS)),
        ("PUT", "/shop/_search", Route(Kind.PASS)),
        ("POST", "//shop//%5Fdelete_by_query", Route(Kind.WRITE_BY_QUERY, ("shop",))),
        ("POST", "/_reindex/task/_rethrottle", Route(Kind.PASS)),
    ],
)
def test_routes(method, path, route):
    assert recognise(method, path) == route


@pytest.mark.parametrize(
    ("syntax", "words", "found"),
    [
        ("electric kettle", "electric kettle", ["*"]),
        ('title:"steel lid"~2^3 OR body:(hinge spare*)', "steel lid hinge spare", ["body", "title"]),
        ("+kettle -toaster NOT (grill OR oven) !body:iron XR-200", "kettle XR-200", ["*"]),
        ("price:[1 TO 5] AND year:>=2020 AND _exists_:sku AND title:kettle", "kettle", ["title"]),
        ("*:*", "", []),
    ],
)
def test_the_words_and_fields_of_a_query_string(syntax, words, found):
    read = text.find({"query_string": {"query": syntax}})
    assert (read.words, list(read.fields)) == (words, found)


def test_text_that_scores_outranks_text_that_filters_or_excludes():
    others = {"filter": {"match": {"brand": "Acme"}}, "must_not": {"match": {"body": "toaster"}}}
    found = [text.find({"bool": {**scoring, **others}}) for scoring in ({"must": Q}, {})]
    assert [(one.words, one.fields, one.ranks) for one in found] == [
        ("kettle", ("title",), True),
        ("Acme", ("brand",), False),
    ]


def test_a_hybrid_search_has_words_that_not_every_hit_holds():
    found = text.find({"hybrid": {"queries": [Q, {"neural": {"v": {"query_text": "boil water"}}}]}})
    assert (found.words, found.is_in_every_hit, found.ranks) == ("kettle boil water", False, True)


@pytest.mark.parametrize(
    ("query", "before_the_click"),
    [
        (T, None),
        ({"bool": {"must": Q, "filter": [{"bool": {"should": [T, T]}}]}}, Q),
        ({"bool": {"must": [Q], "must_not": T}}, Q),
        ({"bool": {"should": Q, "filter": T}}, {"bool": {"should": [Q]}}),
        ({"bool": {"must": Q, "should": [T], "minimum_should_match": 1}}, Q),
        ({"bool": {"should": [Q, T], "minimum_should_match": 2}}, {"bool": {"should": [Q], "minimum_should_match": 1}}),
        ({"bool": {"must": Q, "filter": [BRAND, TENANT]}}, {"bool": {"must": [Q], "filter": [TENANT]}}),
        ({"bool": {"must": Q, "filter": {"nested": {"path": "a", "query": {"match": {"brand": "Acme"}}}}}}, Q),
        ({"match": {"brand": "Acme"}}, {"match": {"brand": "Acme"}}),
        ({"dis_max": {"queries": [{"constant_score": {"filter": T}}]}}, None),
        ({"boosting": {"positive": Q, "negative": T, "negative_boost": 0.5}}, Q),
        (
            {"function_score": {"query": Q, "functions": [{"filter": T, "weight": 2}, {"filter": BRAND, "weight": 3}]}},
            {"function_score": {"query": Q, "functions": [{"filter": BRAND, "weight": 3}]}},
        ),
        ({"script_score": {"query": T, "script": "1"}}, {"script_score": {"query": {"match_all": {}}, "script": "1"}}),
        ({"knn": {"v": {"k": 5, "filter": T}}}, {"knn": {"v": {"k": 5}}}),
        ({"bool": {}}, {"bool": {}}),
    ],
)
def test_the_windows_query_is_the_search_before_the_click(query, before_the_click):
    assert unselect(query, ["brand"]) == before_the_click


@pytest.mark.parametrize("key", ["retriever", "sub_searches", "knn"])
def test_the_window_keeps_what_elasticsearch_takes_in_place_of_a_query(key):
    window = window_of(Search(("shop",), {}, {key: {"field": "v", "k": 5, "filter": TENANT}}), TopicParams(), ())
    assert window.body == {key: {"field": "v", "k": 5, "filter": TENANT}, "_source": False}


def test_the_window_of_a_count_keeps_its_min_score():
    search = Search(("shop",), {"min_score": "2"}, {"query": Q}, only_counts=True)
    assert window_of(search, TopicParams(), ()).body["min_score"] == "2"


def test_our_body_is_as_versioned_as_the_reply_that_is_asked_for():
    versioned = "application/vnd.elasticsearch+json; compatible-with=8"
    call = Call("GET", "/_search?q=a", (("accept", versioned), ("content-type", "application/json")))
    assert call.aside("POST", "/_search").header("content-type") == versioned


TYPES = {
    name: frozenset([kind])
    for name, kind in {
        "body": "text",
        "body.english": "text",
        "body.raw": "keyword",
        "page": "object",
        "page.title": "text",
        "sku": "keyword",
    }.items()
}


@pytest.mark.parametrize(
    ("types", "configured", "queried", "chosen"),
    [
        (TYPES, [], ["*"], ["page.title", "body"]),
        (TYPES, [], [], ["page.title", "body"]),
        (TYPES, [], ["sku"], ["page.title", "body"]),
        (TYPES, [], ["body.english", "sku"], ["body.english"]),
        (TYPES, [], ["body", "just_mapped"], ["body", "just_mapped"]),
        (TYPES, ["sku", "b*"], ["page.title"], ["body", "sku"]),
        (dict.fromkeys(("author", "text", "name"), TYPES["body"]), [], [], ["name", "text", "author"]),
        ({}, [], ["body"], ["body"]),
        ({}, [], [], ["*"]),
    ],
)
def test_the_fields_that_are_read(types, configured, queried, chosen):
    assert fields.choose(types, configured, queried) == chosen
