"""What holds for every algorithm."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clustering import ALGORITHMS, MAX_HITS, Hit, check_options, cluster
from tests.clustering.samples import about, every_topic, labels, member_sets, mixture


def test_clear_subjects_become_topics_largest_first(run):
    hits, groups = mixture(descaling=14, drums=11, geology=8)
    result = run(hits)
    assert member_sets(result) == groups
    assert (result.status, result.languages, result.other) == ("complete", ("English",), ())
    assert result.iterations > 0


def test_a_label_comes_from_its_own_hits(run):
    hits, _ = mixture(descaling=14, drums=11, geology=8)
    for topic in run(hits).topics:
        assert any(topic.label in hits[i].title or topic.label in hits[i].snippet for i in topic.members)


def test_the_order_of_the_hits_changes_nothing(run):
    hits, _ = mixture(descaling=10, drums=10, fitness=30)
    hits += hits[:3]

    def by_content(hits):
        return [(t.label, t.score, sorted(repr(hits[i]) for i in t.members)) for t in every_topic(run(hits).topics)]

    assert by_content(hits) == by_content(hits[::-1]) == by_content(random.Random(1).sample(hits, len(hits)))


def test_the_kind_and_number_of_spaces_change_nothing(run):
    hits, _ = mixture(descaling=10, drums=10, fitness=30)
    rng = random.Random(1)

    def untidy(text):
        return "".join(word + rng.choice([" ", "  ", "\xa0"]) for word in ["", *text.split()]) + rng.choice(
            ["", "\r\n"]
        )

    assert run([Hit(untidy(hit.title), untidy(hit.snippet)) for hit in hits]) == run(hits)


def test_identical_texts_go_together(run):
    hits, _ = mixture(descaling=8, drums=8)
    result = run([*hits, hits[0], *["Whistling teapot museum opens"] * 4])
    assert all((0 in members) == (16 in members) for members in member_sets(result))
    assert {17, 18, 19, 20} in member_sets(result)


def test_threads_get_the_same_results(run):
    lists = [about("descaling", 12, seed) + about("drums", 9, seed) + [f"novel{seed}word"] for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, lists)) == [run(hits) for hits in lists]


def test_another_process_gets_the_same_results():
    code = (
        "from clustering import ALGORITHMS, cluster; from tests.clustering.samples import mixture;"
        "print([cluster(mixture(descaling=30, drums=9)[0], algorithm=name, clock=float) for name in ALGORITHMS])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123", "OPENBLAS_NUM_THREADS": "2"}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    hits, _ = mixture(descaling=30, drums=9)
    assert printed.stdout.strip() == str([cluster(hits, algorithm=name, clock=float) for name in ALGORITHMS])


def test_stop_words_are_ignored_in_any_inflection(run):
    hits, groups = mixture(descaling=10, drums=8)
    result = run(hits, stop_words=["descale", "Orchestras", "drum"])
    assert member_sets(result) == groups
    assert not [label for label in labels(result) if {"descaling", "orchestra", "drums"} & set(label.lower().split())]


def test_a_blocked_label_changes_the_name_but_not_the_topic(run):
    hits, groups = mixture(descaling=10, drums=8)
    before = labels(run(hits))
    result = run(hits, blocked_labels=[label.upper() for label in before])
    assert member_sets(result) == groups
    assert not [label for label in labels(result) for blocked in before if blocked.lower() in label.lower()]


def test_the_longest_list(run):
    hits, groups = mixture(descaling=900, drums=600, geology=400, fitness=100)
    result = run(hits, budget=0.5)
    assert (len(hits), result.status) == (MAX_HITS, "complete")
    assert all(any(members <= group for group in groups) for members in member_sets(result))
    assert len(result.other) < 100


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_any_text_gives_a_well_formed_result(run, data):
    odd = st.text(st.characters(exclude_categories=()), max_size=6) | st.sampled_from(
        [*".'-+&<>\n", "_other", "水", "の"]
    )
    words = data.draw(st.lists(odd | st.sampled_from(["lid", "Lids", "the", "C++", "ß", "İ"]), min_size=1, max_size=9))
    text = st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(words), max_size=8))
    run(data.draw(st.lists(text | st.builds(Hit, text, text), max_size=12)), data.draw(text))


def test_too_many_hits_are_refused():
    with pytest.raises(ValueError, match="2001 hits"):
        cluster(["a"] * (MAX_HITS + 1))


def test_an_unknown_algorithm_is_named():
    with pytest.raises(ValueError, match=r"'lingo'.*ants-2007"):
        cluster(["a"], algorithm="lingo")


@pytest.mark.parametrize("option", ["algorithm", "model", "language"])
def test_check_options_names_the_bad_one(option):
    check_options("csabc", None, "German")
    with pytest.raises(ValueError, match=f"{option} './nonsense'"):
        check_options(**{option: "./nonsense"})


def test_importing_is_light_and_warming_up_starts_no_thread():
    code = """
import sys, threading, clustering
assert not {"numpy", "numba", "nltk", "flask"} & set(sys.modules)
clustering.warm_up()
assert not {"flask", "nltk", "sklearn"} & set(sys.modules)
assert threading.active_count() == 1
"""
    subprocess.run([sys.executable, "-c", code], check=True)
