"""Seeded fuzzing of the parsers and rewriters. Bad input may be refused, but must never raise anything else."""

import base64
import contextlib
import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustering import Topic
from sidecar.config.settings import Settings
from sidecar.facet import lucene, mentions
from sidecar.facet.plan import plan
from sidecar.facet.resolution import Resolution
from sidecar.outcome import HitId, Outcome, WindowTopics
from sidecar.proxy.body import Inflater
from sidecar.routes.carrot2 import request as carrot2
from sidecar.search import filter_path, request, text
from sidecar.search.endpoints import Kind, Route
from sidecar.search.request import Search
from sidecar.wire import jsontext
from sidecar.wire.errors import BadRequest
from tests.support.searches import JAGUAR, topic

SETTINGS = Settings(upstream="http://127.0.0.1:1", facet_fields="brand")
OUTCOME = Outcome(
    "complete", "ants", top=WindowTopics([HitId("a", "1"), HitId("b", "1")], [Topic("Cars", (0, 1), 1.0)])
)

FACET = {"terms": {"field": "_topics", "size": 3, "order": {"m.max": "asc"}, "include": "C.*", "missing": "x"}}
SEED = {
    "query": {
        "bool": {
            "must": [JAGUAR, {"function_score": {"query": topic("Cars"), "functions": [{"filter": topic("Cars")}]}}],
            "should": {"query_string": {"query": "a:b", "fields": ["c^2"]}},
            "filter": [{"terms": {"_topics": ["Cars"]}}, {"knn": {"v": {"filter": {"exists": {"field": "_topics"}}}}}],
            "must_not": {"boosting": {"positive": {"term": {"brand": "a"}}, "negative": topic("Cars")}},
            "minimum_should_match": 1,
        }
    },
    "knn": [{"field": "v", "filter": [topic("Cars")]}],
    "rescore": {"query": {"rescore_query": {"match": {"_topics": {"query": "Cars"}}}}},
    "collapse": {"field": "a"},
    "aggs": {
        "f": {
            "filters": {"filters": {"a": topic("Cars")}},
            "aggs": {"t": {**FACET, "aggs": {"m": {"stats": {}}, "s": {"bucket_sort": {"sort": ["_key"], "size": 1}}}}},
        },
        "p": {"max_bucket": {"buckets_path": "f>_count"}},
    },
}
CARROT2 = {
    "query_hint": "a",
    "field_mapping": {"title": ["_source.a"]},
    "attributes": {"desiredClusterCount": 5},
    **dict.fromkeys(["search_request", "max_hits", "language", "algorithm", "create_ungrouped"]),
}

words = st.sampled_from(sorted({*re.findall(r'"([^"]*)"', json.dumps(SEED)), "wrapper", "nested", "sort", "pit"}))
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)


def documents(strings):
    def holders(inner):
        return st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=2)

    return st.recursive(scalars | strings, holders, max_leaves=6)


def places(node, path=()):
    yield path
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield from places(value, (*path, key))


def mutants(seed):
    def put(path, value):
        node = mutant = json.loads(json.dumps(seed))
        for key in path[:-1]:
            node = node[key]
        node[path[-1]] = value
        return mutant

    return st.builds(put, st.sampled_from(list(places(seed))[1:]), documents(words))


def test_the_seed_itself_is_planned():
    planned = plan(Search(("a",), {}, SEED), SETTINGS)
    assert (planned.refusal, len(planned.top.selections), planned.has_facets) == (None, 8, True)


@settings(max_examples=1500)
@given(mutants(SEED))
def test_a_search_is_refused_or_reaches_the_cluster_without_the_field(body):
    sent = json.dumps(body)
    planned = plan(Search(("a",), {}, body), SETTINGS)
    assert (
        mentions.find(Resolution(planned, OUTCOME if planned.window else None).body() if planned.rewrites else body)
        is None
    )
    assert planned.window is None or mentions.find(planned.window.body) is None
    assert json.dumps(body) == sent


