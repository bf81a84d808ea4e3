"""The field `_topics.all`: selecting, aggregating and drilling down."""

import pytest

from tests.support import corpus
from tests.support.all_matches import (
    ALL,
    KEYS,
    MATCHES,
    counted_and_clicked,
    facet,
    key,
    many_documents,
    narrowed,
    phrase,
    total,
)
from tests.support.searches import (
    FACET,
    JAGUAR,
    NDJSON,
    counts,
    error_of,
    groups,
    ids,
    lines,
    point_in_time,
    topic,
    without,
)

GEARBOX = "automatic gearbox"


@pytest.fixture(scope="module")
def offered(sidecar, big):
    return counts(facet(sidecar, big))


def test_a_count_is_its_click_and_the_clusters_own_count_of_the_phrase(sidecar, cluster, big):
    found = counted_and_clicked(sidecar, big)
    assert found == {text: total(cluster, big, narrowed(phrase(text))) for text in found}
    assert 3 <= len(found) <= 10
    assert 100 < max(found.values()) <= 0.9 * MATCHES
    assert total(sidecar, big, narrowed({"terms": {ALL: list(found)}})) > 0.65 * MATCHES


@pytest.mark.parametrize(
    "clause",
    [
        key(GEARBOX),
        {"term": {ALL: {"value": "Automatic Gearbox", "boost": 9, "case_insensitive": True}}},
        {"terms": {ALL: [GEARBOX, "no such words"]}},
        {"match": {ALL: {"query": GEARBOX, "operator": "or"}}},
        {"match_phrase": {ALL: GEARBOX}},
    ],
)
def test_any_key_selects_its_phrase_and_adds_nothing_to_a_score(sidecar, cluster, big, clause):
    ours = sidecar.json(f"/{big}/_search", {"query": {"bool": {"must": [JAGUAR, clause]}}})
    theirs = cluster.json(f"/{big}/_search", {"query": narrowed(phrase(GEARBOX))})
    assert theirs["hits"]["total"]["value"] > 100
    assert without(ours, "took") == without(theirs, "took")


def test_a_selection_works_in_a_count_and_on_every_page_of_a_scroll(sidecar, cluster, big):
    wanted = ids(cluster.json(f"/{big}/_search", {"query": narrowed(phrase(GEARBOX)), "size": 1000}))
    assert sidecar.json(f"/{big}/_count", {"query": narrowed(key(GEARBOX))})["count"] == len(wanted)
    page, seen = sidecar.json(f"/{big}/_search?scroll=1m", {"query": narrowed(key(GEARBOX)), "size": 60}), []
    while ids(page):
        seen += ids(page)
        page = sidecar.json("/_search/scroll", {"scroll": "1m", "scroll_id": page["_scroll_id"]})
    assert sorted(seen) == sorted(wanted)


def test_a_point_in_time_is_counted_and_selected(sidecar, cluster, big):
    pit = point_in_time(cluster, big)
    reply = sidecar.json("/_search", {"pit": pit, "query": JAGUAR, "aggs": KEYS, "post_filter": key(GEARBOX)})
    found = counts(reply["aggregations"]["t"])
    assert len(found) >= 3
    assert found[GEARBOX] == reply["hits"]["total"]["value"] == total(cluster, big, narrowed(phrase(GEARBOX)))


def test_a_selection_in_the_query_drills_down_and_keeps_its_own_key(sidecar, big, offered):
    largest = max(offered, key=offered.get)
    inside = counted_and_clicked(sidecar, big, narrowed(key(largest)))
    assert inside.pop(largest) == offered[largest]
    assert len(inside.keys() - offered.keys()) >= 2
    assert max(inside.values()) <= 0.9 * offered[largest]


def test_a_selection_in_the_post_filter_holds_the_facet_still(sidecar, big, offered):
    assert counts(facet(sidecar, big, post_filter=key(next(iter(offered))))) == offered


def test_paging_and_sorting_change_no_key(sidecar, big, offered):
    assert counts(facet(sidecar, big, sort="price", size=3, **{"from": 50})) == offered
    assert counts(facet(sidecar, big, {"match_all": {}}, sort="price")) == counts(
        facet(sidecar, big, {"match_all": {}})
    )


