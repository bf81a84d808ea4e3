"""The ranker: gradient-boosted trees that score each candidate from its features. `python -m bench.fit` fits them.

A score is about 1 for a label that a reader would pick for a list of ten, .6 for a good one, and 0 for a poor one.
"""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from clustering.compiled import Floats, Ints, kernel
from clustering.labels import features
from clustering.labels.evidence import Evidence

BUILT_IN = Path(__file__).with_name("ranker.json")
VARIABLE = "CLUSTERING_RANKER"  # names another fitted file, to measure it through a real sidecar

# The logistic function as a table, since the last bits of `exp` differ between processors.
_LOG_ODDS = np.arange(-64, 65) / 8
_LOGISTIC = (1 / (1 + np.exp(-_LOG_ODDS))).round(5)


@dataclass(frozen=True, eq=False)
class Ranker:
    """Every tree is complete, and stored level by level: the children of node n are 2n + 1 and 2n + 2."""

    features: list[str]
    tested: Ints  # [tree, node]: the feature that a node tests
    thresholds: Floats  # [tree, node]: above this, a candidate goes to the second child
    leaves: Floats  # [tree, leaf]: what is added to the log odds of its score
    chances: Floats  # [2, point]: scores, and the share of the chosen labels with that score that were graded good

    @classmethod
    def of(cls, fitted: dict[str, Any]) -> Self:
        thresholds, leaves, chances = (
            np.array(fitted[name], np.float32) for name in ("thresholds", "leaves", "chances")
        )
        return cls(fitted["features"], np.array(fitted["tested"], np.uint8), thresholds, leaves, chances)

    def score(self, evidence: Evidence) -> Floats:
        """Each candidate's, from 0 to 1."""
        if not evidence.candidates.size:
            return np.zeros(0, np.float32)
        return self.score_features(features.describe(evidence, self.features))

    def score_features(self, values: Floats) -> Floats:
        return np.interp(_walk(values, self.tested, self.thresholds, self.leaves), _LOG_ODDS, _LOGISTIC)

    def chance(self, scores: Floats) -> Floats:
        """The probability that a chosen label with each score is graded good."""
        return np.interp(scores, *self.chances).round(3)


@cache
def load() -> Ranker:
    return Ranker.of(json.loads(Path(os.environ.get(VARIABLE) or BUILT_IN).read_bytes()))


@kernel
def _walk(values: Floats, tested: Ints, thresholds: Floats, leaves: Floats) -> Floats:
    """`values` is [feature, candidate]. Each node is tested on all candidates at once, which vectorises."""
    count, inner = values.shape[1], tested.shape[1]
    scores, node = np.zeros(count, np.float32), np.empty(count, np.int32)
    for tree in range(len(tested)):
        node[:] = 0
        for at in range(inner):
            column, threshold, here = values[tested[tree, at]], thresholds[tree, at], np.int32(at)
            for c in range(count):
                child = np.int32(2 * at + 1) + np.int32(column[c] > threshold)
                node[c] = child if node[c] == here else node[c]
        for c in range(count):
            scores[c] += leaves[tree, np.uint32(node[c] - inner)]
    return scores
