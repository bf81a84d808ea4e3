"""What only Searchkit does: it filters inside `query`, and has a search box in each facet."""

from tests.e2e.frontends.pages import all_ids


def test_without_facet_fields_the_narrowed_search_has_topics_of_its_own(open_page, sidecar):
    page = open_page("searchkit", "or", sidecar)
    page.search("jaguar")
    red = page.click("colour", "red")
    reds = all_ids(page, red)
    assert len(red.topics) >= 2
    for topic, count in red.topics.items():
        view = page.click("_topics", topic)
        assert view.total == count
        assert all_ids(page, view) < reds
        assert page.click("_topics", topic) == red


def test_the_facets_search_box_finds_topics_that_can_be_clicked(open_page, steady_sidecar):
    page = open_page("searchkit", "or", steady_sidecar)
    start = page.search("jaguar")
    topic = max(start.topics, key=start.topics.get)
    typed = topic[:2].lower()

    found = page.search_facet("_topics", typed).topics
    assert found == {key: count for key, count in start.topics.items() if key.lower().startswith(typed)}
    assert page.search_facet("_topics", "qz").topics == {}
    assert page.click("_topics", topic).total == found[topic]


def test_from_three_letters_the_box_looks_inside_a_label(open_page, steady_sidecar):
    page = open_page("searchkit", "or", steady_sidecar)
    start = page.search("jaguar")
    # Searchkit's pattern only steps over words of plain letters.
    phrases = [key for key in start.topics if " " in key and key.replace(" ", "").isalpha()]
    topic = max(phrases, key=lambda key: len(key.split()[-1]))
    typed = topic.split()[-1].lower()

    found = page.search_facet("_topics", typed).topics
    assert topic in found
    assert found == {key: start.topics[key] for key in found if typed in key.lower()}
