"""Ordinary searches, which have one subject: topics that name its parts, under true and telling labels."""

import random
import re

import numpy as np
import pytest

from clustering import Hit, key_phrases
from clustering.algorithms import subjects
from clustering.vectors import embeddings
from tests.clustering.samples import PARTS, about, every_topic, labels, medical, member_sets


@pytest.fixture(params=["ants", "csabc"])
def algorithm(request):
    return request.param


def lower_labels(result):
    return {label.lower() for label in labels(result)}


@pytest.mark.parametrize("each", [12, 120])
def test_one_subject_gets_topics_that_name_its_parts(run, each):
    hits, parts = medical(each)
    found = {topic.label.lower(): set(topic.members) for topic in run(hits, "pain").topics}
    assert len(found) <= 10
    assert {name: found.get(name) for name in parts} == parts


def test_a_topic_holds_every_hit_that_says_its_label(run):
    hits, _ = medical()
    hits += [Hit("Migraine and arthritis", "A rare pair."), Hit("Sleep", "Back pain keeps some awake.")]
    for topic in run(hits, "pain").topics:
        holders = {i for i, hit in enumerate(hits) if topic.label.lower() in f"{hit.title} {hit.snippet}".lower()}
        assert holders <= set(topic.members)


def test_a_hit_that_says_it_in_other_words_is_found(run):
    hits, _ = medical()
    hits.append(Hit("Headaches with aura", "Triptans eased the pain and nausea of most attacks."))
    homes = [topic.label.lower() for topic in run(hits, "pain").topics if len(hits) - 1 in topic.members]
    assert "migraine" in homes


def test_words_of_the_genre_and_verbs_are_no_labels(run):
    words = {word for label in lower_labels(run(medical(30)[0], "pain")) for word in label.split()}
    assert not words & {"patients", "results", "study", "examined", "create", "assess", "suggest", "studied", "older"}


@pytest.mark.parametrize(
    ("language", "verbs", "things"),
    [
        ("en", ["Add a", "Create the", "Remove the"], ["calendar", "invoice", "toolbar", "printer", "avatar"]),
        (
            "fr",
            ["Utilisant un", "Fournit le", "Affiche le"],
            ["calendrier", "terminal", "clavier", "routeur", "tableur"],
        ),
    ],
)
def test_a_verb_is_no_label_however_common(run, language, verbs, things):
    hits = [f"{verbs[n % 3]} {things[n % 5]}, {chr(97 + n % 26) * 3}x{'yz'[n // 26]}" for n in range(50)]
    found = lower_labels(run(hits, "", language=language))
    assert len(found) >= 3
    assert found <= set(things)


def test_large_topics_have_subtopics_inside_them(run):
    hits, _ = medical(24)
    topics = [topic for topic in run(hits, "pain").topics if topic.label.lower() in PARTS]
    assert len(topics) == len(PARTS)
    for topic in topics:
        assert sum(part.label.lower() in PARTS[topic.label.lower()] for part in topic.topics) > 0
        assert len(topic.topics) > 1


def test_no_two_labels_say_the_same(run):
    hits, _ = medical()
    hits += [Hit(f"{word} pain", f"Report {n}.") for n, word in enumerate(["Cancer", "Cancers", "Chronic cancer"] * 3)]
    assert sum("cancer" in topic.label.lower() for topic in run(hits, "pain").topics) == 1


def test_two_hits_fewer_leave_the_topics_standing(run):
    hits = random.Random(0).sample(medical()[0], 96)
    before, after = ({topic.label for topic in run(some, "pain").topics} for some in (hits, hits[:-2]))
    assert len(before & after) >= 8


FEATURES = ["quiet motor", "eco programme", "cutlery drawer", "delay timer", "glass care", "half load", "child lock"]


def products(titles):
    rng = random.Random(0)
    return [Hit(title, f"With {', '.join(rng.sample(FEATURES, 3))}. Item {n}.") for n, title in enumerate(titles)]


@pytest.mark.parametrize("query", ["kettle", "dishwasher"])
@pytest.mark.parametrize("others", [[], about("drums", 12)])
@pytest.mark.parametrize("title", ["{} built-in dishwasher", "Dishwasher by {}, white"])
@pytest.mark.parametrize("brands", [["AEG"] * 12 + ["Smeg"] * 5, ["Bosch"] * 12 + ["Miele", "Beko"]])
def test_no_brand_labels_hits_of_another(run, brands, title, others, query):
    result = run(products(map(title.format, brands)) + others, query)
    assert result.topics
    for topic in every_topic(result.topics):
        for brand in set(brands) & set(topic.label.split()):
            assert {brands[i] for i in topic.members} == {brand}


