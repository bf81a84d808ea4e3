"""A key that ends in its own abbreviation selects either phrase."""

import pytest

from tests.support import corpus
from tests.support.all_matches import facet, key, total
from tests.support.searches import counts, ids

AGENCY = "Food Standards Agency (FSA)"
TEXTS = {
    "words": "A recall by the Food Standards Agency.",
    "short": "The FSA ordered a recall.",
    "both": "The Food Standards Agency (FSA) warned shoppers.",
    "pension": "Saving in a 401(k) plan.",
    "road": "Highway 401 is closed, says K.",
    "planet": "Mercury (planet) is near the sun.",
    "metal": "Mercury is a metal found on our planet.",
}
SELECTED = {AGENCY: {"words", "short", "both"}, "401(k)": {"pension"}, "Mercury (planet)": {"planet"}}


@pytest.fixture(scope="module")
def news(cluster):
    with corpus.indexed(cluster, {name: {"body": text} for name, text in TEXTS.items()}) as name:
        yield name


@pytest.mark.parametrize(("text", "expected"), SELECTED.items())
def test_only_a_bracketed_abbreviation_makes_two_phrases(sidecar, news, text, expected):
    assert set(ids(sidecar.json(f"/{news}/_search", {"query": key(text)}))) == expected
    assert total(sidecar, news, {"bool": {"must_not": key(text)}}) == len(TEXTS) - len(expected)


def test_a_document_with_both_phrases_is_counted_once(sidecar, news):
    result = facet(sidecar, news, {"match_all": {}}, terms={"include": list(SELECTED)})
    assert counts(result) == {text: len(expected) for text, expected in SELECTED.items()}


def test_the_selected_key_stays_a_bucket(sidecar, news):
    assert counts(facet(sidecar, news, {"match_all": {}}, post_filter=key(AGENCY)))[AGENCY] == 3
