"""`_topics.all` in a `query_string`, beside a real keyword field that holds the same phrases."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import corpus
from tests.support.all_matches import ALL, facet
from tests.support.searches import counts, error_of, ids

REAL = "real"
KEYS = ("flat tyre", "child seat", "engine oil", "brakes")
MAPPINGS = {"properties": {"body": {"type": "text"}, "wheels": {"type": "integer"}, REAL: {"type": "keyword"}}}


@pytest.fixture(scope="module")
def garage(cluster):
    """A document for each vehicle and each set of the keys, and one without text."""
    sets = [keys for size in range(len(KEYS) + 1) for keys in itertools.combinations(KEYS, size)]
    documents = {"empty": {"wheels": 0}}
    for (vehicle, wheels), keys in itertools.product({"bike": 2, "car": 4, "red van": 6}.items(), sets):
        phrases = [vehicle, *keys]
        words = " ".join(phrases).split()
        documents[" ".join(phrases)] = {"body": " with ".join(phrases), "wheels": wheels, REAL: phrases + words}
    with corpus.indexed(cluster, documents, MAPPINGS) as name:
        yield name


@pytest.fixture(scope="module")
def same_hits(sidecar, cluster, garage):
    """Sends a query for both fields, where `@` stands for the field. Returns how many hits both have."""

    def compare(text, **options):
        found = []
        for server, field in ((sidecar, ALL), (cluster, REAL)):
            query = {"query_string": {"query": text, "analyze_wildcard": True, **options}}
            body = json.loads(json.dumps({"query": query, "size": 100}).replace("@", field))
            found.append(set(ids(server.json(f"/{garage}/_search", body))))
        assert found[0] == found[1]
        return len(found[0])

    return compare


@pytest.mark.parametrize(
    "text",
    [
        r"@:flat\ tyre",
        r'@:("flat\ tyre" OR "child\ seat")',
        'body:bike AND @:("flat tyre" OR "child seat")',
        'NOT @:"flat tyre"',
        '* AND -@:"flat tyre" AND @:"brakes"',
        "@:*",
        "NOT _exists_:@",
        "wheels:[3 TO 5] AND @:brakes",
        "wheels:>-1 AND wheels:[+3 TO 5} AND @:brakes",
        'wheels:>=4 && !@:brakes || @:"child seat"',
        "car - bike @:brakes",
        "bi* @:brakes^2",
        "body:(bike OR @:brakes)",
        "@:(flat tyre)",
        '+@:"flat tyre" @:brakes',
        '@:"flat tyre" AND @:brakes OR @:"child seat"',
    ],
)
def test_what_a_dashboard_sends_has_the_hits_of_a_real_field(same_hits, text):
    assert 0 < same_hits(text) < 49


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("flat tyre", {"default_operator": "and"}),  # `is`
        ('"flat tyre" "engine oil"', {}),  # `in`
        ('NOT("flat tyre" "engine oil")', {}),  # `notIn`
        ("brakes AND body:bike", {}),
    ],
)
@pytest.mark.parametrize("field", ["@", "@^1.0"])
def test_spring_data_names_the_field_apart(same_hits, text, options, field):
    assert 0 < same_hits(text, fields=[field], **options) < 49


def test_a_word_that_the_analyzer_drops_is_passed_over(same_hits):
    assert same_hits("body:& AND @:brakes") == 24


def test_a_key_adds_nothing_to_a_score(sidecar, garage):
    def scores(text):
        reply = sidecar.json(f"/{garage}/_search", {"query": {"query_string": {"query": text}}, "size": 100})
        return {hit["_id"]: hit["_score"] for hit in reply["hits"]["hits"]}

    narrowed = scores(f"body:bike AND {ALL}:brakes")
    assert len(narrowed) == 8
    assert narrowed.items() < scores("body:bike").items()


def lists_of(clause):
    modified = st.tuples(st.sampled_from(["", "", "", "+", "-", "NOT ", "!"]), clause).map("".join)
    joined = st.tuples(st.sampled_from([" ", " ", " AND ", " OR ", " && ", " || "]), modified).map("".join)
    return st.tuples(modified, st.lists(joined, max_size=3).map("".join)).map("".join)


KEY = st.sampled_from(['"flat tyre"', r"child\ seat", "brakes", "engine oil", "*"])
LEAF = st.one_of(
    st.sampled_from(['@:"flat tyre"', r"@:child\ seat", "@:brakes", "bike", "red van", "body:car", "wheels:>3", "va*"]),
    lists_of(KEY).map("@:({})".format),
)


@settings(max_examples=80)
@given(text=lists_of(st.one_of(LEAF, lists_of(LEAF).map("({})".format))), operator=st.sampled_from(["AND", "OR"]))
def test_operators_mean_what_they_mean_to_lucene(same_hits, text, operator):
    same_hits(text, default_operator=operator, default_field="body")


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize("missing_order", ["default", "first", "LAST"])
def test_composite_counts_the_documents_without_text_where_a_real_field_does(
    sidecar, cluster, garage, order, missing_order
):
    def pages(server, field, size):
        source = {"field": field, "order": order, "missing_bucket": True, "missing_order": missing_order}
        composite, seen = {"size": size, "sources": [{"k": {"terms": source}}]}, []
        while True:
            reply = server.json(f"/{garage}/_search", {"size": 0, "aggs": {"c": {"composite": composite}}})
            page = reply["aggregations"]["c"]
            if not page["buckets"]:
                return seen
            seen += [(one["key"]["k"], one["doc_count"]) for one in page["buckets"]]
            composite["after"] = page["after_key"]

    ours, theirs = pages(sidecar, ALL, 1), pages(cluster, REAL, 100)
    assert len(ours) == len(set(ours)) > 1
    assert (None, 1) in ours
    assert [key is None for key, _ in (ours[0], ours[-1])] == [key is None for key, _ in (theirs[0], theirs[-1])]


def test_a_key_stays_ticked_and_the_query_keeps_its_name(sidecar, garage):
    query = {"query_string": {"query": rf"body:bike AND {ALL}:flat\ tyre", "_name": "mine"}}
    assert counts(facet(sidecar, garage, query))["flat tyre"] == 8
    hits = sidecar.json(f"/{garage}/_search", {"query": query})["hits"]["hits"]
    assert [hit["matched_queries"] for hit in hits] == [["mine"]] * 8


@pytest.mark.parametrize(
    "options",
    [
        {"query": f"{ALL}:brak*"},
        {"query": f"{ALL}:brakes~1"},
        {"query": f"{ALL}:/brakes?/"},
        {"query": f"{ALL}:[a TO c]"},
        {"query": f'{ALL}:"brakes'},
        {"query": f"({ALL}:brakes"},
        {"query": f"{ALL}:brakes AND"},
        {"query": f"{ALL}:brakes^1.2.3"},
        {"query": "(" * 500 + f"{ALL}:brakes" + ")" * 500},
        {"query": f"{ALL}:brakes AND _topics:brakes"},
        {"query": f"{ALL}:brakes {ALL}:bike", "minimum_should_match": 2},
        {"query": "brakes", "fields": ["body", ALL]},
    ],
    ids=lambda options: options["query"][:40],
)
def test_what_is_no_selection_is_refused(sidecar, garage, options):
    status, reason = error_of(sidecar.post(f"/{garage}/_search", {"query": {"query_string": options}}))
    assert status == 400
    assert "this [query_string]" in reason


@pytest.mark.parametrize("route", ["_delete_by_query", "_update_by_query"])
@pytest.mark.parametrize("options", [{"query": f"NOT {ALL}:brakes"}, {"query": "NOT brakes", "fields": [ALL]}])
def test_a_write_by_query_cannot_select_in_a_query_string(gated, gate, route, options):
    assert error_of(gated.post(f"/none/{route}", {"query": {"query_string": options}}))[0] == 400
    assert not gate.callers()
