"""Programs written against a released `clustering.__all__` keep working. Add to these facts; change none."""

import dataclasses
import inspect
import itertools
import time
from unittest.mock import ANY

import pytest

import clustering
from tests.support import clinic, corpus

REQUIRED = inspect.Parameter.empty

OPTIONS = {
    "algorithm": "ants",
    "budget": 2.0,
    "language": None,
    "model": None,
    "stop_words": (),
    "blocked_labels": (),
    "vocabulary": None,
    "hidden_labels": (),
    "profile": None,
}
TIMING = {"deadline": None, "clock": time.monotonic}

# For each callable: the arguments that may be given by position, in order, and those given by name only.
ARGUMENTS = {
    "cluster": ({"hits": REQUIRED, "query": ""}, OPTIONS | TIMING),
    "cluster_many": ({"hits": REQUIRED, "query": ""}, OPTIONS | {"progress": ANY}),
    "key_phrases": ({"hits": REQUIRED, "query": ""}, OPTIONS | TIMING | {"count": 30}),
    "telling_phrases": (
        {"hits": REQUIRED, "others": REQUIRED, "query": ""},
        {name: default for name, default in OPTIONS.items() if name != "algorithm"} | TIMING | {"count": 30},
    ),
    "learn": ({"hits": REQUIRED}, {"language": None, "stop_words": (), "progress": ANY}),
    "matching": (
        {"hits": REQUIRED, "description": REQUIRED, "query": ""},
        {"language": None, "model": None, "stop_words": (), "vocabulary": None},
    ),
    "cluster_vectors": ({"rows": REQUIRED}, {"iterations": 1_000_000, "seed": 0}),
    "warm_up": ({"model": None}, {}),
    "check_options": ({"algorithm": "ants", "model": None, "language": None}, {}),
    "Hit": ({"title": "", "snippet": "", "language": None, "weak": False}, {}),
    "Topic": ({"label": REQUIRED, "members": REQUIRED, "score": REQUIRED, "topics": ()}, {}),
    "Result": (
        dict.fromkeys(("topics", "other", "status", "reason", "algorithm", "iterations", "languages"), REQUIRED),
        {},
    ),
}
HITS = [clustering.Hit(one["title"], one["body"]) for one in corpus.documents().values()]
VOCABULARY = {"Woodland": ["amazon rainforest", "jungle"]}
IN_THE_WOODS = [at for at, hit in enumerate(HITS) if "Amazon rainforest" in hit.snippet or "jungle" in hit.snippet]


def test_the_names_and_constants():
    assert {*ARGUMENTS, "ALGORITHMS", "MAX_CHARS", "MAX_HITS", "Profile"} <= set(clustering.__all__)
    assert {"SAMPLE_CHARS", "SAMPLE_HITS"} <= set(clustering.__all__)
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


@pytest.mark.parametrize("count", [len(HITS), 2001])
def test_cluster_many_takes_any_number_of_hits_and_reports_its_progress(count):
    hits = list(itertools.islice(itertools.cycle(HITS), count))
    steps = []
    result = clustering.cluster_many(hits, "jaguar", progress=steps.append)
    assert (type(result), result.status, sum(steps)) == (clustering.Result, "complete", count)
    placed = {member for topic in result.topics for member in topic.members}
    assert placed
    assert sorted([*placed, *result.other]) == list(range(count))


def test_key_phrases_are_a_list_of_different_texts_and_no_more_than_were_asked_for():
    phrases = clustering.key_phrases(HITS, "jaguar", count=3, budget=30)
    assert (type(phrases), {type(phrase) for phrase in phrases}) == (list, {str})
    assert len(set(phrases)) == len(phrases) <= 3


def test_a_name_of_the_vocabulary_stands_for_the_hits_that_hold_its_phrases():
    for function in (clustering.cluster, clustering.cluster_many):
        topics = function(HITS, "jaguar", budget=30, vocabulary=VOCABULARY).topics
        assert [list(topic.members) for topic in topics if topic.label == "Woodland"] == [IN_THE_WOODS]
    assert clustering.key_phrases(HITS, "jaguar", budget=30, vocabulary=VOCABULARY)[0] == "Woodland"
    assert clustering.matching(HITS, "Woodland", "jaguar", vocabulary=VOCABULARY) == IN_THE_WOODS


def test_a_hidden_label_is_not_given_in_any_case():
    label = clustering.cluster(HITS, "jaguar", budget=30).topics[0].label
    topics = clustering.cluster(HITS, "jaguar", budget=30, hidden_labels=[label.upper()]).topics
    assert label not in [topic.label for topic in topics]
    phrase = clustering.key_phrases(HITS, "jaguar", budget=30)[0]
    assert phrase not in clustering.key_phrases(HITS, "jaguar", budget=30, hidden_labels=[phrase.upper()])


def test_weak_hits_name_no_topic():
    weak = [clustering.Hit("Zeppelin", f"A zeppelin of the jaguar, number {n}", weak=True) for n in range(12)]
    topics = clustering.cluster([*HITS, *weak], "jaguar", budget=30).topics
    assert topics
    assert not any("zeppelin" in topic.label.lower() for topic in topics)


def test_telling_phrases_are_texts_with_a_number_each():
    notes = clinic.notes(300)
    of_gout = [note for note in notes if note.title.startswith("Gout")]
    phrases = clustering.telling_phrases(of_gout, [note for note in notes if note not in of_gout], count=5, budget=30)
    assert (type(phrases), 0 < len(phrases) <= 5) == (dict, True)
    assert all(isinstance(phrase, str) and isinstance(score, float) for phrase, score in phrases.items())


def test_a_learnt_profile_is_saved_loaded_and_used(tmp_path):
    steps, path = [], tmp_path / "topics.profile"
    learnt = clustering.learn(clinic.notes(300), progress=steps.append)
    learnt.save(path)
    loaded = clustering.Profile.load(str(path))
    assert (type(learnt), type(loaded), sum(steps)) == (clustering.Profile, clustering.Profile, 300)
    assert path.stat().st_mode & 0o777 == 0o640
    first, second = (clustering.cluster(clinic.notes(80), "pain", budget=30, profile=one) for one in (learnt, loaded))
    assert first.topics == second.topics != ()


@pytest.mark.parametrize(
    "call",
    [
        lambda: clustering.cluster(["text"], algorithm="bees"),
        lambda: clustering.cluster(["text"] * 2001),
        lambda: clustering.cluster(["text"], vocabulary={"bees": []}),
        lambda: clustering.cluster_many(["text"], algorithm="bees"),
        lambda: clustering.key_phrases(["text"] * 2001),
        lambda: clustering.check_options(algorithm="bees"),
        lambda: clustering.check_options(language="Elvish"),
    ],
)
def test_a_bad_argument_is_a_value_error(call):
    with pytest.raises(ValueError, match=r"bees|2,?001|Elvish"):
        call()
