"""What is no part of a subject: markup, code, ids, units, dates, stock headings, and the halves of a word."""

import re

import pytest

from clustering import Hit, key_phrases, matching
from clustering.text import cleaning
from clustering.text.lexicon import VAGUE
from tests.clustering.reading import label_words
from tests.clustering.samples import about, labels, member_sets
from tests.clustering.test_labels import ENGLISH, SUBJECTS

PLACES = ["Oslo", "Lima", "Cairo", "Quito", "Hanoi", "Perth"]


def may_be_in_a_label(text):
    """Numbers aside, which can only finish a name."""
    return " ".join(word for word in label_words([text], language="en", up_to=VAGUE)[0].split() if not word.isdigit())


@pytest.mark.parametrize(
    "text",
    [
        "Use when price <limit and the stock is low",
        "Use when price <limit and the stock is > low",
        "Use when price <b and the stock is >low",
        "Use when price &lt;limit and the stock is low",
    ],
)
def test_a_less_than_sign_hides_nothing(text):
    assert matching([text], "price stock low") == [0]


@pytest.mark.parametrize(
    "text",
    [
        '<p class="x">copper<br/> <a href=/shop>spout</a><!-- old --><input disabled><img alt="cut off',
        "## **copper** _spout_",
        "[copper](../cards.html) ![spout](img/a.png)",
        "copper ```python\nimport os\n``` `spout`",
        "'''copper''' [[Kettle parts|spout]][[File:Lid.jpg|thumb]]{{cite web|title=Lids}}[citation needed]",
        "h3. {color:red}copper{color} +spout+ !shot-1.png|thumbnail! [~jdoe] {code:java}int lid;{code}",
        "[copper|https://example.com/a] spout {noformat}a log that the snippet cuts off",
        "{{site.baseurl}}/cards.html copper {% include note.html %} ${HOME} {name} spout",
        "Re: Fwd: RE: copper spout",
        "copper jo.doe@example.com @jdoe www.example.com example.com/shop/lids spout",
        r"copper /etc/hosts ~/mail C:\Users\jo src/main/Lid.java cards.html --dry-run spout",
        "copper var lid = Shop.order('lid'); lid.close(); std::vector size=large spout",
        "[ERROR] copper spout at com.acme.Lid.open(Lid.java:12) at com.acme.Main.run(Main.java:7)",
        'copper Traceback (most recent call last):\n  File "lid.py", line 3, in close\nspout',
        "copper XXXX XX/XX/2021 xxxx1234 spout",
        "copper mw01 3f2a9c1 0x8102ff37 INC0012345 123e4567-e89b-12d3-a456-426614174000 spout",
        "copper March 5, 2021-03-05 9:30 Mon, 5 Jan. 2021 spout",
    ],
)
def test_only_the_words_are_left(text):
    assert may_be_in_a_label(text) == "copper spout"


@pytest.mark.parametrize(
    "text",
    [
        "XR-200 C++ C# .NET ASP.NET 3M GTK+ Notepad++ node.js Amazon.com AT&T",
        "mp3 x11 UTF-8 H.264 802.11n B12 PS5 WH-1000XM4 CM031437 RTX4090 64GB decade facade",
        "[Android] input/output Linux/Unix/BSD kettle(s) (copper) odds ratio = 1.2",
        "クライアント/サーバ",
    ],
)
def test_names_and_prose_are_no_code(text):
    assert may_be_in_a_label(text).split() == re.findall(r"[^\s/()\[\]=]+", text)


def test_a_version_stays_with_its_name():
    assert matching(["Windows 7 may crash", "Windows 10 may crash"], "Windows 7") == [0]


def test_a_word_that_mostly_follows_numbers_is_a_unit():
    hits = [f"{place} profit rose {n} pct to 1.{n} mln dlrs, {n} cats, 2 mg/dl" for n, place in enumerate(PLACES)]
    hits += [f"{word} tea" for word in ["green", "black", "mint", "iced", "hot", "herbal"]]
    assert not {"pct", "mln", "dlrs", "mln dlrs", "mg", "dl"} & set(key_phrases(hits))


def test_a_size_is_one_word_however_it_is_written():
    hits = ["Phone with 32 GB", "32GB phone", "Phone, 64 GB", "64gb phone", "Tablet of 32 inches, 5,000 mAh"]
    assert label_words(hits) == ["Phone 32 GB", "32GB phone", "Phone 64 GB", "phone", "Tablet inches 5,000 mAh"]
    assert matching(hits, "32 GB") == matching(hits, "32gb") == [0, 1]
    assert matching(hits, "64GB") == [2, 3]


