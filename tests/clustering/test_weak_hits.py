"""A hit that hardly matches the search may join a topic, but names none."""

import random
from dataclasses import replace

from clustering import cluster, key_phrases
from tests.support.clinic import COMPLAINTS, notes

GOOD = ("migraine", "sciatica", "gout")
HITS = [replace(hit, weak=not hit.title.lower().startswith(GOOD)) for hit in notes(100)]
ONLY_IN_WEAK_HITS = {word for name, signs in COMPLAINTS.items() if name not in GOOD for word in (name, *signs)}


def labels(topics):
    return {label for topic in topics for label in (topic.label.lower(), *labels(topic.topics))}


def test_weak_hits_name_no_topic_and_no_key():
    assert labels(cluster([replace(hit, weak=False) for hit in HITS], "pain").topics) & ONLY_IN_WEAK_HITS
    for found in (labels(cluster(HITS, "pain").topics), {key.lower() for key in key_phrases(HITS, "pain")}):
        assert all(found & {name, *COMPLAINTS[name]} for name in GOOD)
        assert not found & ONLY_IN_WEAK_HITS


def test_a_weak_hit_that_says_a_label_is_in_its_topic():
    hits = [*HITS, replace(HITS[0], title="Diet", snippet="Beer and the pain of gout.", weak=True)]
    [gout] = [topic for topic in cluster(hits, "pain").topics if topic.label.lower() == "gout"]
    assert len(HITS) in gout.members


def test_the_order_of_the_hits_changes_nothing():
    shuffled = random.Random(1).sample(HITS, len(HITS))
    assert labels(cluster(shuffled, "pain").topics) == labels(cluster(HITS, "pain").topics)


def test_if_all_hits_are_weak_none_is():
    assert cluster([replace(hit, weak=True) for hit in HITS]) == cluster([replace(hit, weak=False) for hit in HITS])
