"""`significant_terms` on `_topics.all`, beside a real keyword field that holds the same phrases."""

import json
import random
import uuid

import pytest

from sidecar.topics.large_sample.counts import MANY
from tests.support import corpus
from tests.support.all_matches import ALL, key, narrowed, phrase, total
from tests.support.searches import lines

USUAL = ["late delivery", "damaged parcel", "refund request", "wrong size", "gift card", "loyalty points"]
OPENINGS = ["We wrote about the {}.", "There is still no answer on my {}.", "Please look into this {}."]
MONTHS = ["January", "February", "March", "April"]
WEEK = {"range": {"day": {"gte": 63}}}
MONTH = {"range": {"day": {"gte": 42}}}
MAPPINGS = {
    "properties": {
        "title": {"type": "text", "analyzer": "english"},
        "body": {"type": "text", "analyzer": "english"},
        "day": {"type": "integer"},
        "shop": {"type": "keyword"},
        "real": {"type": "keyword"},
    }
}


def complaints():
    """Ten weeks. The last has an event with many words, a small spike, and new dates like every week."""
    chance = random.Random(1)

    def one(day, subject, more=""):
        dated = f" Sent on {'Monday' if day >= 63 else 'Friday'}, {day % 21 + 1} {MONTHS[day // 21]}."
        body = chance.choice(OPENINGS).format(subject) + more + dated
        return {"title": subject.capitalize(), "body": body, "day": day, "shop": chance.choice("ab"), "real": subject}

    words = [" It began with smoke.", " The charger was scorched.", " We called the firefighters."]
    documents = [
        *(one(day, chance.choice(USUAL)) for day in range(70) for _ in range(30)),
        *(one(63 + n % 7, "battery fire", "".join(chance.sample(words, 2))) for n in range(30)),
        *(one(63 + n % 7, "flat tyre") for n in range(8)),
        *(one(day, "flat tyre") for day in (3, 20, 50)),
    ]
    return {str(number): document for number, document in enumerate(documents)}


@pytest.fixture(scope="module")
def index_settings(kind):
    without_stemming = {"analyzer": {"english": {"type": "standard", "stopwords": "_english_"}}}
    return {"number_of_shards": 1} | ({} if kind.has("analysis-common") else {"analysis": without_stemming})


@pytest.fixture(scope="module")
def shop(cluster, index_settings):
    with corpus.indexed(cluster, complaints(), MAPPINGS, **index_settings) as name:
        yield name


def rising(field=ALL, **options):
    return {"significant_terms": {"field": field, **options}}


def ask(server, index, aggregation, query=WEEK, params="", headers=None, **body):
    body = {"size": 0, "query": query, "aggs": {"r": aggregation}, **body}
    [result] = server.json(f"/{index}/_search?{params}", body, headers=headers)["aggregations"].values()
    return result


def keys(result):
    return [one["key"].lower() for one in result["buckets"]]


def comparable(node):
    """Without our status, with the keys in lower case, and with scores that compare but for rounding."""
    if isinstance(node, dict):
        return {name: comparable(value) for name, value in node.items() if name != "meta"}
    if isinstance(node, list):
        return list(map(comparable, node))
    return node.lower() if isinstance(node, str) else round(node, 9)


def test_each_thing_that_rose_has_one_key_and_no_date_has_any(sidecar, shop):
    result = ask(sidecar, shop, rising(background_filter=MONTH))
    assert keys(result) == ["battery fire", "flat tyre"]
    assert result["meta"] == {"topics": {"status": "complete"}}


@pytest.mark.parametrize("background", [None, MONTH, {"range": {"day": {"lt": 63}}}, key("late delivery")])
def test_both_counts_are_exact(sidecar, cluster, shop, background):
    result = ask(sidecar, shop, rising(**{"background_filter": background} if background else {}))
    background = background or {"match_all": {}}
    assert (result["doc_count"], result["bg_count"]) == (total(cluster, shop, WEEK), total(sidecar, shop, background))
    assert "battery fire" in keys(result)
    for one in result["buckets"]:
        assert one["doc_count"] == total(sidecar, shop, narrowed(key(one["key"]), query=WEEK))
        assert one["bg_count"] == total(sidecar, shop, narrowed(phrase(one["key"]), query=background))