def test_a_symbol_or_a_month_is_a_word_where_no_number_is_near():
    assert label_words(["Team GB wins", "La planète Mars est rouge"], language="fr")[1] == "planète Mars rouge"
    assert label_words(["Team GB wins"]) == ["Team GB wins"]
    assert label_words(["Livré le 5 mars"], language="fr") == ["Livré"]


@pytest.mark.parametrize(
    "form",
    [
        "{}. Next steps: {}",
        "METHODS: {}. RESULTS: {}",
        "{}\nNext steps\n{} is what it is",
        "{}\n## Next steps\n{} is what it is",
        "{}<h2>Next steps</h2><p>{} is what it is</p>",
    ],
)
@pytest.mark.parametrize("titled", [True, False])
def test_stock_headings_are_no_labels(form, titled):
    ends = [
        "It rained",
        "We left",
        "Nobody knows",
        "Time passed",
        "She agreed",
        "He paid",
        "They met",
        "I slept",
        "So it goes",
    ]
    snippets = [form.format(text, ends[n // 2]) if n % 2 else text for n, text in enumerate(ENGLISH)]
    keys = key_phrases([Hit("The" * titled, snippet) for snippet in snippets])
    assert set(keys[:3]) == set(SUBJECTS)
    assert not [key for key in keys if key.lower() in form.lower()]


@pytest.mark.parametrize(
    "hit",
    [
        lambda place: f"Smeg: a dishwasher from {place}",
        lambda place: Hit(f"Smeg: {place}", "A dishwasher. Smeg: the maker"),
        lambda place: Hit(place, ["Smeg", "The dishwasher that we have at home"]),
    ],
)
def test_a_name_is_no_heading(hit):
    assert all("Smeg" in words for words in label_words([hit(place) for place in PLACES[:4]]))


@pytest.mark.parametrize("cut", ["Descal-\ning", "Descal- ing", "Descal-\r\n  ing", "Descal\xad\ning"])
def test_a_word_cut_in_two_is_one_topic_with_the_whole_word(run, cut):
    texts = [f"{'Descaling' if i % 2 else cut}, {place}" for i, place in enumerate(PLACES)]
    result = run(texts + about("drums", 5))
    assert labels(result)[member_sets(result).index(set(range(6)))] == "Descaling"


@pytest.mark.parametrize(
    ("texts", "mended"),
    [
        (["Descal-\ning"], "Descaling"),
        (["a well-\nknown lid", "known"], "a well-known lid"),
        (["note- book", "a notebook", "a book"], "notebook"),
        (["pre- and postoperative"], "pre- and postoperative"),
        (["Wasser- und Kaffeekocher"], "Wasser- und Kaffeekocher"),
        (["Note- vinegar works"], "Note- vinegar works"),
    ],
)
def test_the_list_tells_whether_a_word_was_cut(texts, mended):
    read = cleaning.read(texts)
    assert read.texts[read.text_of[0]].strip() == mended


@pytest.mark.parametrize("hits", ["university", "Universities"])
@pytest.mark.parametrize("given", ["university", "UNIVERSITIES"])
@pytest.mark.parametrize("option", ["query", "stop_words", "blocked_labels"])
def test_a_word_is_one_term_in_any_inflection(run, hits, given, option):
    texts = [f"{hits}, {place}" for place in PLACES] + about("drums", 5)
    assert hits in labels(run(texts))
    result = run(texts, **{option: given if option == "query" else [given]})
    assert not [label for label in labels(result) if "universit" in label.lower()]


def test_the_universe_is_no_university():
    assert matching(["The universe", "Two universities"], "university") == [1]


def test_a_trade_mark_does_not_part_a_name():
    assert cleaning.clean("Apple® iPhone™ case") == "Apple iPhone case"


def test_a_french_plural_is_the_term_of_its_singular():
    assert matching(["Des outils libres", "Un outil libre", "Un jeu libre"], "outil", language="fr") == [0, 1]


@pytest.mark.parametrize(
    ("spellings", "label"),
    [(["LIMITED WARRANTY"] * 4 + ["limited warranty"] * 2, "limited warranty"), (["API"] * 4 + ["APIs"] * 2, "API")],
)
def test_a_label_does_not_shout_but_an_acronym_keeps_its_capitals(run, spellings, label):
    hits = [f"{place}: the {spelling}." for spelling, place in zip(spellings, PLACES, strict=True)]
    assert label in labels(run([*hits, *about("drums", 6)]))
