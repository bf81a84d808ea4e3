"""What the ants do by themselves, and what the topics owe to them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bench.quality import without_ants
from clustering import cluster, tuning
from clustering.algorithms import ants, subjects
from clustering.budget import Budget
from clustering.tuning import ENGLISH
from tests.clustering.samples import medical


def partition(points, seed=0):
    points = points / np.linalg.norm(points, axis=1, keepdims=True)
    budget = Budget(2.0, math.inf, float)
    return ants.partition((points @ points.T).astype(np.float32), seed, budget, 1.0, ENGLISH)


def together(homes):
    return homes[:, None] == homes


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sizes", [(20, 20), (40, 12, 8), (12,) * 8])
def test_the_ants_find_planted_groups(sizes, seed):
    truth = np.random.default_rng(seed).permutation(np.repeat(range(len(sizes)), sizes))
    points = np.random.default_rng(seed).normal(np.eye(16)[truth], 0.08)
    nothing = np.zeros((len(truth), len(truth)), np.float32)  # so that only the ants' votes count
    assert (together(subjects.join(partition(points, seed), nothing, nothing, ENGLISH)) == together(truth)).all()


def test_each_ant_alone_makes_pure_heaps():
    truth = np.repeat(range(6), 15)
    each = partition(np.random.default_rng(0).normal(np.eye(16)[truth], 0.1))
    assert len(each) > 1
    for homes in each:
        assert homes.max() < 15
        assert (together(homes) <= together(truth)).all()


def test_the_seed_fixes_the_heaps():
    points = np.random.default_rng(0).normal(size=(60, 8))
    assert partition(points, 1).tolist() == partition(points, 1).tolist() != partition(points, 2).tolist()


def test_the_ants_bring_in_hits_that_lack_the_label(monkeypatch):
    """Such a hit is found through its heap mates, which have the label. The two other ways are switched off."""
    monkeypatch.setattr(tuning, "ENGLISH", replace(ENGLISH, whole_needed=math.inf, near_meaning=0.0))
    hits, parts = medical()
    silent = [i for members in parts.values() for i in sorted(members)[:3]]
    for i in silent:
        hits[i] = hits[i].snippet.partition(" In ")[0] + " We studied" + hits[i].snippet.partition("studied")[2]

    def brought_in():
        topics = cluster(hits, "pain", clock=float).topics
        pure = [topic for topic in topics if any(set(topic.members) <= part for part in parts.values())]
        return sum(topic.label.lower() not in str(hits[i]).lower() for topic in pure for i in topic.members)

    with without_ants():
        alone = brought_in()
    assert alone == 0
    assert brought_in() >= 12
