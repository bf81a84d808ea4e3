"""Under OR, a question matches most of an index. Its topics come from the few hits that are about it."""

import json
import time

import pytest

from sidecar.config.settings import Settings
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.request import Search
from sidecar.search.topic_params import TopicParams
from sidecar.search.window import all_matches_of
from sidecar.topics import weak_hits
from sidecar.topics.all_matches.sample import Sampler
from sidecar.topics.snippets.fetch import Fetcher
from tests.support import corpus, kettles
from tests.support.all_matches import counted_and_clicked, facet, many_documents
from tests.support.searches import JAGUAR, counts, groups

QUESTION = {"match": {"body": "what about the kettle"}}
FIVE_GOOD_HITS = {"match": {"body": "what about the warranty"}}
GOOD = {name: {"body": text, "price": 0} for name, text in kettles.SENTENCES.items() if name != "warranty5"}
GOOD_TEXT = " ".join(kettles.SENTENCES.values()).lower()
BY_PRICE = {"function_score": {"query": QUESTION, "field_value_factor": {"field": "price"}, "boost_mode": "sum"}}


@pytest.fixture(scope="module")
def index(cluster):
    jaguars = {name: one for name, one in many_documents().items() if one["subject"] != "kettle"}
    with corpus.indexed(cluster, jaguars | GOOD) as name:
        yield name


def sample_of(server, index, query, **body):
    settings = Settings(upstream=server.url)
    sampler = Sampler(Fetcher(Upstream(settings)), Call("POST", "/"), (index,), settings, time.monotonic() + 60)
    return sampler.take(all_matches_of(Search((index,), {}, {"query": query, **body}), TopicParams()))


def good_hits(sample):
    scores = [text.score for text in sample.hits.texts]
    least = weak_hits.least_good_score(scores)
    return {hit.id for hit, score in zip(sample.hits.ids, scores, strict=True) if least is None or score >= least}


@pytest.mark.parametrize(
    ("query", "body"),
    [
        (QUESTION, {}),
        (QUESTION, {"sort": "price"}),
        (QUESTION, {"min_score": 0.0001}),
        (QUESTION, {"rescore": {"window_size": 500, "query": {"rescore_query": BY_PRICE}}}),
        (BY_PRICE, {}),
        (BY_PRICE, {"min_score": 0.0001}),
    ],
)
def test_the_good_hits_are_told_by_their_words_alone(cluster, index, query, body):
    assert good_hits(sample_of(cluster, index, query, **body)) == GOOD.keys()


def test_five_good_hits_among_hundreds_are_told(cluster, index):
    assert good_hits(sample_of(cluster, index, FIVE_GOOD_HITS)) == {f"warranty{n}" for n in range(5)}


@pytest.mark.parametrize("query", [JAGUAR, {"constant_score": {"filter": QUESTION}}, {"match_all": {}}])
def test_where_scores_say_nothing_every_match_counts(cluster, index, query):
    sample = sample_of(cluster, index, query)
    assert (len(sample.drawn), list(sample.hits.ids[:100])) == (400, list(sample.drawn[:100]))
    assert {text.score for text in sample.hits.texts} == {None}


def test_more_good_hits_than_a_window_holds_are_sampled(cluster, index):
    sample = sample_of(cluster, index, {"match": {"title": "jaguar mac"}})
    documents = many_documents()
    assert {documents[hit.id]["subject"] for hit in sample.drawn} == {"mac"}
    assert len(sample.drawn) > 100


@pytest.mark.parametrize("query", [JAGUAR, QUESTION])
def test_only_one_call_scores_every_match(gated, gate, index, query):
    facet(gated, index, query, headers={"X-User": "new"})
    [trial] = [json.loads(seen.body) for seen in gate.seen if b"antfacets-0" in seen.body]
    assert sum(b"random_score" in seen.body for seen in gate.seen) == 1
    assert trial["query"]["bool"].keys() == {"filter"}


def test_no_weak_hit_names_a_topic_or_a_key(sidecar, index):
    search = {"query": QUESTION, "size": 100}
    plugin = {"search_request": search, "query_hint": "kettle", "field_mapping": {"content": ["_source.body"]}}
    clusters = sidecar.json(f"/{index}/_search_with_clusters", plugin)["clusters"]
    for labels in (groups(sidecar.json(f"/{index}/_search", search)), [one["label"] for one in clusters]):
        assert labels
        assert [label for label in labels if label.lower() not in GOOD_TEXT] == []
    assert counted_and_clicked(sidecar, index, QUESTION) == counts(facet(sidecar, index, QUESTION))
    assert [text for text in counts(facet(sidecar, index, QUESTION)) if text.lower() not in GOOD_TEXT] == []
