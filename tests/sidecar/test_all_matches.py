"""The parts of `_topics.all` that need no cluster: the fields, the sample's query, and the choice of keys."""

import pytest

from clustering import Key
from sidecar.search.request import Search
from sidecar.search.topic_params import TopicParams
from sidecar.search.window import all_matches_of, window_of
from sidecar.topics.all_matches import choice, sample, searched_fields
from sidecar.topics.all_matches.trial import Trial
from tests.support.all_matches import ALL, key, narrowed

Q = {"match": {"title": "kettle"}}
TYPES = {
    name: frozenset([kind])
    for name, kind in {
        "body": "text",
        "body.english": "text",
        "body.raw": "keyword",
        "title": "search_as_you_type",
        "title._2gram": "search_as_you_type",
        "sku": "keyword",
    }.items()
}


def matches_of(body):
    return all_matches_of(Search(("shop",), {}, body), TopicParams())


@pytest.mark.parametrize(
    ("configured", "queried", "chosen"),
    [
        ([], [], ["title", "body", "body.english"]),
        ([], ["sku"], ["title", "body", "body.english"]),
        ([], ["body.english", "sku"], ["body.english"]),
        (["sku", "t*"], ["body"], ["title", "sku"]),
    ],
)
def test_the_fields_that_are_searched(configured, queried, chosen):
    assert searched_fields.choose(TYPES, configured, queried) == chosen


def test_a_keys_text_is_not_the_querys_text():
    search = Search(("shop",), {}, {"query": {"bool": {"must": [Q, {"match": {ALL: "steel lid"}}]}}})
    for window in (window_of(search, TopicParams(), ()), all_matches_of(search, TopicParams())):
        assert (window.text.words, window.text.fields) == ("kettle", ("title",))
        assert window.body["query"] == search.query


def test_the_window_of_all_matches_keeps_filters_and_selections_but_no_order():
    query = {"bool": {"must": [Q], "filter": [{"term": {"brand": "Acme"}}, {"term": {"_topics": "a"}}, key("b")]}}
    body = matches_of({"query": query, "sort": "price", "collapse": {"field": "brand"}, "from": 20}).body
    assert body == {"query": query, "_source": False}


def test_facet_fields_can_keep_a_selection_out_of_the_window_of_top_hits():
    assert (
        window_of(Search(("shop",), {}, {"query": narrowed(key("b"), query=Q)}), TopicParams(), [ALL]).body["query"]
        == Q
    )


def test_a_hybrid_query_is_sampled_as_the_union_of_its_parts():
    parts = [Q, {"neural": {"v": {"query_text": "boil"}}}]
    query = sample.shuffled(matches_of({"query": {"hybrid": {"queries": parts}}})).body["query"]
    assert query["function_score"]["query"] == {"bool": {"should": parts, "minimum_should_match": 1, "filter": []}}


def test_the_filter_of_a_hybrid_query_applies_inside_its_vector_searches():
    red, new = {"term": {"colour": "red"}}, {"term": {"new": True}}
    parts = [Q, {"neural": {"v": {"k": 5}}}, {"knn": {"v": {"k": 5, "filter": new}}}]
    query = sample.shuffled(matches_of({"query": {"hybrid": {"queries": parts, "filter": red}}})).body["query"]
    both = {"bool": {"filter": [new, red]}}
    inside = [Q, {"neural": {"v": {"k": 5, "filter": red}}}, {"knn": {"v": {"k": 5, "filter": both}}}]
    assert query["function_score"]["query"] == {"bool": {"should": inside, "minimum_should_match": 1, "filter": [red]}}


@pytest.mark.parametrize("name", ["knn", "retriever"])
def test_a_search_that_chooses_its_own_hits_is_not_sampled(name):
    window = matches_of({name: {"field": "v"}})
    assert sample.shuffled(window) is window


@pytest.mark.parametrize(
    "label", ["back pain", "Wi-Fi", "Node.js", "TCP/IP", "Crohn's disease", "32GB", "हिन्दी", "東京"]
)
def test_a_label_that_works_as_a_phrase(label):
    assert choice.works_as_phrase(label)


@pytest.mark.parametrize("label", ["C++", "C# delegates", ".NET", "AT&T", "$5", "A-", "50%", ""])
def test_a_label_whose_punctuation_carries_its_meaning(label):
    assert not choice.works_as_phrase(label)


def chosen(pinned=(), **holders):
    trial = Trial(frozenset(range(400)), {name: frozenset(held) for name, held in holders.items()})
    return choice.choose([Key(name, len(name) / 10) for name in holders], trial, pinned)


def test_no_key_is_nearly_everywhere_or_rare_or_the_same_as_another():
    keys, confidence = chosen(
        everywhere=range(370), rare=range(2), kettle=range(100), kettles=range(95), lid=range(80, 160)
    )
    assert (keys, confidence) == ((("kettle", "lid"), 0.4, 0.25), 0.45)


def test_a_name_of_the_vocabulary_is_kept_unless_nearly_all_hold_it():
    assert chosen(["Rare", "All"], Rare=range(1), All=range(390), kettle=range(100))[0].offered == ("Rare", "kettle")
