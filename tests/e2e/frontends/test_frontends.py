"""Three real frontends, unmodified, with a facet on `_topics`. Labels are read from the page, never assumed."""

import itertools

import pytest

from tests.e2e.frontends.pages import all_ids
from tests.support import corpus

DOCUMENTS = corpus.documents()
JAGUARS = {key for key, document in DOCUMENTS.items() if document["subject"] != "kettle"}


def coloured(ids, colour):
    return {key for key in ids if DOCUMENTS[key]["colour"] == colour}


def without_zeros(counts):
    return {key: count for key, count in counts.items() if count}


def members_of(page, topics):
    """Click each topic by itself, and read all its pages."""
    members = {}
    for topic in topics:
        members[topic] = all_ids(page, page.click("_topics", topic))
        page.click("_topics", topic)
    return members


@pytest.fixture(params=["faceted-search or", "search-ui or", "search-ui and", "searchkit or", "searchkit and"])
def setup(request):
    return request.param.split()


@pytest.fixture
def operator(setup):
    return setup[1]


@pytest.fixture
def page(request, open_page, setup):
    # Searchkit alone puts its other facets' filters inside `query`, so it alone needs `facet_fields`.
    return open_page(*setup, request.getfixturevalue("steady_sidecar" if setup[0] == "searchkit" else "sidecar"))


@pytest.fixture
def start(page):
    view = page.search("jaguar")
    assert len(view.topics) >= 3
    return view


def test_the_facet_stands_beside_the_usual_results(page, start):
    assert all_ids(page, start) == JAGUARS
    assert start.colours == {colour: len(coloured(JAGUARS, colour)) for colour in ("red", "green", "blue")}
    assert all(0 < count < start.total for count in start.topics.values())


def test_each_topic_gives_as_many_hits_as_it_showed(page, start, operator):
    for topic, count in start.topics.items():
        view = page.click("_topics", topic)
        assert view.selected == [topic]
        assert len(all_ids(page, view)) == view.topics[topic] == count
        assert operator == "and" or view.topics == start.topics
        assert page.click("_topics", topic) == start


def test_two_topics_give_their_union_or_their_overlap(page, start, operator):
    members = members_of(page, start.topics)
    # The pair that overlaps most tells AND from OR best.
    one, other = max(itertools.combinations(members, 2), key=lambda pair: len(members[pair[0]] & members[pair[1]]))
    overlap = members[one] & members[other]

    first = page.click("_topics", one)
    assert first.topics.get(other, 0) == len(members[other] if operator == "or" else overlap)
    both = page.click("_topics", other)
    assert all_ids(page, both) == (members[one] | members[other] if operator == "or" else overlap)
    assert page.clear() == start


def test_a_topic_then_another_facet(page, start):
    topic = max(start.topics, key=start.topics.get)
    view = page.click("_topics", topic)
    members = all_ids(page, view)
    assert sum(view.colours.values()) == len(members)
    for colour, count in view.colours.items():
        narrowed = page.click("colour", colour)
        assert all_ids(page, narrowed) == coloured(members, colour)
        assert narrowed.total == narrowed.topics[topic] == count
        assert narrowed.colours == view.colours
        assert page.click("colour", colour) == view
    assert page.clear() == start


def test_another_facet_leaves_the_topics_as_they_were(page, start):
    members = members_of(page, start.topics)
    red = page.click("colour", "red")
    assert red.total == start.colours["red"]
    assert red.topics == without_zeros({topic: len(coloured(ids, "red")) for topic, ids in members.items()})
    for topic, count in red.topics.items():
        view = page.click("_topics", topic)
        assert view.total == count
        assert all_ids(page, view) == coloured(members[topic], "red")
        assert page.click("_topics", topic) == red
    assert page.clear() == start


def test_a_search_with_no_hits_has_an_empty_facet(page):
    view = page.search("xylophone")
    assert (view.total, view.topics) == (0, {})
