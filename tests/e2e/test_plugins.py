"""`_topics.all` behind search pipelines and plugins. The gate imitates those that the tests' cluster lacks."""

import json
import uuid
from functools import reduce

import pytest

from tests.support import corpus
from tests.support.all_matches import KEYS, counted_and_clicked, facet, key, phrase, total
from tests.support.searches import JAGUAR, counts, lines, without

RERANK = {"rerank": {"query_context": {"query_text": "jaguar"}}}
REFUSAL = {"error": {"type": "illegal_argument_exception", "reason": "no"}}


def new_caller():
    return {"X-User": uuid.uuid4().hex}


def reranker(reranked, *, takes_no_hits=True):
    """Notes how many hits each search gives it. As the real one, it needs `ext.rerank`, and may read the query."""

    def imitate(seen):
        if "/_search" not in seen.path:
            return False
        body = json.loads(seen.body)
        try:
            context = body["ext"]["rerank"]["query_context"]
            assert context.get("query_text") or reduce(dict.get, context["query_text_path"].split("."), body)
        except (KeyError, TypeError, AssertionError):
            return seen.answer(400, REFUSAL)
        seen.body = lines(without(body, "ext"))
        status, reply, headers = seen.ask_the_cluster()
        reranked.append(len(json.loads(reply).get("hits", {}).get("hits", ())))
        return seen.answer(status, reply, headers) if reranked[-1] or takes_no_hits else seen.answer(500, {})

    return imitate


def assert_has_keys(result):
    assert result["meta"]["topics"]["status"] == "complete"
    assert len(counts(result)) >= 3


@pytest.mark.parametrize("context", [{"query_text": "jaguar"}, {"query_text_path": "query.multi_match.query"}])
def test_a_reranker_gets_only_the_hits_of_the_search_itself(gated, gate, big, context):
    gate.fault = reranker(reranked := [])
    assert_has_keys(facet(gated, big, ext={"rerank": {"query_context": context}}, headers=new_caller()))
    assert sum(reranked) == 10


def test_calls_that_leave_the_query_out_still_give_the_reranker_its_context(gated, gate, big):
    gate.fault = reranker([])
    rising = {"significant_terms": KEYS["t"]["terms"]}
    body = {"query": JAGUAR, "ext": RERANK, "aggs": {"r": rising, "all": {"global": {}, "aggs": KEYS}}}
    results = gated.json(f"/{big}/_search", body, headers=new_caller())["aggregations"]
    assert_has_keys(results["all"]["t"])
    assert results["r"]["meta"]["topics"] == {"status": "complete"}


def test_a_reranker_that_fails_without_hits_gets_some(gated, gate, cluster):
    gate.fault = reranker([], takes_no_hits=False)
    with corpus.indexed(cluster, corpus.documents()) as index:
        assert_has_keys(facet(gated, index, ext=RERANK))


def only_a_bare_query(seen):
    """As `ext.mmr`, which takes no query around its `knn`."""
    return "/_search" in seen.path and json.loads(seen.body)["query"] != JAGUAR and seen.answer(400, REFUSAL)


def no_sequence_numbers(seen):
    return b"_seq_no" in seen.body and seen.answer(400, REFUSAL)


@pytest.mark.parametrize("fault", [only_a_bare_query, no_sequence_numbers])
def test_a_search_that_cannot_be_sampled_gets_the_keys_of_its_top_hits(gated, gate, cluster, fault):
    with corpus.indexed(cluster, corpus.documents(cars=90, cats=70)) as index:
        gate.fault = fault
        assert_has_keys(facet(gated, index))


@pytest.mark.parametrize("is_default", [True, False])
def test_a_collapse_processor_does_not_empty_the_facet(sidecar, cluster, is_default):
    documents = {name: {**one, "pair": int(name) // 2} for name, one in corpus.documents().items()}
    cluster.json("/_search/pipeline/pairs", {"response_processors": [{"collapse": {"field": "pair"}}]}, method="PUT")
    with corpus.indexed(cluster, documents, **{"search.default_pipeline": "pairs" if is_default else "_none"}) as index:
        result = facet(sidecar, index, params="" if is_default else "search_pipeline=pairs")
    cluster.json("/_search/pipeline/pairs", method="DELETE")
    # Only a pipeline that has folded hits without source shows that it collapses, and does not truncate.
    assert (result["meta"]["topics"]["status"], len(counts(result)) >= 3) == (
        "complete" if is_default else "capped",
        True,
    )


SEMANTIC = {"semantic": {"field": "meaning", "query": "jaguar"}}


@pytest.fixture
def semantic_text(gate, cluster):
    """An index whose field `meaning` is called `text`, can be read, and matches no phrase."""

    def like_elasticsearch(seen):
        for query in (SEMANTIC, {"match": {"meaning": "jaguar"}}):
            seen.body = seen.body.replace(compact(query), compact(JAGUAR))

    def compact(query):
        return json.dumps(query, separators=(",", ":")).encode()

    gate.fault = like_elasticsearch
    mappings = {"properties": {**corpus.MAPPINGS["properties"], "meaning": {"type": "text", "index": False}}}
    documents = {name: {**one, "meaning": one["body"]} for name, one in corpus.documents().items()}
    with corpus.indexed(cluster, documents, mappings) as index:
        yield index


def test_the_field_of_a_semantic_query_yields_to_the_other_text_fields(gated, cluster, semantic_text):
    assert len(counted_and_clicked(gated, semantic_text, SEMANTIC)) >= 3
    clicked = {"bool": {"must": SEMANTIC, "filter": key("jungle")}}
    assert total(gated, semantic_text, clicked) == total(cluster, semantic_text, phrase("jungle"))


def test_a_match_on_a_semantic_field_is_told_to_set_fields(gated, semantic_text):
    query = {"match": {"meaning": "jaguar"}}
    status = facet(gated, semantic_text, query)["meta"]["topics"]
    assert (status["status"], "`fields`" in status["reason"]) == ("skipped", True)
    assert_has_keys(facet(gated, semantic_text, query, "topics.fields=body"))
