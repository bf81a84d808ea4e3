"""Every later release opens the profiles of formats 1 and 2, whole. Never learn these again."""

from pathlib import Path

import pytest

from clustering import Profile, key_phrases
from tests.support.clinic import OF_THE_TRADE, notes


@pytest.fixture(params=["clinic-0.3.0.profile", "clinic-0.4.0.profile"])
def stored(request):
    return Path(__file__).with_name(request.param)


def test_all_its_parts_open(stored):
    parts = [(part.name, part.serves, part.documents) for part in Profile.load_all(stored)]
    assert parts == [("clinic", ("clinic-2026", "notes"), 600), ("logs-*", (), 250)]
    assert [Profile.load(stored, name).name for name in (None, "notes", "logs-new")] == ["clinic", "clinic", "logs-*"]


def test_it_still_tells_dull_words_from_telling_ones(stored):
    profile = Profile.load(stored)
    assert [profile.is_dull(label) for label in ("referrals", "migraine", "uric acid")] == [True, False, False]
    keys = key_phrases(notes(100), "pain", count=10, profile=profile)
    assert len(keys) == 10
    assert not set(keys) & set(OF_THE_TRADE)
