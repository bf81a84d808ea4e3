"""Which searches have weak hits, and which of their hits those are."""

import pytest

from clustering import Hit
from sidecar.outcome import HitId
from sidecar.search import scoring, text
from sidecar.search.request import Search
from sidecar.search.topic_params import TopicParams
from sidecar.search.window import window_of
from sidecar.topics import weak_hits
from sidecar.topics.hits import Given

WORDS = "why do stars explode"
ANY = {"match": {"body": WORDS}}
EVERY = {"match": {"body": {"query": WORDS, "operator": "and"}}}
NEW = {"term": {"new": True}}


def has_weak_hits(query, **body):
    window = window_of(Search(("wiki",), {}, {"query": query, **body}), TopicParams(), ())
    return weak_hits.can_be_told(window, window.text)


@pytest.mark.parametrize(
    "query",
    [
        ANY,
        {"match": {"body": "恒星为什么爆炸"}},
        {"match": {"body": {"query": WORDS, "minimum_should_match": 2}}},
        {"multi_match": {"query": WORDS, "fields": ["title^2", "body"]}},
        {"query_string": {"query": "stars OR novae", "default_operator": "AND"}},
        {"simple_query_string": {"query": WORDS}},
        {"bool": {"must": [ANY, NEW], "filter": NEW, "should": {"match_phrase": {"title": WORDS}}}},
        {"bool": {"should": [ANY, EVERY]}},
        {"bool": {"should": [{"match": {"body": "stars"}}, {"match": {"body": "novae"}}]}},
        {"nested": {"path": "parts", "query": ANY}},
    ],
)
def test_a_search_in_which_some_of_the_words_are_enough_has_weak_hits(query):
    assert has_weak_hits(query)
    assert has_weak_hits(query, sort="date")  # the window goes by score


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"body": "stars"}},
        {"match": {"body": "恒星"}},
        EVERY,
        {"bool": {"must": EVERY, "should": {"match": {"title": WORDS}}}},
        {"match_phrase": {"body": WORDS}},
        {"multi_match": {"query": WORDS, "minimum_should_match": "100%"}},
        {"query_string": {"query": "stars AND novae"}},
        {"simple_query_string": {"query": "+stars +novae"}},
        {"match_all": {}},
        {"constant_score": {"filter": ANY}},
        {"bool": {"filter": ANY}},
        {"bool": {"must": ANY, "should": NEW}},
        {"bool": {"must": [ANY, {"rank_feature": {"field": "visits"}}]}},
        {"function_score": {"query": ANY, "field_value_factor": {"field": "visits"}}},
        {"hybrid": {"queries": [ANY, {"match": {"title": WORDS}}]}},
        {"neural": {"v": {"query_text": WORDS}}},
    ],
)
def test_a_search_for_all_its_words_or_with_other_scores_has_none(query):
    assert not has_weak_hits(query)


@pytest.mark.parametrize(
    "body",
    [
        {"rescore": {"query": {"rescore_query": NEW}}},
        {"ext": {"rerank": {}}},
        {"collapse": {"field": "site"}, "sort": "date"},
        {"knn": {"field": "v"}},
    ],
)
def test_a_search_that_is_put_in_another_order_has_none(body):
    assert not has_weak_hits(ANY, **body)


@pytest.mark.parametrize(
    ("scores", "good"),
    [
        ([10] * 10 + [9, 7, 2], 11),
        ([20] * 5 + [3] * 95, 5),
        ([90, 5, 5, 5], 4),
        ([7], 1),
        ([None, 1], 2),
        ([0, 0], 2),
        ([], 0),
    ],
)
def test_the_hits_far_below_the_first_few_are_weak(scores, good):
    hits = weak_hits.marked([Hit("Stars")] * len(scores), scores, weak_hits.least_good_score(scores))
    assert weak_hits.are_all_good(hits) == (good == len(scores))
    assert weak_hits.are_all_good(hits[:good])


def test_the_score_is_part_of_the_key_of_the_cache():
    assert len({Given([HitId("wiki", "1")], [Hit("Stars", score=score)]).digest for score in (0.5, 1.0)}) == 2


def test_a_word_that_may_also_stand_inside_a_keyword_is_still_required():
    def anywhere(word):
        inside = {"query_string": {"query": f"/.*{word}.*/", "fields": ["brand"]}}
        return {"bool": {"should": [{"match": {"body": word}}, inside]}}

    assert not scoring.is_loose(text.find({"bool": {"must": [anywhere("steel"), anywhere("kettle")]}}))
    assert scoring.is_loose(text.find({"bool": {"should": [anywhere("steel"), anywhere("kettle")]}}))
    assert scoring.is_loose(text.find({"bool": {"must": [ANY, anywhere("star")]}}))
