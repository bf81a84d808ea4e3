"""Programs written against `clustering.__all__` of release 0.1.0 keep working. Add to these facts; change none."""

import dataclasses
import inspect
import time

import pytest

import clustering
from tests.support import corpus

REQUIRED = inspect.Parameter.empty

# For each callable: the arguments that may be given by position, in order, and those given by name only.
ARGUMENTS = {
    "cluster": (
        {"hits": REQUIRED, "query": ""},
        {
            "algorithm": "ants",
            "budget": 2.0,
            "deadline": None,
            "language": None,
            "model": None,
            "stop_words": (),
            "blocked_labels": (),
            "clock": time.monotonic,
        },
    ),
    "matching": ({"hits": REQUIRED, "description": REQUIRED, "query": ""}, {"language": None}),
    "cluster_vectors": ({"rows": REQUIRED}, {"iterations": 1_000_000, "seed": 0}),
    "warm_up": ({"model": None}, {}),
    "check_options": ({"algorithm": "ants", "model": None, "language": None}, {}),
    "Hit": ({"title": "", "snippet": "", "language": None}, {}),
    "Topic": ({"label": REQUIRED, "members": REQUIRED, "score": REQUIRED, "topics": ()}, {}),
    "Result": (
        dict.fromkeys(("topics", "other", "status", "reason", "algorithm", "iterations", "languages"), REQUIRED),
        {},
    ),
}
HITS = [clustering.Hit(one["title"], one["body"]) for one in corpus.documents().values()]


def test_the_names_and_constants():
    assert {*ARGUMENTS, "ALGORITHMS", "MAX_CHARS", "MAX_HITS"} <= set(clustering.__all__)
    assert clustering.ALGORITHMS[:3] == ("ants", "ants-2007", "csabc")
    assert (clustering.MAX_HITS, clustering.MAX_CHARS) == (2000, 1000)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments_keep_their_names_order_and_defaults_and_new_ones_are_optional(name):
    by_position, by_name = ARGUMENTS[name]
    parameters = inspect.signature(getattr(clustering, name)).parameters
    positional = [one.name for one in parameters.values() if one.kind is one.POSITIONAL_OR_KEYWORD]
    assert positional[: len(by_position)] == list(by_position)
    released = by_position | by_name
    assert {key: parameters[key].default for key in released} == released
    assert all(one.default is not REQUIRED for key, one in parameters.items() if key not in released)


@pytest.mark.parametrize("algorithm", ["ants", "ants-2007", "csabc"])
def test_a_result_is_a_plain_value_of_the_same_types(algorithm):
    result = clustering.cluster(HITS, "jaguar", algorithm=algorithm, budget=30)
    assert (result.status, result.reason, result.algorithm) == ("complete", None, algorithm)
    assert (type(result.iterations), result.languages) == (int, ("English",))
    assert result.topics
    for topic in result.topics:
        assert [type(part) for part in dataclasses.astuple(topic)[:4]] == [str, tuple, float, tuple]
        assert list(topic.members) == sorted({int(member) for member in topic.members})
        assert 0 <= topic.score <= 1
    sizes = [len(topic.members) for topic in result.topics]
    assert sizes == sorted(sizes, reverse=True)
    placed = {member for topic in result.topics for member in topic.members}
    assert result.other == tuple(at for at in range(len(HITS)) if at not in placed)
    assert result in {dataclasses.replace(result)}


def test_the_other_functions():
    texts = ["Jaguar engines for sale", clustering.Hit(["Jaguar"], ["a spotted cat"], "en"), "An engine"]
    assert clustering.matching(texts, "jaguar engine", "jaguar", language="English") == [0, 2]
    rows = [[centre + step / 100, centre] for centre in (0, 10) for step in range(20)]
    found = clustering.cluster_vectors(rows, iterations=20_000, seed=1)
    assert (len(found), min(found)) == (40, 0)
    assert not set(found[:20]) & set(found[20:])
    assert clustering.check_options("csabc", None, "de") is None


@pytest.mark.parametrize(
    "call",
    [
        lambda: clustering.cluster(["text"], algorithm="bees"),
        lambda: clustering.cluster(["text"] * 2001),
        lambda: clustering.check_options(algorithm="bees"),
        lambda: clustering.check_options(language="Elvish"),
    ],
)
def test_a_bad_argument_is_a_value_error(call):
    with pytest.raises(ValueError, match=r"bees|2,?001|Elvish"):
        call()
