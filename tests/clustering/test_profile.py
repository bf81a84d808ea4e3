"""`learn`, a profile's file, and what a profile does to topics."""

import gzip
import json
import random
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from clustering import Hit, Profile, cluster, cluster_many, key_phrases, learn
from tests.support.clinic import COMPLAINTS, OF_THE_TRADE, notes

FORMAT_1 = Path(__file__).parents[1] / "promises" / "clinic-0.3.0.profile"
NOTES = notes()
HITS = NOTES[:100]


@pytest.fixture(scope="module")
def profile():
    return learn(NOTES)


def labels(result):
    return [topic.label.lower() for topic in result.topics]


def saved(profile, path):
    profile.save(path)
    return path


def test_a_word_that_any_document_may_have_is_dull(profile):
    assert all(map(profile.is_dull, OF_THE_TRADE))
    assert not any(map(profile.is_dull, COMPLAINTS))
    assert set(profile.dullest(7)) == {*OF_THE_TRADE, "pain"}
    assert set(profile.most_telling(5)) <= set(COMPLAINTS)


def test_dull_words_make_no_key_and_no_topic(profile):
    keys = [key.lower() for key in key_phrases(HITS, "pain", count=10, profile=profile)]
    for found in (keys, labels(cluster(HITS, "pain", profile=profile)), labels(cluster_many(HITS, profile=profile))):
        assert len(found) >= 8
        assert not set(found) & set(OF_THE_TRADE)


def test_a_name_that_came_after_the_profile_can_be_a_label(profile):
    new = [
        Hit("Zorblax", f"The pain after Zorblax, the {word}, and the {n}th dose.")
        for n, word in enumerate(OF_THE_TRADE * 2)
    ]
    assert "Zorblax" in key_phrases(HITS[:80] + new, "pain", count=10, profile=profile)
    assert "zorblax" in labels(cluster(HITS[:80] + new, "pain", profile=profile))


def test_a_search_for_a_dull_word_gets_its_parts(profile):
    hits = [hit for hit in NOTES if "referral" in hit.snippet][:100]
    assert len({key.lower() for key in key_phrases(hits, "referral", count=10, profile=profile)} & set(COMPLAINTS)) >= 8


def test_every_label_is_spelled_from_the_hits(profile):
    shouted = [Hit(hit.title.upper(), hit.snippet.upper()) for hit in HITS if "gout" not in hit.snippet]
    keys = key_phrases(shouted, "pain", profile=profile)
    assert keys
    assert all(any(key in f"{hit.title} {hit.snippet}" for hit in shouted) for key in keys)


@pytest.mark.parametrize("hits", [[], [""], NOTES[:50], ["the of and"] * 300, [Hit(None, 7)] * 300])
def test_too_little_text_gives_a_profile_that_changes_nothing(hits, tmp_path):
    learn(hits).save(tmp_path / "p")
    little = Profile.load(tmp_path / "p")
    assert cluster(HITS, "pain", profile=little) == cluster(HITS, "pain")
    assert (little.dullest(3), little.is_dull("referral")) == ([], False)


def test_copies_of_one_text_can_be_learnt():
    assert learn(["a kettle that boils water"] * 300).documents == 300


def test_the_order_of_the_hits_changes_no_byte(profile, tmp_path):
    profile.save(tmp_path / "one")
    learn(random.Random(1).sample(NOTES, len(NOTES))).save(tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def test_the_file_holds_no_term_of_fewer_than_three_documents(tmp_path):
    # Three hold the stem, but none of its spellings is in three.
    secrets = ["Quuxley has a merger", "Quuxley has a merger", "mergers", "migraine dentist", "migraine dentist"]
    learnt = Profile.load(saved(learn([*NOTES, *secrets]), tmp_path / "p")).learnt
    words, pairs = learnt["words"], learnt["pairs"]
    assert not {"quuxley", "merger", "mergers"} & set(words)
    assert {(words[a], words[b]) for a, b in zip(pairs[::2], pairs[1::2], strict=True)} == {
        ("nerve", "root"),
        ("uric", "acid"),
    }
    assert min(learnt["counts"]["holders"]) >= 3


def test_a_long_document_is_read_past_what_is_read_of_a_hit():
    long = [replace(hit, snippet=f"{hit.snippet * 12} The discharge.") for hit in NOTES]
    assert min(len(hit.snippet) for hit in long) > 1000
    assert "discharge" in learn(long).learnt["words"]


def test_a_saved_profile_gives_the_same_topics_and_is_private(profile, tmp_path):
    profile.save(path := tmp_path / "p")
    assert (stat.S_IMODE(path.stat().st_mode), list(tmp_path.iterdir())) == (0o640, [path])
    assert cluster(HITS, "pain", profile=Profile.load(path)) == cluster(HITS, "pain", profile=profile)


def test_a_name_picks_the_first_part_that_serves_it(profile, tmp_path):
    Profile.save_all([profile.named("shop", ["shop-1"]), profile.named("logs-*")], path := tmp_path / "p")
    assert [Profile.load(path, name).name for name in (None, "shop-1", "logs-new")] == ["shop", "shop", "logs-*"]
    assert Profile.pick(Profile.load_all(path), ["logs-new", "shop"]).name == "shop"
    with pytest.raises(ValueError, match="no part serves 'mail'"):
        Profile.load(path, "mail")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.update(version=3), "newer"),
        (lambda file: file.update(format="other"), "not a profile"),
        (lambda file: file.update(parts=[]), "damaged"),
        (lambda file: file["parts"][0]["learnt"]["counts"]["times"].pop(), "damaged"),
        (lambda file: file["parts"][0]["learnt"]["pairs"].__setitem__(0, 10**6), "damaged"),
        (lambda file: file["parts"][0]["learnt"]["words"].__setitem__(0, None), "damaged"),
    ],
)
def test_a_bad_file_is_named(tmp_path, spoil, message):
    path, content = tmp_path / "topics.profile", json.loads(gzip.decompress(FORMAT_1.read_bytes()))
    spoil(content)
    path.write_bytes(gzip.compress(json.dumps(content).encode()))
    with pytest.raises(ValueError, match=f"topics.profile.*{message}"):
        Profile.load(path)


def test_a_packed_part_that_was_changed_is_noticed_at_once(profile, tmp_path):
    path = saved(profile, tmp_path / "topics.profile")
    content = json.loads(gzip.decompress(path.read_bytes()))
    content["parts"][0]["learnt"] = content["parts"][0]["learnt"][4:]
    path.write_bytes(gzip.compress(json.dumps(content).encode()))
    with pytest.raises(ValueError, match=r"topics\.profile.*damaged"):
        Profile.load(path)


def test_a_file_that_is_cut_short_or_missing_is_named(profile, tmp_path):
    profile.save(path := tmp_path / "topics.profile")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"topics\.profile.*damaged"):
        Profile.load(path)
    with pytest.raises(ValueError, match=r"gone.*No such file"):
        Profile.load(tmp_path / "gone")
