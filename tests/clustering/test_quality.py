"""A guard on quality, over a small model-labelled set. The floors sit a little under what is measured."""

import json
from pathlib import Path
from statistics import fmean

from bench.measures import adjusted_rand, best_f
from clustering import Hit, cluster, matching
from tests.clustering.samples import member_sets

LISTS = json.loads(Path(__file__).with_name("model_labelled.json").read_text("utf8"))["lists"]
FLOORS = {"ants": (0.9, 0.93), "csabc": (0.85, 0.9), "ants-2007": (0.5, 0.7)}  # ARI and F


def hits_of(case):
    return [Hit(*hit) for hits in case["groups"].values() for hit in hits]


def test_groups(run, algorithm):
    figures = []
    for case in LISTS:
        gold = dict(enumerate([name] for name, hits in case["groups"].items() for _ in hits))
        found = member_sets(run(hits_of(case), case["query"]))
        figures.append((adjusted_rand(gold, found), best_f(gold, found)))
    ari, f = map(fmean, zip(*figures, strict=True))
    assert ari >= FLOORS[algorithm][0]
    assert f >= FLOORS[algorithm][1]


def test_each_group_has_a_label_of_its_own():
    """Its hits say the label's words at least three times as often as the other hits do."""
    for case in LISTS:
        hits = hits_of(case)
        topics, start = cluster(hits, case["query"]).topics, 0
        for name, own in case["groups"].items():
            group, start = set(range(start, start + len(own))), start + len(own)
            label = max(topics, key=lambda topic: len(group & set(topic.members))).label
            saying = set(matching(hits, label, case["query"]))
            assert len(saying & group) >= max(2, 3 * len(saying - group)), (name, label)