@pytest.mark.parametrize("others", [[], about("drums", 30)])
@pytest.mark.parametrize("space", ["", " "])
def test_no_size_labels_hits_of_another(run, space, others):
    sizes = ["32"] * 23 + ["64"] * 29
    result = run(products(f"Nova phone {size}{space}GB" for size in sizes) + others, "phone")
    assert result.topics
    for topic in every_topic(result.topics):
        assert topic.label != "GB"
        assert all({sizes[i] for i in topic.members} == {size} for size in set(sizes) if size in topic.label)


SHORT_HITS = {
    "kettle": [
        [
            "How to descale a kettle with vinegar",
            "Removing limescale from your kettle",
            "Citric acid gets rid of kettle scale",
            "Hard water leaves chalky deposits in the kettle",
            "Best descaler for a furred kettle",
            "Clean mineral build-up out of a kettle with lemon",
            "Why is there limescale in my kettle, and will vinegar clean it?",
        ],
        [
            "A light kettle for camping trips",
            "Boil water on a campfire with this kettle",
            "Titanium kettle for hikers and backpackers",
            "Folding kettle that fits a camp stove",
            "Outdoor kettle for the tent and the trail",
            "Which kettle to take backpacking in the mountains",
            "Gas stove and kettle set for campers",
        ],
        [
            "Is my kettle still under warranty?",
            "Two-year guarantee on every kettle",
            "Return a faulty kettle for a refund",
            "Claim a replacement for a broken kettle",
            "Kettle warranty claims need a receipt",
            "Money back if the kettle is defective",
            "Refund or repair for a kettle under guarantee",
        ],
    ],
    "": [
        [
            "I forgot my password",
            "Cannot log in to my account",
            "The reset link for my login has expired",
            "Locked out after three sign-in attempts",
            "How do I change my password?",
            "Login fails with the right username",
            "My account says the password is wrong",
        ],
        [
            "My parcel has not arrived",
            "Where is my delivery?",
            "The courier lost the package",
            "Shipping is taking two weeks",
            "Tracking says delivered but there is no parcel",
            "Can the package be shipped to another address?",
        ],
        [
            "I was charged twice",
            "The invoice has the wrong amount",
            "My credit card payment was declined",
            "Why is my bill higher this month?",
            "Please send an invoice for my last payment",
            "There is an unknown fee on my bill",
            "You charged my card the wrong price",
        ],
    ],
}


@pytest.mark.parametrize("query", SHORT_HITS)
def test_short_hits_on_three_subjects_make_three_topics(run, query):
    hits = [hit for subject in SHORT_HITS[query] for hit in subject]
    subject_of = [n for n, subject in enumerate(SHORT_HITS[query]) for _ in subject]
    found = [[subject_of[i] for i in members] for members in member_sets(run(hits, query))]
    main = [max(own, key=own.count) for own in found]
    assert sorted(main) == [0, 1, 2]
    assert sum(own.count(its) for own, its in zip(found, main, strict=True)) >= len(hits) - 3


THREE_SUBJECTS = {
    "descaling": ["with vinegar", "with citric acid", "in hard water", "every month", "with lemon", "overnight"],
    "camping stove": ["of titanium", "that folds", "for hikers", "with a whistle", "for two", "on a trail"],
    "warranty": ["needs a receipt", "was refused", "after two years", "by phone", "takes a week", "for a leak"],
}


@pytest.mark.parametrize("query", ["kettle", "", "kett", "ketle"])
@pytest.mark.parametrize("wording", ["Kettle {} {}", "My kettle, a new kettle: {} {}"])
def test_a_word_that_all_hits_say_joins_none_of_them(run, query, wording):
    hits = [wording.format(subject, end) for subject, ends in THREE_SUBJECTS.items() for end in ends]
    found = {topic.members: topic.label for topic in run(hits, query).topics}
    assert found.keys() == {tuple(range(start, start + 6)) for start in (0, 6, 12)}
    assert all(
        subject in found[members].lower() for subject, members in zip(THREE_SUBJECTS, sorted(found), strict=True)
    )


def test_a_subject_takes_no_label_that_half_of_it_lacks(run, monkeypatch):
    """The stoves and the warranties are made one subject, as a poor relation would make them."""
    hits = [f"Kettle {subject} {end}" for subject, ends in THREE_SUBJECTS.items() for end in ends]
    joined = np.array(["descaling" in hit for hit in sorted(hits)]) == np.array([[True], [False]])
    monkeypatch.setattr(subjects, "settle", lambda *_: (joined, np.ones(2)))
    assert sorted(member_sets(run(hits)), key=min) == [set(range(start, start + 6)) for start in (0, 6, 12)]