@pytest.mark.parametrize(
    "options",
    [
        {"size": 2},
        {"size": 1, "jlh": {}},
        {"size": 2, "percentage": {}, "background_filter": MONTH},
        {"size": 2, "background_filter": {"range": {"day": {"lt": 63}}}},
        {"size": 1, "min_doc_count": 9},
        {"size": 1, "exclude": "[bB]attery.*"},
        {"include": ".*tyre"},
        {"include": ["flat tyre", "gift card", "wrong size", "no such words"]},
    ],
)
def test_the_reply_is_that_of_a_real_field(sidecar, cluster, shop, options):
    def reply(server, field):
        aggs = {"r": {**rising(field, **options), "aggs": {"shops": {"terms": {"field": "shop"}}}}}
        return server.json(f"/{shop}/_search?typed_keys", {"size": 0, "query": WEEK, "aggs": aggs})["aggregations"]

    real = reply(cluster, "real")
    assert real["sigsterms#r"]["buckets"]
    assert comparable(reply(sidecar, ALL)) == comparable(real)


@pytest.mark.parametrize(
    ("query", "parent"),
    [
        ({"match_all": {}}, {"filter": WEEK}),
        (WEEK, {"terms": {"field": "shop"}}),
        ({"match_all": {}}, {"range": {"field": "day", "ranges": [{"from": 63, "to": 66}, {"from": 66}]}}),
    ],
)
def test_under_a_parent_the_keys_are_ranked_in_each_bucket(sidecar, cluster, shop, query, parent):
    def reply(server, field):
        return comparable(ask(server, shop, {**parent, "aggs": {"r": rising(field, size=1)}}, query))

    assert reply(sidecar, ALL) == reply(cluster, "real")


def test_where_nothing_rose_there_are_no_buckets(sidecar, shop):
    for query in ({"match_all": {}}, {"range": {"day": {"gte": 7, "lt": 14}}}, {"match_none": {}}):
        result = ask(sidecar, shop, {**rising(), "meta": {"mine": 1}}, query)
        assert (result["buckets"], result["bg_count"]) == ([], len(complaints()))
        assert result["meta"] == {"mine": 1, "topics": {"status": "complete"}}


def test_a_ticked_key_stays_though_it_did_not_rise(sidecar, cluster, shop):
    result = ask(sidecar, shop, rising(size=2), post_filter=key("gift card"))
    assert keys(result) == ["battery fire", "gift card"]
    assert result["buckets"][1]["bg_count"] == total(cluster, shop, phrase("gift card"))


