"""The caller's own names for topics, with every algorithm."""

import pytest

from clustering import Hit, cluster, key_phrases, matching
from tests.clustering.samples import labels, medical, mixture

RETURNS = {"Returns": ["refund", "money back", "return policy"]}
ASKING = ["Refunds for a kettle", "I want my money back", Hit("Return policies", "Read them."), "Money. Back soon"]


def topic(result, label):
    [found] = [topic for topic in result.topics if topic.label == label]
    return found


def test_a_name_holds_the_hits_that_have_any_of_its_phrases_in_any_inflection(run):
    result = run(ASKING + mixture(descaling=9, drums=8)[0], vocabulary=RETURNS)
    assert topic(result, "Returns").members == (0, 1, 2)
    if result.algorithm != "ants-2007":  # whose labels are the paper's
        assert {"Descaling", "Orchestra drums"} <= set(labels(result))


def test_a_name_that_too_few_or_nearly_all_hits_have_is_not_offered(run):
    result = run(ASKING[:2] + mixture(descaling=12, drums=12)[0], vocabulary=RETURNS | {"Kettles": ["kettle"]})
    assert not {"Returns", "Kettles"} & set(labels(result))


def test_a_name_takes_the_place_of_the_topics_that_its_phrases_would_label(run):
    hits, groups = mixture(descaling=10, drums=8, geology=7)
    before = {topic.members: topic.label for topic in run(hits).topics}
    replaced = [before[tuple(sorted(group))] for group in groups[:2]]
    result = run(hits, vocabulary={"Ours": replaced})
    assert set(topic(result, "Ours").members) >= {i for i, hit in enumerate(hits) if replaced[0] in repr(hit)}
    assert not set(replaced) & set(labels(result))


def test_a_name_is_never_a_second_key(run):
    hits, groups = mixture(descaling=10, drums=8)
    result = run(hits, vocabulary={"DESCALING": ["orchestra"]})
    assert set(topic(result, "DESCALING").members) == groups[1]


def test_a_name_among_thousands_merges_parts_of_one_subject():
    hits, parts = medical()
    vocabulary = {f"Name {n}": [f"word{n}x", f"back thing{n}x"] for n in range(2000)}
    vocabulary["Bones"] = ["back pains", "arthritis"]
    result = cluster(hits, "pain", vocabulary=vocabulary, clock=float)
    assert set(topic(result, "Bones").members) == parts["back pain"] | parts["arthritis"]
    assert not {"back pain", "arthritis"} & {label.lower() for label in labels(result)}
    phrases = key_phrases(hits, "pain", vocabulary=vocabulary, clock=float)
    assert phrases[0] == "Bones"
    assert "arthritis" not in phrases


def test_other_languages(run):
    hits = [Hit("", text, "de") for text in ("Die Katzen schlafen", "Eine Katze", "Zwei Hunde", "Ein Auto", "Das Haus")]
    assert topic(run(hits, vocabulary={"Haustiere": ["Katze", "Hund"]}), "Haustiere").members == (0, 1, 2)


def test_matching_knows_the_names():
    assert matching(ASKING[:2], "returns", vocabulary=RETURNS) == [0, 1]
    assert matching(["Returns desk"], "Returns", vocabulary=RETURNS) == []


@pytest.mark.parametrize(
    ("vocabulary", "message"),
    [
        ({" ": ["a"]}, "empty name"),
        ({"Returns": ["refund", ""]}, "'Returns' has an empty phrase"),
        ({"Returns": []}, "'Returns' has an empty phrase, or none"),
        ({"Returns": ["a"], "returns": ["b"]}, "'returns' twice"),
    ],
)
def test_a_bad_entry_names_itself(vocabulary, message):
    with pytest.raises(ValueError, match=message):
        cluster(["text"], vocabulary=vocabulary)