def test_no_label_lies_over_short_texts_that_are_all_joined_by_their_wording(run):
    sentences = ["साइकिल की {} खराब है", "{} पर सवाल", "साइकिल की {} कब तक", "नई साइकिल की {} कैसी है", "दुकान से {}"]
    hits = [sentence.format(word) for word in ["बैटरी", "डिलीवरी", "वारंटी"] for sentence in sentences]
    topics = run(hits, "साइकिल").topics
    assert topics
    assert all(2 * sum(topic.label in hits[i] for i in topic.members) >= len(topic.members) for topic in topics)


def test_the_english_model_is_not_believed_on_another_script(run):
    hits = """
        साइकिल की बैटरी जल्दी खत्म होती है | बैटरी चार्ज नहीं होती | नई बैटरी की कीमत
        सर्दी में साइकिल की बैटरी कमजोर है | बैटरी गरम हो जाती है | साइकिल की बैटरी कैसे बदलें
        साइकिल की डिलीवरी में देरी | डिलीवरी कब होगी | गाँव में मुफ्त डिलीवरी
        साइकिल की डिलीवरी गलत पते पर हुई | डिलीवरी का शुल्क | रविवार को साइकिल की डिलीवरी
        साइकिल की वारंटी दो साल की है | वारंटी का दावा कैसे करें | वारंटी कार्ड खो गया
        साइकिल के फ्रेम पर वारंटी | बिना रसीद के वारंटी | साइकिल की वारंटी बढ़ाएँ
    """
    words = ["बैटरी", "डिलीवरी", "वारंटी"]
    result = run(re.split(r"[|\n]", hits.strip()), "साइकिल")
    found = {topic.label: topic.members for topic in result.topics}
    assert [found.get(word) for word in words] == [tuple(range(start, start + 6)) for start in (0, 6, 12)]
    model = embeddings.load(None)
    vectors = model.sums(model.cut(words), np.arange(3), np.ones(3), np.arange(3), 3)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert np.triu(vectors @ vectors.T, 1).max() < 0.3


def test_key_phrases_are_held_literally_and_cover_the_hits(algorithm):
    hits, parts = medical()
    phrases = [phrase.lower() for phrase in key_phrases(hits, "pain", algorithm=algorithm, count=8, clock=float)]
    assert len(set(phrases) & set(parts)) >= 7
    assert all(any(phrase in f"{name}, {PARTS[name]}" for phrase in phrases) for name in parts)
    assert all(sum(phrase in f"{hit.title} {hit.snippet}".lower() for hit in hits) >= 3 for phrase in phrases)
    assert key_phrases([], "pain") == key_phrases(["pain"] * 5, "pain") == []


def test_a_bland_word_yields_to_a_telling_one_that_the_same_hits_hold(run):
    hits, parts = medical()
    for i in parts["migraine"]:
        hits[i] = Hit(f"Differences: {hits[i].title}", f"The differences, over time. {hits[i].snippet}")
    found = {topic.label.lower() for topic in run(hits, "pain").topics}
    assert "migraine" in found
    assert not found & {"differences", "time"}


def test_a_label_is_not_repeated_with_other_spacing(run):
    hits = [f"{['Web server', 'webserver', 'Router', 'Printer'][n % 4]}, {chr(97 + n % 26) * 4}{n}" for n in range(40)]
    assert sum("server" in label for label in lower_labels(run(hits))) == 1


def test_an_en_dash_joins_the_two_names_of_a_label(run):
    hits = [f"The Hertzsprung–Russell diagram, {word}." for word in ("giants", "dwarfs", "colour", "age", "mass")]
    assert "hertzsprung–russell diagram" in lower_labels(run([*hits, *medical(3)[0]]))


def test_the_commonest_of_a_few_features_are_key_phrases_too():
    features = ["sapphire glass", "leather strap", "solar charging", "titanium case", "alarm bell", "tide chart"]
    chance = random.Random(0)
    hits = [Hit(f"Watch {n}", f"In stock since week {n}. {'. '.join(chance.sample(features, 2))}.") for n in range(90)]
    assert set(key_phrases(hits, "watch", clock=float)) == set(features)


def test_a_list_with_only_broad_parts_has_key_phrases():
    hits = [f"{['Descaling', 'Gooseneck'][n % 2]}, {chr(97 + n % 26) * 4}{n}" for n in range(40)]
    assert set(key_phrases(hits, "kettle", clock=float)) == {"Descaling", "Gooseneck"}
