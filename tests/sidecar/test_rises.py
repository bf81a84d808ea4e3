"""Which of the keys that rose are offered, where they hold some of the same documents."""

from sidecar.outcome import Counts
from sidecar.topics.large_sample import rises


def offered(**keys):
    """Each key has its merit, its documents among 240 matches, and its count among 3,500 others."""
    merits = {key: merit for key, (merit, _, _) in keys.items()}
    holders = {key: set(documents) for key, (_, documents, _) in keys.items()}
    matches = Counts(240, {key: len(documents) for key, documents in holders.items()})
    background = Counts(3500, {key: before for key, (_, _, before) in keys.items()})
    held = {(one, other): len(holders[one] & holders[other]) for one in keys for other in keys}
    return rises.distinct(rises.ranked(merits, matches, background, 0, least=7.5, fill=False), held)


def test_a_well_named_detail_gives_way_to_the_whole_event():
    assert offered(spokesman=(3, range(5), 3), strike=(0.85, range(16), 40)) == ["strike"]


def test_a_detail_that_rose_far_more_than_its_whole_stays():
    assert offered(deadlock=(3, range(8), 0), error=(0.5, range(90), 600)) == ["deadlock", "error"]


def test_a_small_event_does_not_hide_a_larger_one_that_shares_two_digests_with_it():
    assert offered(flood=(3, range(5), 0), election=(0.4, range(3, 12), 6)) == ["flood", "election"]


def test_a_word_that_rose_only_with_an_event_is_not_offered():
    assert offered(earthquake=(1, range(30), 5), rubble=(1, range(24, 40), 50)) == ["earthquake"]
