"""`telling_phrases`: what one list of hits says, that another does not."""

import math

import numpy as np
import pytest

from clustering import Hit, telling_phrases, warm_up
from clustering.api import read_background
from clustering.labels.candidates import Spans
from clustering.text import languages, terms
from clustering.vectors import embeddings
from tests.clustering.conftest import loaded_kernels

TOWNS = ["Leeds", "York", "Bath", "Hull", "Derby", "Truro", "Ely", "Wells"]
USUAL = [f"The parcel for {town} had a {fault}. Sent from my phone." for town in TOWNS for fault in ("dent", "tear")]
NEW = [Hit("Van trouble", f"On Monday 3 March a flat tyre kept the van in {town}.") for town in TOWNS[:6]]


def test_the_new_phrases_come_first_and_what_both_lists_say_is_left_out():
    found = list(telling_phrases(USUAL + NEW, USUAL))
    assert "flat tyre" in found[:3]
    assert not {"parcel", "phone", "dent", "Monday", "March"} & {word for label in found for word in label.split()}
    assert found == list(telling_phrases((USUAL + NEW)[::-1], USUAL[::-1]))


def test_a_name_of_the_vocabulary_replaces_its_phrase_and_unwanted_labels_stay_out():
    found = telling_phrases(USUAL + NEW, USUAL, vocabulary={"Punctures": ["flat tyres"]}, blocked_labels=["van"])
    assert next(iter(found)) == "Punctures"
    assert not [label for label in found if label == "flat tyre" or "van" in label.lower()]
    assert "flat tyre" not in telling_phrases(USUAL + NEW, USUAL, hidden_labels=["flat tyre"])


def test_either_list_may_have_nothing_to_read():
    assert telling_phrases([], USUAL) == telling_phrases(["", "the"], []) == telling_phrases(["a kettle"], USUAL) == {}
    assert "flat tyre" in telling_phrases(NEW, [])
    assert "flat tyre" in telling_phrases(NEW, ["", "?"])


@pytest.mark.parametrize("date", ["Sept 30", "Monday night", "mid-March", "Thurs", "19 October 1987"])
def test_a_date_is_no_phrase_but_a_name_with_a_day_in_it_is(date):
    found = telling_phrases([f"{town}: {date}. Queues on Black Friday." for town in TOWNS], USUAL, count=100)
    assert "Black Friday" in found
    assert date not in found


def test_a_date_in_one_word_is_no_key():
    found = telling_phrases([f"{town}: grain report 7-APR-1987, as of 12Mar2024" for town in TOWNS], USUAL, count=100)
    assert "grain report" in found
    assert not [label for label in found if "1987" in label or "2024" in label]


def test_a_background_that_was_read_once_serves_as_its_hits_do():
    read = read_background(USUAL + NEW, budget=2, deadline=math.inf, language=None, model=None)
    assert telling_phrases(USUAL + NEW, read.only(range(len(USUAL)))) == telling_phrases(USUAL + NEW, USUAL)
    assert telling_phrases(USUAL + NEW, read) == {}


def test_a_background_counts_the_hits_that_have_a_phrases_stems_in_a_row():
    others = ["Flat tyres, and a flat tyre again", "a tyre that is flat", "the flat", "tyre levers", "flat tyre"]
    read = read_background(others, budget=2, deadline=math.inf, language="en", model=None)
    corpus = terms.analyse(["flat tyre levers"], [languages.english()], embeddings.load(None).cut)
    first, last = np.array([[0, 0], [0, 1], [0, 2], [1, 2], [2, 2]]).T
    assert read.count(corpus, Spans(first, last)).tolist() == [4, 2, 0, 1, 1]
    assert read.only([0, 1]).count(corpus, Spans(first, last)).tolist() == [2, 1, 0, 0, 0]


def test_no_search_waits_for_a_kernel_to_compile():
    warm_up()
    warm = loaded_kernels()
    assert telling_phrases(USUAL + NEW, USUAL)
    assert loaded_kernels() == warm
