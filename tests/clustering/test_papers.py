"""Values that the two papers give, and what their searches must achieve."""

import math

import numpy as np
import pytest

from clustering import cluster, cluster_vectors
from clustering.algorithms import ants_2007, csabc, fuzzy
from clustering.budget import Budget
from clustering.tuning import ENGLISH
from tests.clustering.samples import about, labels

# The example of section 5.1 of the fuzzy ants paper, and its Table VIII.
TERMS = ["oma", "netherlands", "architect", "pritzker", "prize", "architecture", "office", "metropolitan"]
SNIPPETS = [
    {"oma", "netherlands", "architect"},
    {"netherlands", "pritzker", "architecture", "prize", "architect"},
    {"architect", "pritzker", "prize"},
    {"office", "metropolitan", "architecture", "oma"},
    {"architecture", "office", "metropolitan"},
]
TABLE_VIII = [
    [1, 1, 1, 1, 1, 0.33, 0.5, 0.5],
    [0.5, 1, 1, 1, 1, 1, 1, 1],
    [0.5, 1, 1, 1, 1, 0.33, 0, 0],
    [1, 0.5, 0.33, 0.5, 0.5, 1, 1, 1],
    [0.5, 0.5, 0.33, 0.5, 0.5, 1, 1, 1],
]
HOLDS = np.array([[term in snippet for term in TERMS] for snippet in SNIPPETS])


def no_deadline():
    return Budget(2.0, math.inf, float)


def test_table_viii():
    extended = ants_2007.upper_approximation(HOLDS, ants_2007.narrower_than(HOLDS))
    np.testing.assert_allclose(extended, TABLE_VIII, atol=0.005)


def test_inclusion_of_d1_in_d5():
    included = ants_2007.inclusion(ants_2007.upper_approximation(HOLDS, ants_2007.narrower_than(HOLDS)), no_deadline())
    assert included[0, 4] == pytest.approx(0.5789, abs=1e-4)
    assert included[4, 0] == pytest.approx(0.6875, abs=1e-4)


def test_the_leader_has_the_most_general_terms():
    assert ants_2007.leader_values(HOLDS, ants_2007.narrower_than(HOLDS)).argmax() == 1


@pytest.mark.parametrize(("with_acid", "label"), [(6, "citric acid"), (5, "citric")])
def test_a_label_grows_by_the_75_percent_rule(with_acid, label):
    texts = [f"citric {'acid' if i < with_acid else ''}, {i}" for i in range(8)]
    assert labels(cluster(texts + about("drums", 5), algorithm="ants-2007"))[0] == label


@pytest.mark.parametrize(
    ("table", "row", "column", "corners"),
    [
        (fuzzy.DROP, 100, 100, (0.5, 0.64, 0.76)),  # RH
        (fuzzy.DROP, 75, 100, (0.12, 0.24, 0.36)),  # L
        (fuzzy.DROP, 100, 75, (0.64, 0.76, 0.88)),  # H
        (fuzzy.PICK_UP_ALL, 50, 75, (0.24, 0.36, 0.5)),  # RL
        (fuzzy.PICK_UP_ONE, 50, 75, (0.76, 0.88, 1)),  # VH
    ],
)
def test_where_one_rule_fires_the_stimulus_is_the_centre_of_its_triangle(table, row, column, corners):
    assert fuzzy.infer(table)[row, column] == pytest.approx(np.mean(corners), abs=0.002)


def test_response_threshold():
    np.testing.assert_allclose(fuzzy.response(np.array([0, 0.5, 1]), 2), [0, 0.5, 0.8])


def test_vector_mode_finds_separate_clouds():
    points = np.random.default_rng(0).normal(np.repeat(np.eye(3), 40, axis=0), 0.04)
    found = np.array(cluster_vectors(points, iterations=200_000))
    truth = np.repeat(range(3), 40)
    assert np.mean((found[:, None] == found) != (truth[:, None] == truth)) < 0.03  # F_c, eq. 8


def test_vector_mode_on_odd_input():
    assert cluster_vectors([]) == []
    assert cluster_vectors([[1, 2]] * 5, iterations=1000) == [0] * 5
    with pytest.raises(ValueError, match="finite"):
        cluster_vectors([[1, math.nan]])


@pytest.mark.parametrize("count", [1, 2, 5, 9])
def test_csabc_chooses_the_number_of_clusters(count):
    truth = np.repeat(range(count), 12)
    points = np.random.default_rng(0).normal(np.eye(12)[truth], 0.04)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    assert list(csabc.partition((points @ points.T).astype(np.float32), 0, no_deadline(), 1.0, ENGLISH)[0]) == list(
        truth
    )
