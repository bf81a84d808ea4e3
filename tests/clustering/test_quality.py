"""A guard on quality, over a small model-labelled set. The floors sit a little under what is measured."""

import json
import re
from pathlib import Path
from statistics import fmean

from bench.measures import adjusted_rand, best_f
from clustering import Hit, cluster
from tests.clustering.samples import labels, member_sets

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


def test_labels():
    found = " | ".join(label for case in LISTS for label in labels(cluster(hits_of(case), case["query"]))).lower()
    wanted = [
        "planet",
        "freddie mercury",
        "outboard|engine",
        "god",
        "password",
        "refund",
        "subscription",
        "zinsen",
        "holz",
    ]
    assert [word for word in wanted if not re.search(word, found)] == []
