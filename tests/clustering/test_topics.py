"""Honest groups, overlap, subtopics and labels, for the two algorithms that share those stages."""

import random

import pytest

from clustering import Hit, matching
from tests.clustering.samples import SUBJECTS, about, labels, member_sets, mixture
from tests.support import corpus

STRAYS = [
    "Parliament debates the pension reform bill",
    "Python decorators explained for beginners",
    "Cheap flights from Madrid to Tokyo",
    "A short biography of Napoleon",
]


@pytest.fixture(params=["ants", "csabc"])
def algorithm(request):
    return request.param


def test_a_handful_on_one_subject_is_one_topic(run):
    assert member_sets(run(about("descaling", 6))) == [set(range(6))]


@pytest.mark.parametrize("count", [40, 100, 600])
@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_long_list_on_one_subject_gets_its_parts(run, subject, count):
    sizes = list(map(len, member_sets(run(about(subject, count)))))
    assert len(sizes) > 1
    assert max(sizes) <= 0.7 * count


@pytest.mark.parametrize(("cars", "cats"), [(50, 50), (70, 30), (16, 14)])
def test_clearly_separate_subjects_stay_whole(run, cars, cats):
    documents = [one for one in corpus.documents(cars, cats, 0).values() if one["subject"] in ("cars", "cats")]
    result = run([Hit(one["title"], one["body"]) for one in documents], "jaguar")
    subjects = [{i for i, one in enumerate(documents) if one["subject"] == name} for name in ("cars", "cats")]
    assert sorted(member_sets(result), key=min) == sorted(subjects, key=min)
    assert len(result.topics[0].topics) > 1


def test_unrelated_hits_make_no_topic(run):
    assert run([*STRAYS, "Knitting a woollen scarf", "Volcano erupts near village"]).topics == ()


def test_a_list_of_eight_gets_its_topics(run):
    hits, groups = mixture(descaling=4, geology=4)
    assert sorted(member_sets(run(hits)), key=min) == groups


@pytest.mark.parametrize(("large", "small"), [(30, 3), (97, 3), (990, 10)])
def test_a_small_topic_survives_beside_a_large_one(run, large, small):
    hits, groups = mixture(descaling=large, drums=small)
    assert groups[1] in member_sets(run(hits))


def test_strays_go_to_other(run):
    hits, groups = mixture(descaling=20, drums=15)
    result = run(hits + STRAYS)
    assert (member_sets(result), result.other) == (groups, (35, 36, 37, 38))


def test_a_hit_on_two_subjects_is_in_both(run):
    hits, _ = mixture(descaling=12, drums=12, geology=12)
    both = Hit("Descaling; Orchestra drums", f"{SUBJECTS['descaling'][1]}. {SUBJECTS['drums'][1]}".replace(" ", ", "))
    assert sum(36 in members for members in member_sets(run([*hits, both]))) == 2


def test_a_topic_with_parts_gets_subtopics(run):
    rng, common = random.Random(0), SUBJECTS["fitness"][1].split()
    parts = {"Shoulder press": "overhead deltoid lockout", "Goblet lunge": "knees thighs stride"}
    hits = [
        Hit("Workout", ", ".join([name, *rng.sample(words.split(), 2), *rng.sample(common, 4)]))
        for name, words in parts.items()
        for _ in range(14)
    ]
    workout = run(hits + mixture(descaling=20, drums=20, geology=20)[0]).topics[0]
    assert (workout.label, workout.members) == ("Workout", tuple(range(28)))
    assert {(part.label, part.members) for part in workout.topics} >= {
        ("Shoulder press", tuple(range(14))),
        ("Goblet lunge", tuple(range(14, 28))),
    }


@pytest.mark.parametrize(
    "name", ["Bank of England", "Mac OS X", "New York", "Windows 7", "Kettle Moraine", "iPod touch"]
)
def test_labels_are_whole_names_in_the_source_spelling(run, name):
    sentences = ["News about the {} today", "Why {} is changing", "A history of {}", "What {} means", "Is {} worth it?"]
    assert name in labels(run([sentence.format(name) for sentence in sentences] + about("drums", 6)))


def test_matching_needs_every_content_word_but_the_query():
    hits = ["Descaled kettles, with vinegar", Hit("Vinegar", "to descale it"), "Vinegar crisps", "Descaling tablets"]
    assert matching(hits, "Descaling the Kettle with Vinegar", "kettle") == [0, 1]
    assert matching(hits, "Kettle Vinegar") == [0]
    assert matching(hits, "Lemon Vinegar") == []


@pytest.mark.parametrize("description", ["", "the of", "Kettles", "..."])
def test_matching_never_selects_everything(description):
    assert matching(["the kettle", "of kettles"], description, "kettle") == []


def test_a_footer_that_crosses_subjects_is_no_topic(run):
    hits, groups = mixture(descaling=16, drums=14)
    footers = [
        "Copyright Brewtopia. Subscribe to our weekly newsletter.",
        "Powered by Forumware, with cookie settings.",
    ]
    result = run([Hit(hit.title, f"{hit.snippet} {footers[i % 2]}") for i, hit in enumerate(hits)])
    assert member_sets(result) == groups
    assert [topic.label for topic in result.topics] == ["Descaling", "Orchestra drums"]
    assert not [label for label in labels(result) for word in label.split() if word in " ".join(footers)]


def test_a_closing_sentence_that_follows_the_subject_can_name_it(run):
    hits = [Hit("", f"{hit.snippet} Limescale Removal Service") for hit in about("descaling", 8)]
    assert "limescale" in labels(run(hits + about("drums", 7)))[0].lower()


def test_a_second_language_is_not_one_topic(run):
    rng = random.Random(0)
    subjects = ["накипь уксус кислота осадок налёт раствор", "барабан оркестр ритм концерт палочки дирижёр"]
    russian = [", ".join(rng.sample(words.split(), 4)) for words in subjects for _ in range(8)]
    found = member_sets(run(russian + about("geology", 20)))
    assert set(range(8)) in found
    assert set(range(8, 16)) in found


def test_a_label_does_not_cut_the_query_in_half(run):
    hits = [f"Ace of Spades Poster, {size}" for size in ("small", "large", "framed", "signed", "glossy")]
    assert set(labels(run(hits + about("drums", 6), "ace of spades"))) & {"Poster", "Ace of Spades Poster"}
