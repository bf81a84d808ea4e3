"""`cluster_many`: topics from a sample, and every hit placed in them."""

import random

import pytest

from clustering import MAX_HITS, Hit, cluster, cluster_many
from tests.clustering.samples import PARTS, about, check_shape, labels, medical, member_sets

EACH = 600  # of eight parts, so that most hits are outside the sample
STRAYS = ["Lighthouse keepers log the tides", "Marzipan needs almonds", "", "   "]
FOOTER = "This message was sent from the migraine clinic of the county hospital, and must not be forwarded."


@pytest.fixture(scope="module")
def library():
    hits, parts = medical(EACH)
    steps = []
    return [*hits, *STRAYS], parts, cluster_many([*hits, *STRAYS], "pain", progress=steps.append), steps


def by_label(result):
    return {topic.label.casefold(): set(topic.members) for topic in result.topics}


def test_every_hit_is_placed_in_its_own_subject_or_in_other(library):
    hits, parts, result, _ = library
    check_shape(result, len(hits))
    assert result.status == "complete"
    assert len(result.topics) == len(parts)
    for part in parts.values():
        assert any(found <= part and len(found) > 0.95 * EACH for found in member_sets(result))
    assert [hits[at] for at in result.other[-len(STRAYS) :]] == STRAYS


def test_progress_comes_in_steps_that_add_up_to_the_hits(library):
    hits, _, _, steps = library
    assert len(steps) > 2
    assert sum(steps) == len(hits)


def test_the_order_of_the_hits_changes_nothing(library):
    hits, _, result, _ = library
    order = random.Random(0).sample(range(len(hits)), len(hits))
    shuffled = by_label(cluster_many([hits[at] for at in order], "pain"))
    assert {label: {order[at] for at in members} for label, members in shuffled.items()} == by_label(result)


def test_a_short_list_gets_the_topics_of_a_search():
    hits, steps = medical()[0], []
    assert cluster_many(hits, "pain", progress=steps.append) == cluster(hits, "pain", clock=lambda: 0.0)
    assert steps == [len(hits)]


def test_each_algorithm_takes_one_hit_more_than_a_search_may_have(algorithm):
    hits = [*medical(MAX_HITS // len(PARTS))[0], "One more on migraine"]
    result = cluster_many(hits, "pain", algorithm=algorithm, budget=0.5)
    check_shape(result, MAX_HITS + 1)
    assert result.algorithm == algorithm
    assert len(result.other) < len(hits) / 2


def test_copies_go_where_their_original_goes():
    hits, parts = medical()
    found = by_label(cluster_many(hits * 30, "pain"))
    assert found["migraine"] == {at + copy * len(hits) for at in parts["migraine"] for copy in range(30)}


@pytest.mark.parametrize("text", ["", "Kettles", "!!! 42"])
def test_a_long_list_with_nothing_to_tell_apart(text):
    result = cluster_many([text] * (MAX_HITS + 1), "kettle")
    check_shape(result, MAX_HITS + 1)
    assert result.topics == ()


def test_a_label_in_a_footer_places_no_hit():
    hits, parts = medical(EACH)
    signed = [Hit(hit.title, f"{hit.snippet} {FOOTER}") if at % 10 == 0 else hit for at, hit in enumerate(hits)]
    assert by_label(cluster_many(signed, "pain"))["migraine"] == parts["migraine"]


def test_a_name_of_the_vocabulary_holds_exactly_the_hits_with_its_phrases_however_rare():
    hits = [*medical(EACH)[0], *about("drums", 4)]
    vocabulary = {"Music": ["orchestra drums"], "Head": ["migraine"], "Unsaid": ["volcano"]}
    result = cluster_many(hits, "pain", vocabulary=vocabulary, blocked_labels=["arthritis"])
    check_shape(result, len(hits))
    found = by_label(result)
    assert found["music"] == set(range(len(hits) - 4, len(hits)))
    assert found["head"] == {at for at, hit in enumerate(hits) if "migraine" in hit.snippet}
    assert not {"unsaid", "arthritis"} & set(" ".join(labels(result)).casefold().split())