@settings(max_examples=300)
@given(mutants(CARROT2))
def test_a_carrot2_request_is_read_or_refused(body):
    with contextlib.suppress(BadRequest):
        assert carrot2.from_body(body).query_hint == body["query_hint"]


tricky = st.text('{}[]",:/*\\ \né\ud800a', max_size=6)


@given(st.dictionaries(st.sampled_from(["a", "b", "c"]), documents(tricky)), st.booleans())
def test_spans_and_splices_agree_with_a_real_parser(document, pretty):
    data = jsontext.dumps(document, pretty=pretty)
    assert json.loads(data) == jsontext.loads(b"/* { */" + data + b"// [") == document
    spans = {span.key: json.loads(data[span.start : span.end]) for span in jsontext.children(data)}
    assert spans == {key: value for key, value in document.items() if isinstance(value, dict | list)}
    assert json.loads(jsontext.append(data, {"z": [1]}, pretty=pretty)) == {**document, "z": [1]}


def test_spans_hold_at_any_depth():
    deep = b'{"a":[' * 30 + b"]}" * 30
    assert list(jsontext.children(b'{"x":%s,"y":[]}' % deep)) == [("x", 5, 245), ("y", 250, 252)]


@pytest.mark.parametrize(("depth", "too_deep"), [(100, False), (101, True)])
def test_the_limit_on_depth(depth, too_deep):
    with pytest.raises(jsontext.TooDeep) if too_deep else contextlib.nullcontext():
        assert jsontext.loads_request(b'{"b":[],"a":' * (depth - 1) + b"{}" + b"}" * (depth - 1))


@given(st.lists(st.sampled_from([b"", b" ", b"{}", b'{"index":[1,null]}', b"[]", b"{", b"\xff", b"{}\r"]), max_size=6))
def test_an_msearch_is_put_together_as_it_was(lines):
    content = b"\n".join(lines)
    batch = request.parse(Route(Kind.MSEARCH), {}, content)
    assert batch.encode({}) == content
    assert len(batch.searches) <= len(lines) // 2


@settings(max_examples=500)
@given(st.text('ab_ :"\\()[]{}/*?+-!^~|&<>@#.,1é', max_size=14))
def test_small_languages_never_crash(syntax):
    assert set(text.find({"query_string": {"query": syntax}}).words) <= {*syntax, " "}
    assert not mentions.in_query_string(syntax)
    filtered = filter_path.apply({"a": [{"b": 1}]}, syntax)
    assert filter_path.apply(filtered, syntax) == filtered
    with contextlib.suppress(ValueError):
        assert type(lucene.matcher(syntax)("ab")) is bool


@given(st.lists(st.sampled_from(["{}", r"\u00{:02x}", r"\u00{:02X}"]), min_size=7, max_size=7), st.integers(0, 2))
def test_no_spelling_or_wrapping_hides_the_field(forms, wrappers):
    name = "".join(
        form.format(letter if form == "{}" else ord(letter)) for form, letter in zip(forms, "_topics", strict=True)
    )
    data = b'{"term": {"%s": "a"}}' % name.encode()
    for _ in range(wrappers):
        data = b'{"wrapper": {"query": "%s"}}' % base64.b64encode(data)
    assert mentions.may_name_it(data)
    assert mentions.find(jsontext.loads_request(data))


@given(st.lists(st.tuples(st.binary(max_size=9), st.integers(0, 400_000)), min_size=1, max_size=3), st.integers(1, 999))
def test_inflating_in_pieces_loses_nothing(members, step):
    plain = [pattern * times for pattern, times in members]
    packed, inflater = b"".join(gzip.compress(one, 1) for one in plain), Inflater("gzip")
    pieces = [piece for at in range(0, len(packed), step) for piece in inflater.feed(packed[at : at + step])]
    assert b"".join(pieces) == b"".join(plain)
