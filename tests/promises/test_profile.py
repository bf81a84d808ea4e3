"""Every later release opens a profile of format 1, whole. Never learn this file again: add one for a new format."""

from pathlib import Path

from clustering import Profile, key_phrases
from tests.support.clinic import OF_THE_TRADE, notes

STORED = Path(__file__).with_name("clinic-0.3.0.profile")


def test_all_its_parts_open():
    parts = [(part.name, part.serves, part.documents) for part in Profile.load_all(STORED)]
    assert parts == [("clinic", ("clinic-2026", "notes"), 600), ("logs-*", (), 250)]
    assert [Profile.load(STORED, name).name for name in (None, "notes", "logs-new")] == ["clinic", "clinic", "logs-*"]


def test_it_still_tells_dull_words_from_telling_ones():
    profile = Profile.load(STORED)
    assert [profile.is_dull(label) for label in ("referrals", "migraine", "uric acid")] == [True, False, False]
    keys = key_phrases(notes(100), "pain", count=10, profile=profile)
    assert len(keys) == 10
    assert not set(keys) & set(OF_THE_TRADE)
