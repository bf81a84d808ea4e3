"""What `significant_terms` on `_topics.all` does not take for news, and how it keeps within the budget."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import corpus
from tests.support.all_matches import ALL
from tests.support.searches import NDJSON, lines

GOODS = str.split("kettle ladder helmet blanket printer mattress guitar camera wallet stroller toaster umbrella")
PARTS = str.split("handle lid cable strap hinge screen zipper wheel switch cover button frame label manual box spring")
FAULTS = str.split("cracked missing bent dirty loose faded scratched stuck torn rusty noisy wobbly")
TOWNS = str.split("Leeds Bristol Oxford Dover Derby Exeter York Bath Durham Luton Perth Truro")
MAIL = (
    "Dear {}, our office has moved to Mulberry Street. From now on, please send all letters and parcels to the new"
    " building in Mulberry Street, where the front desk is open from nine until five."
)
PANELS = {4: "battery fire", 5: "flat tyre", 6: "gas leak", 7: "oil spill"}
QUIET, MAILED, INITIALLED, SMALL_EVENT = range(4)
A_WEEK = 300

_TEXT = {"type": "text", "analyzer": "english"}
MAPPINGS = {"properties": {"title": _TEXT, "body": _TEXT, "week": {"type": "integer"}}}


def complaints():
    chance = random.Random(1)

    def one(week, news="", signature=""):
        goods, town = chance.choice(GOODS), chance.choice(TOWNS)
        faults = [f"The {part} was {chance.choice(FAULTS)}." for part in chance.sample(PARTS, 3)]
        body = " ".join([f"I bought the {goods} in {town}.", faults[0], news, *faults[1:], signature])
        return {"title": f"My {goods}", "body": body, "week": week}

    def about(week, subject):
        sentences = ["It is about the {}.", "We had a {} at home.", "Nobody warned of a {}.", "The {} upset us."]
        return one(week, chance.choice(sentences).format(subject))

    return [
        *(one(week) for week in range(14) for _ in range(A_WEEK)),
        *({"title": "New address", "body": MAIL.format(f"customer {n}"), "week": MAILED} for n in range(30)),
        *(about(MAILED, "charger") for _ in range(16)),
        *(one(INITIALLED, signature="JMR") for _ in range(30)),
        # Each of the two words has other uses, and too few of its documents are the event's.
        *(one(SMALL_EVENT, "There was a storm. It is about the ferry.") for _ in range(7)),
        *(about(week, word) for word in ("storm", "ferry") for week in range(4, 14) for _ in range(2)),
        *(about(week, subject) for week, subject in PANELS.items() for _ in range(30)),
    ]


@pytest.fixture(scope="module")
def shop(cluster):
    with corpus.indexed(cluster, dict(enumerate(complaints())), MAPPINGS, number_of_shards=1) as name:
        yield name


def search(week):
    return {"size": 0, "query": {"term": {"week": week}}, "aggs": {"r": {"significant_terms": {"field": ALL}}}}


def keys(reply):
    return [one["key"].lower() for one in reply["aggregations"]["r"]["buckets"]]


@pytest.mark.parametrize(
    ("week", "right"),
    [(QUIET, [[]]), (MAILED, [["charger"]]), (INITIALLED, [[]]), (SMALL_EVENT, [["storm"], ["ferry"]])],
    ids=["quiet", "copies of a mail", "initials", "words that rise only together"],
)
def test_an_event_has_one_key_and_nothing_else_has_any(sidecar, shop, week, right):
    assert keys(sidecar.json(f"/{shop}/_search", search(week))) in right


def test_each_panel_of_an_msearch_finds_its_own_spike(sidecar, shop):
    body = lines(*(part for week in PANELS for part in ({}, search(week))))
    replies = sidecar.post(f"/{shop}/_msearch", body=body, headers=NDJSON).json()["responses"]
    assert list(map(keys, replies)) == [[subject] for subject in PANELS.values()]


def test_panels_that_come_as_searches_of_their_own_do_too(sidecar, shop):
    searches = [{**search(week), "query": {"terms": {"week": [week]}}} for week in PANELS]  # none is remembered
    with ThreadPoolExecutor(len(searches)) as browser:
        replies = list(browser.map(lambda body: sidecar.json(f"/{shop}/_search", body), searches))
    assert list(map(keys, replies)) == [[subject] for subject in PANELS.values()]


def test_the_panels_of_an_msearch_share_one_sample_of_their_background(gated, gate, shop):
    body = lines(*(part for week in PANELS for part in ({}, search(week))))
    replies = gated.post(f"/{shop}/_msearch", body=body, headers=NDJSON).json()["responses"]
    assert all(map(keys, replies))
    draws = [one for one in gate.seen if b"random_score" in one.body]
    assert sum(b"match_all" in one.body for one in draws) == 1


def test_long_documents_get_a_smaller_sample_under_capped(sidecar, cluster):
    padding = " " + "-" * 50_000
    weeks = [one for one in complaints() if one["week"] in (QUIET, 4)]
    long = {number: {**one, "body": one["body"] + padding} for number, one in enumerate(weeks)}
    with corpus.indexed(cluster, long, MAPPINGS, number_of_shards=1) as name:
        reply = sidecar.json(f"/{name}/_search", search(4))
    topics = reply["aggregations"]["r"]["meta"]["topics"]
    assert (keys(reply), topics["status"]) == ([PANELS[4]], "capped")
    assert "the sample was cut" in topics["reason"]


def test_the_sample_is_read_from_the_field_that_the_query_names(gated, gate, shop):
    query = {"bool": {"must": {"match": {"body": "bought"}}, "filter": {"term": {"week": 4}}}}
    assert keys(gated.json(f"/{shop}/_search", {**search(4), "query": query})) == [PANELS[4]]
    assert not any(b'"title"' in one.body for one in gate.seen)
