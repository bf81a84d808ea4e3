"""The fitted ranker, its features, and the labels of the form "words (ACRONYM)"."""

import math

import pytest

from clustering import Hit, cluster, key_phrases, matching
from clustering.labels import features, ranker
from tests.clustering.samples import labels
from tests.clustering.test_labels import ENGLISH, saying

AGENCY = saying("the Food Standards Agency", "an FSA inspection")


def test_the_ranker_was_fitted_to_todays_features():
    assert ranker.load().features == list(features.FEATURES), "run `python -m bench.fit DATA --write`"
    assert set(features.FEATURES) >= features.ONLY_LOWER | features.ONLY_RAISE


@pytest.mark.parametrize("hidden", ["Food Standards Agency (FSA)", "food standards agency", "FSA"])
def test_a_label_with_its_abbreviation_is_hidden_by_either_phrase(hidden):
    assert "Food Standards Agency (FSA)" in labels(cluster(AGENCY))
    found = labels(cluster(AGENCY, hidden_labels=[hidden])) + key_phrases(AGENCY, hidden_labels=[hidden])
    assert not {"Food Standards Agency (FSA)", "Food Standards Agency", "FSA"} & set(found)


def test_a_longer_phrase_with_an_acronym_in_it_is_matched():
    assert matching(AGENCY, "FSA inspection") == [1, 3, 5]


def test_a_score_that_is_no_number_turns_the_scores_off_in_any_order():
    hits = [Hit("Kettle", text, score=math.nan if n == 0 else n + 1.0) for n, text in enumerate(ENGLISH)]
    plain = key_phrases([Hit("Kettle", text) for text in ENGLISH], "kettle cable")
    assert key_phrases(hits, "kettle cable") == key_phrases(hits[::-1], "kettle cable") == plain


def test_a_name_that_starts_like_a_reply_is_whole():
    assert matching(["re:Invent keynote", "Invent a keynote"], "re invent") == [0]
