"""Inputs of the kinds that break clusterers, for every algorithm. The query is "kettle"."""

import unicodedata

import pytest

from clustering import MAX_CHARS, Hit
from tests.clustering.samples import about, labels, member_sets, mixture

PLACES = ["Oslo", "Lima", "Cairo", "Quito", "Hanoi", "Perth"]


def with_drums(texts):
    return [*texts, *about("drums", 5)]


def label_of(result, position):
    return next(topic.label for topic in result.topics if position in topic.members)


@pytest.mark.parametrize("count", range(4))
def test_a_few_hits_get_a_normal_reply(run, count):
    assert run(about("descaling", count)).status == "complete"


def test_topics_that_share_their_best_phrase_get_different_labels(run):
    snapped = [f"Steel lid hinge snapped, says owner in {place}" for place in PLACES[:4]]
    spare = [f"Spare steel lids in stock at our {place} shop" for place in ["York", "Bath", "Leeds", "Hull"]]
    result = run(snapped + spare)
    assert result.topics
    assert len({label.lower().rstrip("s") for label in labels(result)}) == len(labels(result))


def test_highlighted_query_words_are_no_label(run):
    hits, groups = mixture(descaling=7, drums=6)
    marked = [Hit(f"<em>Electric</em> <em>kettles</em> {hit.title}", hit.snippet) for hit in hits]
    result = run(marked, "electric kettle")
    assert member_sets(result) == groups
    for words in (set(label.lower().split()) for label in labels(result)):
        assert words - {"electric", "kettle", "kettles"}
        assert "em" not in words


def test_equal_groups_come_in_the_same_order(run):
    first, second = about("descaling", 6), about("drums", 6)
    assert len(labels(run(first + second))) == 2
    assert labels(run(first + second)) == labels(run(second + first))


def test_every_value_is_read_and_no_label_runs_across_two(run):
    result = run(with_drums(Hit([place, "Copper"], ["Spout", "Whistle"]) for place in PLACES))
    assert set(range(6)) in member_sets(result)
    assert label_of(result, 0) in {"Copper", "Spout", "Whistle"}


def test_hits_that_say_nothing_go_to_other(run):
    empty = ["", "the and of", "...", "kettle", "Kettles!", Hit(), Hit(None, None), Hit(7, 1.5), Hit([None], [3]), None]
    hits, _ = mixture(descaling=6, drums=6)
    assert run(empty * 2 + hits).other == tuple(range(20))


def test_no_text_at_all_is_skipped(run):
    result = run(["", Hit(None, " "), "<p></p>"])
    assert (result.status, result.topics, result.languages) == ("skipped", (), ())


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("fr", ["détartrage", unicodedata.normalize("NFD", "détartrage")]),
        ("de", ["große Füllmenge", "GROSSE FÜLLMENGE"]),
        ("tr", ["İçme ısısı", "İÇME ISISI"]),
    ],
)
def test_two_spellings_are_one_topic_and_labels_keep_their_letters(run, language, spellings):
    result = run(with_drums(Hit(spellings[i % 2], place, language) for i, place in enumerate(PLACES)))
    assert set(range(6)) in member_sets(result)
    assert label_of(result, 0) == spellings[0]


@pytest.mark.parametrize("language", [None, "xx-unknown"])
def test_mixed_languages(run, language):
    german = [f"Der Wasserkocher ist mit dem Essig in {place} nicht zu entkalken" for place in PLACES]
    japanese = [f"電気ケトルの掃除は{place}でとても簡単です" for place in ["東京", "大阪", "札幌", "福岡"]]
    result = run(with_drums(german + japanese), language=language)
    assert result.languages == ("German", "English", "Japanese")
    assert member_sets(result) == [set(range(6)), set(range(10, 15)), set(range(6, 10))]
    stop_words = {"der", "ist", "mit", "dem", "in", "nicht", "zu", "the", "and"}
    for label in labels(result):
        assert not {label.lower().split()[0], label.lower().split()[-1]} & stop_words
        assert not {label[0], label[-1]} & set("のはでとてもす")


def test_identical_hits_are_not_split(run):
    result = run([Hit("Descaling a kettle", "Soak it in vinegar overnight.")] * 100)
    assert member_sets(result) == [set(range(100))]
    assert not result.topics[0].topics


@pytest.mark.parametrize(
    "footer", [". Copyright Brewtopia, all rights reserved.", " shop at Brewtopia with free delivery"]
)
def test_boilerplate_is_no_label_and_joins_nothing(run, footer):
    hits, groups = mixture(descaling=9, drums=7)
    result = run([Hit(f"{hit.title} | Brewtopia", hit.snippet.rstrip(".") + footer) for hit in hits])
    assert member_sets(result) == groups
    assert not [label for label in labels(result) if {"Brewtopia", "rights", "delivery"} & set(label.split())]


@pytest.mark.parametrize("name", ["XR-200", "C++", ".NET", "3M", "C#", "AT&T", "node.js"])
def test_names_survive(run, name):
    result = run(with_drums(f"{place}, about {name}." for place in PLACES))
    assert set(range(6)) in member_sets(result)
    assert label_of(result, 0) == name


def test_huge_texts_are_cut_short(run):
    hits, _ = mixture(descaling=7, drums=6)
    huge = ["vinegar " * (MAX_CHARS // 8) + "timpani " * 600_000, "x" * 100_000, Hit("", ["y"] * 1_000_000)]
    result = run(hits + huge)
    assert result == run([*hits, huge[0][:MAX_CHARS], huge[1][:MAX_CHARS], Hit("", ["y"] * MAX_CHARS)])
    assert 14 in result.other


def test_labels_hold_no_markup(run):
    texts = [f'<script>alert("x")</script> =cmd() "Salt &amp; Pepper" \x1b[31m<b>{place}</b>' for place in PLACES]
    result = run(with_drums(texts))
    assert set(range(6)) in member_sets(result)
    assert not [label for label in labels(result) if set(label) & set('<>="();') or "amp" in label or "alert" in label]
