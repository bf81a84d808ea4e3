"""Which keys rose by more than luck, and which of them are offered where they hold the same documents."""

import math
from dataclasses import replace

import pytest

from clustering import Hit
from sidecar.config.settings import Settings
from sidecar.topics.admission.job import Job
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.hits import Fetched
from sidecar.topics.large_sample import events, luck
from sidecar.topics.large_sample.panels import Panel, Panels
from sidecar.topics.large_sample.sampling import LargeSampler, with_sample_size
from sidecar.topics.large_sample.texts import SampleTexts


def rise(key, score, documents, before, size=240, other_size=3500):
    least = math.log(1e5)
    return luck.Rise(key, score, len(documents), size, before, other_size, least, frozenset(documents))


def offered(**keys):
    """Each key has its score, its documents among 240 matches, and its count among 3,500 others."""
    return events.names([rise(key, *numbers) for key, numbers in keys.items()])


@pytest.mark.parametrize(("count", "before"), [(3, 0), (9, 30), (40, 300)])
def test_the_evidence_is_that_of_fishers_exact_test(count, before):
    holders = count + before
    ways = sum(math.comb(240, more) * math.comb(3500, holders - more) for more in range(count, min(holders, 240) + 1))
    assert rise("key", 1, range(count), before).evidence == pytest.approx(
        -math.log(ways / math.comb(3740, holders)), abs=0.1
    )


def test_the_same_counts_are_luck_among_many_phrases_and_news_among_few():
    def is_real(phrases_tried):
        return luck.Test(150, 8000, 150, phrases_tried).rise("key", 1, 6, 30).is_real

    assert (is_real(200), is_real(4000)) == (True, False)


@pytest.mark.parametrize(("matches", "tried"), [(450, 12), (20, 61)])
def test_only_the_kinds_of_line_that_could_pass_are_allowed_for(matches, tried):
    sizes = [100] * 10 + [8] + [3] * 49 + [1] * 100
    assert luck.testable_kinds(sizes, matches, sum(sizes) - matches) == tried


def test_a_few_lines_of_a_new_kind_rise_and_as_lucky_a_familiar_kind_does_not():
    test = luck.Test(500, 2000, 500, 12)
    new, familiar = test.rise("new", 1, 6, 6), test.rise("familiar", 1, 24, 48)
    assert (new.is_real, familiar.is_real) == (True, True)
    assert (luck.kind_rose(new), luck.kind_rose(familiar)) == (True, False)


def test_a_slight_shift_in_a_large_period_is_no_rise():
    assert not luck.Test(100_000, 1_000_000, 0, 1000).rise("key", 1, 1300, 10_000).is_real


def test_a_well_named_detail_gives_way_to_the_whole_event():
    assert offered(spokesman=(0.9, range(6), 0), strike=(0.5, range(24), 20)) == ["strike"]


def test_a_detail_that_rose_far_more_than_its_whole_stays():
    assert set(offered(deadlock=(0.8, range(8), 0), error=(0.5, range(90), 600))) == {"deadlock", "error"}


def test_a_small_event_does_not_hide_a_larger_one_that_shares_two_digests_with_it():
    assert set(offered(flood=(0.9, range(6), 0), election=(0.4, range(4, 16), 6))) == {"flood", "election"}


def test_a_word_that_rose_only_with_an_event_is_not_offered():
    assert offered(earthquake=(0.6, range(30), 5), rubble=(0.6, range(24, 40), 40)) == ["earthquake"]


def test_the_parts_of_an_event_are_joined_under_the_name_of_the_whole():
    parts = {"pickets": (0.4, range(20), 20), "closures": (0.55, range(20, 38), 20)}
    assert offered(**parts, strike=(0.55, range(50), 220)) == ["strike"]


def test_a_key_holds_its_words_with_other_endings():
    texts = SampleTexts([Hit((), (text,)) for text in ("HIV-infected", "HIV infections", "archive infection", "HIV")])
    assert texts.holders(["HIV infection"]) == {0, 1}


def test_a_dull_word_is_offered_only_if_it_is_new():
    assert offered(steady=(0.1, range(40), 120), curl=(0.1, range(50, 70), 1)) == ["curl"]


def test_routine_reports_are_news_only_by_a_proper_name_or_by_something_new():
    keys = {"quarterly dividend": (0.7, range(40), 120), "Acme Bank": (0.6, range(50, 70), 40)}
    keys |= {"ERR_FULL": (0.1, range(80, 90), 0), "March Two": (0.1, range(100, 110), 0)}
    routine = [replace(rise(key, *numbers), is_routine=True) for key, numbers in keys.items()]
    assert set(events.names(routine)) == {"Acme Bank", "ERR_FULL"}
    assert set(offered(**keys)) == set(keys)


