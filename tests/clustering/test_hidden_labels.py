"""Labels that are never offered, while longer ones that hold them still are."""

import pytest

from clustering import MAX_HITS, cluster_many, key_phrases, telling_phrases
from tests.clustering.samples import about, labels, medical, member_sets, mixture


def folded(found):
    return {label.casefold() for label in found}


def test_a_hidden_label_changes_the_name_but_not_the_topic(run):
    hits, groups = mixture(descaling=10, drums=8)
    before = labels(run(hits))
    result = run(hits, hidden_labels=[label.upper() for label in before])
    assert member_sets(result) == groups
    assert not folded(before) & folded(labels(result))


@pytest.mark.parametrize(("hidden", "is_kept"), [("drums", True), ("orchestra", True), ("ORCHESTRAS  drum", False)])
def test_only_the_whole_label_is_hidden_in_any_case_or_inflection(run, algorithm, hidden, is_kept):
    hits = mixture(descaling=10, drums=8)[0]
    assert "Orchestra drums" in labels(run(hits))
    assert ("Orchestra drums" in labels(run(hits, hidden_labels=[hidden]))) == is_kept
    assert ("Orchestra drums" in key_phrases(hits, "kettle", algorithm=algorithm, hidden_labels=hidden)) == is_kept


def test_a_label_that_the_list_lacks_changes_nothing(run):
    hits = medical()[0]
    assert run(hits, "pain", hidden_labels=["volcano", "", "?!", "the"]) == run(hits, "pain")


def test_other_keys_take_the_places_of_hidden_ones():
    hits = medical()[0]
    before = key_phrases(hits, "pain", count=3)
    after = key_phrases(hits, "pain", count=3, hidden_labels=before)
    assert len(before) == len(after) == 3
    assert not folded(before) & folded(after)


def test_a_hidden_label_does_not_rise():
    hits, others = about("drums", 8), about("descaling", 10)
    first, *rest = telling_phrases(hits, others, "kettle")
    after = telling_phrases(hits, others, "kettle", hidden_labels=[first])
    assert first not in after
    assert after.keys() & rest


@pytest.mark.parametrize("each", [12, MAX_HITS // 3])
def test_a_list_of_any_length_hides_a_label_and_a_name_of_the_vocabulary(each):
    hits, options = medical(each)[0], {"vocabulary": {"Heads": ["migraine"]}}
    before = labels(cluster_many(hits, "pain", **options))
    label = next(one for one in before if one != "Heads")
    after = labels(cluster_many(hits, "pain", hidden_labels=["head", label], **options))
    assert "Heads" in before
    assert after
    assert not folded(["Heads", label]) & folded(after)
