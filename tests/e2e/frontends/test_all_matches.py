"""The three frontends, unmodified, with a facet on `_topics.all` and more matches than a window holds."""

import pytest

from tests.support.all_matches import ALL, MATCHES


@pytest.fixture
def open_big(open_page, sidecar, big):
    return lambda frontend, operator: open_page(frontend, operator, sidecar, ALL, big)


@pytest.mark.parametrize(
    "setup", ["faceted-search or", "search-ui or", "search-ui and", "searchkit or", "searchkit and"]
)
def test_the_facet_is_shown_clicked_and_cleared(open_big, setup):
    page = open_big(*setup.split())
    start = page.search("jaguar")
    assert start.total == MATCHES
    assert max(start.topics.values()) > 100
    for topic, count in list(start.topics.items())[:3]:
        view = page.click(ALL, topic)
        assert (view.selected, view.total, view.topics[topic]) == ([topic], count, count)
        assert sum(view.colours.values()) == count
        assert page.page(2).facets == view.facets
        if setup in ("faceted-search or", "search-ui or"):  # these select in `post_filter`
            assert view.topics == start.topics
        assert page.clear() == start


def test_searchkit_drills_down_with_the_operator_and(open_big):
    page = open_big("searchkit", "and")
    start = page.search("jaguar")
    first = max(start.topics, key=start.topics.get)
    inside = page.click(ALL, first)
    second = max(inside.topics.keys() - start.topics.keys(), key=inside.topics.get)
    deeper = page.click(ALL, second)
    assert sorted(deeper.selected) == sorted([first, second])
    assert deeper.total == inside.topics[second] < inside.total
    assert page.click(ALL, second) == inside
    assert page.clear() == start