@pytest.mark.parametrize(
    ("aggregation", "named"),
    [
        (rising(chi_square={}), "chi_square"),
        (rising(gnd={}), "gnd"),
        (rising(jlh={}, percentage={}), "either"),
        (rising(size=0), "size"),
        (rising(missing="none"), "missing"),
        (rising(background_filter={"prefix": {ALL: "fl"}}), "prefix"),
        (rising(background_filter={"no_such_query": {}}), "failed to parse"),
        (rising("_topics"), "significant_terms"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(sidecar, shop, aggregation, named):
    reply = sidecar.post(f"/{shop}/_search", {"aggs": {"r": aggregation}})
    assert reply.status == 400
    assert named in reply.json()["error"]["reason"]


def own_searches(gate):
    return [record for record in gate.seen if b'"stats":["antfacets"]' in record.body]


@pytest.mark.parametrize("options", [{}, {"include": ["flat tyre"]}], ids=["chosen", "listed"])
def test_a_gates_filter_limits_the_background_and_no_caller_gets_anothers(gated, gate, cluster, shop, options):
    def limit_to_the_callers_shop(seen):
        if seen.body:
            body = json.loads(seen.body)
            seen.body = lines(
                {**body, "query": narrowed({"term": {"shop": seen.headers["Shop"]}}, query=body["query"])}
            )

    gate.fault = limit_to_the_callers_shop
    for name in "ab":
        result, own = ask(gated, shop, rising(**options), headers={"Shop": name}), {"term": {"shop": name}}
        assert result["bg_count"] == total(cluster, shop, own)
        assert result["buckets"]
        for one in result["buckets"]:
            assert one["bg_count"] == total(cluster, shop, narrowed(own, query=phrase(one["key"])))


def test_the_background_is_remembered_for_the_same_filter_only(gated, gate, shop):
    caller, sizes, calls = {"X-User": uuid.uuid4().hex}, [], []
    for options in ({}, {"size": 1}, {"background_filter": MONTH}):
        gate.clear()
        sizes.append(ask(gated, shop, rising(**options), headers=caller)["bg_count"])
        calls.append(bool(own_searches(gate)))
    assert calls == [True, False, True]
    assert sizes[0] == sizes[1] > sizes[2]


def test_under_global_the_background_is_remembered_for_the_same_fields_only(gated, cluster, index_settings):
    """The search's query then plays no part, except that it names the fields."""
    in_bodies = {f"more-{n}": {"title": "Note", "body": "It was a battery fire.", "day": 1} for n in range(5)}
    week = {"global": {}, "aggs": {"week": {"filter": WEEK, "aggs": {"r": rising()}}}}
    with corpus.indexed(cluster, complaints() | in_bodies, MAPPINGS, **index_settings) as index:
        for field, count in (("title", 30), ("body", 35)):
            result = ask(gated, index, week, {"match": {field: "fire"}})["week"]["r"]
            assert (keys(result)[0], result["buckets"][0]["bg_count"]) == ("battery fire", count)


def test_listed_keys_are_counted_while_another_facet_uses_up_the_budget(gated, gate, shop):
    gate.fault = lambda seen: b"random_score" in seen.body and seen.hang()
    aggs = {"usual": {"terms": {"field": ALL}}, "r": rising(include=["flat tyre"])}
    body = {"size": 0, "query": WEEK, "aggs": aggs}
    results = gated.json(f"/{shop}/_search?topics.budget=2", body, headers={"X-User": uuid.uuid4().hex})["aggregations"]
    assert results["usual"]["meta"]["topics"]["status"] == "failed"
    assert (keys(results["r"]), results["r"]["meta"]["topics"]["status"]) == (["flat tyre"], "complete")


@pytest.mark.parametrize("fails", [b'"fields":["', b'"filters":['])
def test_when_a_call_of_ours_fails_the_search_is_answered_without_keys(gated, gate, cluster, shop, fails):
    gate.fault = lambda seen: b'"stats"' in seen.body and fails in seen.body and seen.answer(500, {})
    result = ask(gated, shop, rising(), headers={"X-User": uuid.uuid4().hex})
    assert (result["meta"]["topics"]["status"], result["buckets"]) == ("failed", [])
    assert result["doc_count"] == total(cluster, shop, WEEK)


def test_the_counts_of_a_large_background_are_exact_too(sidecar, cluster, index_settings):
    older = {f"old{n}": {"title": "Flat tyre" if n % 5000 == 0 else "Late", "day": 0} for n in range(MANY)}
    with corpus.indexed(cluster, older | complaints(), MAPPINGS, **index_settings) as name:
        result = ask(sidecar, name, rising(size=40))
        assert result["bg_count"] == MANY + len(complaints())
        assert {"battery fire", "flat tyre"} <= set(keys(result))
        for one in result["buckets"]:
            assert one["bg_count"] == total(cluster, name, phrase(one["key"]))