def test_a_larger_size_only_adds_keys_and_they_are_ordered_by_count(sidecar, big):
    one, two, every = (facet(sidecar, big, terms={"size": size}) for size in (1, 2, 100))
    assert [len(counts(one)), len(counts(two))] == [1, 2]
    assert counts(one).items() < counts(two).items() < counts(every).items()
    assert list(counts(every).values()) == sorted(counts(every).values(), reverse=True)
    assert two["sum_other_doc_count"] > every["sum_other_doc_count"] == 0
    assert two["meta"]["topics"]["status"] == "complete"


def test_a_selected_key_stays_among_the_buckets_if_it_has_matches(sidecar, big, offered):
    chosen = {"terms": {ALL: ["chess gambit", "no such words"]}}
    shown = counts(facet(sidecar, big, terms={"size": 2, "min_doc_count": 5}, post_filter=chosen))
    assert shown == {**counts(facet(sidecar, big, terms={"size": 1})), "chess gambit": 1}
    assert counts(facet(sidecar, big, terms={"include": "chess.*"}, post_filter=key(GEARBOX))) == {}


def test_a_key_that_is_selected_in_another_case_is_not_offered_twice(sidecar, big, offered):
    first = next(iter(offered))
    shown = counts(facet(sidecar, big, post_filter=key(first.swapcase())))
    assert (shown[first.swapcase()], first in shown) == (offered[first], False)


@pytest.mark.parametrize("query", [{"match_all": {}}, {"bool": {"filter": {"term": {"subject": "cats"}}}}])
def test_a_search_without_text_gets_the_topics_of_its_index_or_category(sidecar, big, query):
    found = counted_and_clicked(sidecar, big, query)
    assert len(found) >= 3
    assert max(found.values()) <= 0.9 * total(sidecar, big, query)


def test_the_keys_stand_for_all_matches_and_not_only_the_best(sidecar, big):
    cars_first = {"bool": {"must": JAGUAR, "should": {"term": {"subject": {"value": "cars", "boost": 100}}}}}
    chosen = {"terms": {ALL: list(counts(facet(sidecar, big, cars_first)))}}
    for subject in ("cars", "cats", "mac"):
        assert total(sidecar, big, narrowed(chosen, {"term": {"subject": subject}})) > 50


def test_min_score_limits_the_matches_that_the_keys_come_from(sidecar, big):
    query = {
        "bool": {"must": JAGUAR, "should": {"constant_score": {"filter": {"term": {"subject": "mac"}}, "boost": 9}}}
    }
    found = counts(facet(sidecar, big, query, min_score=9))
    assert len(found) >= 3
    assert max(found.values()) <= 0.9 * 180


def test_no_key_repeats_a_bucket_of_a_real_facet(sidecar, cluster):
    mappings = {"properties": {**corpus.MAPPINGS["properties"], "brand": {"type": "keyword"}}}
    with corpus.indexed(cluster, many_documents(), mappings) as index:
        first = next(iter(counts(facet(sidecar, index))))
        cluster.json(f"/{index}/_doc?refresh", {"brand": first.upper()})
        brands = {"all": {"global": {}, "aggs": {"b": {"terms": {"field": "brand"}}}}}
        alone, beside = {"query": JAGUAR, "aggs": KEYS}, {"query": JAGUAR, "aggs": {**KEYS, **brands}}

        def keys_of(reply):
            return counts(reply["aggregations"]["t"])

        assert first in keys_of(sidecar.json(f"/{index}/_search", alone))
        assert first not in keys_of(sidecar.json(f"/{index}/_search", beside))
        assert first in keys_of(sidecar.json(f"/{index}/_search", {**beside, "post_filter": key(first)}))
        both = sidecar.post(f"/{index}/_msearch", body=lines({}, beside, {}, alone), headers=NDJSON).json()["responses"]
        assert keys_of(both[0]) == keys_of(both[1])
        assert first not in keys_of(both[1])


def test_the_topics_key_comes_only_when_it_is_asked_for(sidecar, big):
    for body in ({"query": JAGUAR, "aggs": KEYS}, {"query": narrowed(key(GEARBOX))}):
        assert "topics" not in sidecar.json(f"/{big}/_search", body)
        assert sidecar.json(f"/{big}/_search?topics=true", body)["topics"]["buckets"]


