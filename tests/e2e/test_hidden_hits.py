"""The `topics` key holds nothing of a document that the search itself would not return."""

import pytest

from tests.support import corpus
from tests.support.all_matches import KEYS, key
from tests.support.searches import FACET, JAGUAR, counts, groups, ids, members, topic
from tests.support.sidecar import serving

CATS = {"term": {"subject": "cats"}}
RED = {"term": {"colour": "red"}}
CAT_IDS = {name for name, one in corpus.documents().items() if one["subject"] == "cats"}


def shown(reply):
    return members(reply["topics"]["other"]).union(*groups(reply).values())


def all_of(*filters):
    return {"bool": {"filter": list(filters)}}


@pytest.fixture(scope="module")
def of_cats(sidecar, web):
    """The topics of a search that filters in `query`."""
    found = groups(sidecar.json(f"/{web}/_search", {"query": {"bool": {"must": JAGUAR, "filter": CATS}}}))
    assert found
    return found


@pytest.mark.parametrize(
    "extra",
    [
        {"post_filter": CATS},
        {"post_filter": all_of(CATS, key("jungle")), "aggs": KEYS},
        {"post_filter": all_of(CATS, topic("jungle"))},
    ],
)
def test_the_key_has_only_what_post_filter_keeps(sidecar, web, of_cats, extra):
    reply = sidecar.json(f"/{web}/_search?topics=true", {"query": JAGUAR, **extra})
    assert (groups(reply), shown(reply)) == (of_cats, CAT_IDS)


def test_a_click_on_a_facet_does_not_count_as_leaving_out(cluster, web, topics):
    label = next(iter(topics))
    with serving(cluster.url, "--workers", 1, "--budget", 30, "--facet-fields", "colour") as sidecar:
        for clicks in (RED, key("jungle"), all_of({"match_all": {}}, RED, topic(label))):
            body = {"query": JAGUAR, "post_filter": clicks, "aggs": FACET}
            assert groups(sidecar.json(f"/{web}/_search?topics=true", body)) == topics


def test_beside_a_facet_that_counts_the_hidden_hits_there_is_no_key(sidecar, web, topics):
    body = {"query": JAGUAR, "post_filter": CATS, "aggs": FACET}
    unasked, asked = (sidecar.json(f"/{web}/_search{params}", body) for params in ("", "?topics=true"))
    assert counts(unasked["aggregations"]["t"]) == {label: len(hits) for label, hits in topics.items()}
    assert "topics" not in unasked
    assert (asked["topics"]["status"], shown(asked)) == ("skipped", set())
    assert "post_filter" in asked["topics"]["reason"]


def test_a_click_finds_the_hits_of_the_facets_bucket_or_else_of_the_keys(sidecar, web, topics, of_cats):
    expected = {**of_cats, **{label: hits & CAT_IDS for label, hits in topics.items()}}
    for label, hits in expected.items():
        body = {"query": JAGUAR, "post_filter": all_of(CATS, topic(label)), "size": 100}
        assert set(ids(sidecar.json(f"/{web}/_search?topics=false", body))) == hits
