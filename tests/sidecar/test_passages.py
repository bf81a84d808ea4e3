"""Cutting the passages around the matches."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering.values import MAX_CHARS
from sidecar.topics.snippets.matches import Matcher
from sidecar.topics.snippets.passages import Cutter, as_hit

FILLER = "Nothing of note stands in this line. " * 12


def cut(query, *values, **options):
    return as_hit(Cutter(Matcher(query), **options).cut({"body": values})).snippet


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("injury", "Injuries heal, e.g. with rest."),
        ("running", "She runs."),
        ("detartrage", "Le DÉTARTRAGE est simple."),
        ("détartrage", "Le de\u0301tartrage est simple."),
        ("Kocher", "Der Wasserkocher pfeift."),
        ("Häuser", "Das Haus steht."),
        ("чайник", "Купите два чайника."),
        ("ISPARTA", "İzmir'den Isparta'ya gitti."),
        ("電気ケトル", "新しいケトルを買った。"),
        ("水壶", "这个水壶很好。"),
        ("주전자", "주전자를 샀다."),
        ("XR-200", "The XR 200 is out."),
        ("C++", "Written in C++ for speed."),
        ("what is in this kettle?", "A kettle."),
        ("(kettle[ \\", "A kettle."),
    ],
)
def test_a_word_is_found_in_its_other_forms(query, sentence):
    assert cut(query, FILLER + sentence) == (sentence,)


def test_the_word_itself_beats_one_that_only_begins_like_it():
    assert cut("car", f"A cardiac card. {FILLER}Two cars.") == ("Two cars.",)


def test_a_word_is_not_found_inside_another_while_it_stands_alone_too():
    assert cut("cat", f"A bobcat. {FILLER}A tomcat. The 猫cat sat.") == ("The 猫cat sat.",)


def test_new_words_compile_no_pattern(monkeypatch):
    """That took longer than all the rest of a window's snippets."""
    monkeypatch.setattr(re, "compile", None)
    assert cut("descaling kettles", FILLER + "Descale the kettle.") == ("Descale the kettle.",)


def test_of_a_phrase_only_the_sentences_with_all_its_words_are_read():
    text = f"An electric guitar. {FILLER}An electric kettle."
    assert cut("electric kettle", text, is_phrase=True) == ("An electric kettle.",)
    assert cut("electric kettle", text)[1].startswith("An electric guitar.")


def test_the_field_that_matched_is_not_crowded_out():
    values = {f"field{number}": [f"{number} {FILLER}"] for number in range(9)} | {"last": ["A kettle."]}
    assert as_hit(Cutter(Matcher("kettle")).cut(values)).snippet[0] == "A kettle."


WORDS = st.sampled_from(["kettle", "kettles.", "lid", "extraordinarily", "İyi", "e.g.", "end.", "\n\n", "größe,"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=30).map(lambda words: " ".join(words * 9)), max_size=4))
def test_words_stay_whole_and_a_hit_fits_what_is_read(values):
    hit = as_hit(Cutter(Matcher("kettle")).cut({"title": values[:1], "body": values}))
    assert len("\n".join(hit.title)) + len("\n".join(hit.snippet)) <= MAX_CHARS
    words = {word for value in values for word in value.split()}
    for passage in (*hit.title, *hit.snippet):
        assert any(passage in value for value in values)
        assert set(passage.split()) <= words
    assert any("kettle" in value for value in values) == bool(re.search("kettle", " ".join((*hit.title, *hit.snippet))))


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_query_and_any_text_can_be_cut(query, values):
    assert all(any(passage in value for value in values) for passage in cut(query, *values))
