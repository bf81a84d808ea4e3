"""A floor on real labels: the demo's Wikipedia, against the model-labelled grades in `bench/grades`.

The built-in ranker was fitted to these grades too, so this guards against a loss. `bench.labels` measures quality.
"""

from statistics import fmean

import pytest

from bench import graded
from tests.support.all_matches import facet

[WIKIPEDIA] = (one for one in graded.collections(None) if one.name == "wikipedia")


@pytest.fixture(scope="module")
def lists(cluster, sidecar):
    """The facet of each search, by its words."""
    WIKIPEDIA.index(cluster.url)
    yield {search.words: facet(sidecar, WIKIPEDIA.name, search.query) for search in WIKIPEDIA.searches}
    cluster.request("DELETE", f"/{WIKIPEDIA.name}")


def keys_of(result):
    return [bucket["key"] for bucket in result["buckets"]]


@pytest.mark.parametrize(("kind", "good", "great"), [("short", 0.85, 3.3), ("questions", 0.7, 2.3)])
def test_most_keys_are_good(lists, kind, good, great):
    searches = (search for search in WIKIPEDIA.searches if search.kind == kind)
    rows = [graded.figures(list(map(search.grade, keys_of(lists[search.words])))) for search in searches]

    def mean(name):
        return fmean(row[name] for row in rows if name in row)

    assert mean("ungraded") < 0.2
    assert mean("good") >= good
    assert mean("great") >= great


def test_a_question_gets_its_answer_as_a_key(lists):
    assert any("supernova" in key.lower() for key in keys_of(lists["why do stars explode"]))