def test_a_word_of_routine_reports_is_no_news_though_its_own_reports_have_few_figures():
    formulas = [replace(rise(key, 0.2, range(40), 100), is_routine=True) for key in ("Qtly", "div")]
    assert events.names([*formulas, rise("payout", 0.6, range(36), 100)]) == []


def test_a_new_phrase_that_reads_badly_gives_way_to_a_name():
    assert offered(**{"OECD said": (0.16, range(12), 4), "OECD": (0.65, range(12), 22)}) == ["OECD"]


def test_reports_are_routine_if_most_of_them_are_lists_of_figures():
    texts = [
        "Net 1,204,000 vs 980,000",
        "Hogs 50 cts up at 47.25",
        "The bank has named 2 new members of its board",
    ]
    sample = SampleTexts([Hit((), (text,)) for text in texts])
    assert [sample.are_mostly_figures(frozenset(some)) for some in ((0, 1, 2), (1, 2))] == [True, False]


@pytest.mark.parametrize(("holders", "right"), [(29, "battery fire"), (20, "fire")])
def test_a_word_gives_way_to_the_phrase_that_it_nearly_always_stands_in(holders, right):
    assert offered(fire=(0.5, range(30), 0), **{"battery fire": (0.45, range(holders), 0)}) == [right]


def test_a_detail_does_not_name_a_large_event_that_has_no_name():
    assert offered(acquiring=(0.15, range(40), 200), Boeing=(0.8, range(4), 0)) == []


def test_a_broad_event_does_not_hide_a_sharper_one_that_it_touches():
    assert set(offered(profits=(0.6, range(30), 100), Dome=(0.6, range(22, 40), 45))) == {"profits", "Dome"}


def test_the_larger_a_share_of_the_background_the_matches_are_the_less_evidence_is_needed():
    def is_real(count, others):
        return luck.Test(1000, others, 0, luck.testable(10_000, 1000, others)).rise("key", 1, count, 0).is_real

    assert is_real(11, others=2000)  # by a chance of 1 in 180,000
    assert not is_real(3, others=75_000)  # though its chance is 1 in 440,000


def test_copies_of_a_text_are_one_though_they_greet_different_people():
    mail = (
        "Our office has moved to a new building in Elm Street. Please send all letters and parcels there from now on."
    )
    footer = "This message is confidential and is meant only for the person to whom it was sent."
    texts = [f"Dear {name}. {mail}" for name in ("Ann", "Bob", "Cy")]
    texts += [
        f"{complaint}. {footer}" for complaint in ("My new charger got very hot today", "Sparks came out of the plug")
    ]
    assert SampleTexts([Hit((), (text,)) for text in texts]).originals == [0, 0, 0, 3, 4]


def test_initials_at_the_end_are_a_signature_and_a_short_name_in_the_text_is_not():
    report = "The NATO summit in the capital of Belgium went into its day {} with no word of an agreement. JMR/ab"
    texts = SampleTexts([Hit((), (report.format(day),)) for day in range(9)])
    assert [texts.is_signature(key) for key in ("JMR", "JMR/ab", "NATO", "agreement")] == [True, True, False, False]


@pytest.mark.parametrize(("facets", "size"), [(1, 1000), (2, 1000), (10, 320), (50, 150)])
def test_the_facets_of_a_request_share_its_budget(facets, size):
    assert with_sample_size(Settings(upstream=["http://localhost:9200"]), facets).window == size


def test_a_panel_knows_of_those_that_were_in_hand_with_it_and_of_no_later_ones():
    panels, board, later = Panels(), [Panel("year", 1), Panel("year", 2), Panel("month", 3)], Panel("year", 9)
    for one in board:
        panels.add(one)
    for one in board:
        panels.remove(one)
    panels.add(later)
    known = [(one.since, one.at_once, one.shares_background) for one in (*board, later)]
    assert known == [(1, 3, True), (1, 3, True), (1, 3, False), (9, 1, False)]


@pytest.mark.parametrize(
    ("at_once", "share_in_time", "size"), [(1, 1, 1000), (1, 0.5, 250), (10, 1, 200), (10, 0, 150)]
)
def test_a_sample_is_trimmed_when_more_panels_come_or_time_runs_short(at_once, share_in_time, size):
    settings = Settings(upstream=["http://localhost:9200"])
    job, panel = Job(with_sample_size(settings), 0, urgent=False), Panel(None, 0, at_once)
    sampler = LargeSampler(None, None, None, None, Scope((), settings, None), job, panel)
    drawn = Fetched(range(1000), [Hit()] * 1000, words="", fields=(), way="source")
    trimmed = sampler.trimmed(drawn, share_in_time)
    assert (list(trimmed.ids), len(trimmed.texts), bool(trimmed.gap)) == (list(range(size)), size, size < 1000)