def test_a_selection_narrows_the_window_of_the_top_hits_as_any_filter_does(sidecar, big):
    ours, theirs = (
        sidecar.json(f"/{big}/_search?topics=true&topics.window=200", {"query": narrowed(clause), "aggs": FACET})
        for clause in (key("spotted fur"), phrase("spotted fur"))
    )
    assert ours["topics"]["window"] == ours["hits"]["total"]["value"] < 200
    assert groups(ours) == groups(theirs)
    assert ours["aggregations"] == theirs["aggregations"]


def test_the_keys_drill_down_into_a_topic_of_the_top_hits(sidecar, web, topics):
    label, members = next(iter(topics.items()))
    found = counted_and_clicked(sidecar, web, narrowed(topic(label)))
    assert found
    assert max(found.values()) < len(members)


def test_the_fields_come_from_the_parameter_or_else_the_query(sidecar, cluster, big):
    in_titles = {"match": {"title": "jaguar"}}
    assert total(sidecar, big, narrowed(key(GEARBOX), query=in_titles)) == 0
    wanted = total(cluster, big, phrase(GEARBOX))
    assert total(sidecar, big, narrowed(key(GEARBOX), query=in_titles), "topics.fields=body") == wanted
    assert total(sidecar, big, {"match": {ALL: GEARBOX}}) == wanted
    assert total(sidecar, big, key(GEARBOX), "topics.fields=ti*") == 0


def test_each_item_of_an_msearch_is_answered_or_refused_in_its_place(sidecar, big, offered):
    bodies = [{"query": JAGUAR, "aggs": KEYS}, {"query": {"prefix": {ALL: "a"}}}, {"query": key("chess gambit")}]
    content = lines(*(line for body in bodies for line in ({"index": big}, body)))
    counted, refused, selected = sidecar.post("/_msearch", body=content, headers=NDJSON).json()["responses"]
    assert (counts(counted["aggregations"]["t"]), refused["status"], len(ids(selected))) == (offered, 400, 1)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"aggs": {"t": {"terms": {"field": ALL, "missing": "x"}}}}, "[missing] cannot be used on [_topics.all]"),
        ({"aggs": {"t": {"missing": {"field": ALL}}}}, "[missing]"),
        ({"aggs": {"t": {"value_count": {"field": ALL}}}}, "[value_count]"),
        ({"aggs": {ALL: KEYS["t"], "m": {"max_bucket": {"buckets_path": f"{ALL}>_count"}}}}, "[max_bucket]"),
        ({"sort": [ALL]}, "[sort]"),
        ({"query": {"prefix": {ALL: "a"}}}, "[prefix]"),
        ({"query": {"nested": {"path": "a", "query": key("a")}}}, "[nested]"),
        ({"query": {"query_string": {"query": f"{ALL}:car*"}}}, "[query_string]"),
        ({"query": {"terms": {ALL: {"index": "a", "id": "1", "path": "b"}}}}, "no lookup"),
        ({"query": {"terms": {ALL: list(range(257))}}}, "at most 256 keys"),
        ({"query": {"term": {"_topics.keyword": "a"}}}, "[_topics] and [_topics.all]"),
        ({"aggs": {"t": {"terms": {"field": f"{ALL}.keyword"}}}}, "[_topics] and [_topics.all]"),
    ],
)
def test_a_use_that_cannot_be_honoured_gets_400_with_the_reason(sidecar, web, body, named):
    status, reason = error_of(sidecar.post(f"/{web}/_search", body))
    assert status == 400
    assert named in reason


def test_a_write_by_query_never_reaches_the_cluster(gated, gate, web):
    query = {"bool": {"must_not": key("cars")}}
    for path, body in (
        (f"/{web}/_delete_by_query", {"query": query}),
        (f"/{web}/_update_by_query", {"query": query}),
        (f"/{web}/_delete_by_query?q=NOT+{ALL}:cars", None),
        ("/_reindex", {"source": {"index": web, "query": query}, "dest": {"index": f"{web}-copy"}}),
    ):
        status, reason = error_of(gated.post(path, body))
        assert (status, ALL in reason) == (400, True)
    assert gate.seen == []
