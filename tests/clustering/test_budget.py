"""The budget, with a clock that the test controls."""

import itertools

from clustering.budget import Budget
from tests.clustering.samples import mixture

HITS, _ = mixture(descaling=120, drums=80, geology=60)


def test_a_smaller_budget_lowers_the_cap_but_is_still_complete(run):
    small, large = run(HITS, budget=0.02), run(HITS, budget=2.0)
    assert (small.status, large.status) == ("complete", "complete")
    assert small.iterations < large.iterations


def test_the_speed_of_the_clock_changes_nothing_before_the_deadline(run):
    assert run(HITS, clock=itertools.count(50, 1e-4).__next__) == run(HITS)


def test_the_deadline_gives_the_best_so_far(run):
    result = run(
        HITS, clock=itertools.count(0, 1.0).__next__, deadline=12.0 if run(HITS[:0]).algorithm == "ants-2007" else 1.0
    )
    assert result.status == "capped"
    assert "deadline" in result.reason
    assert result.topics
    assert 0 < result.iterations < run(HITS).iterations


def test_the_deadline_is_the_budget_from_now_by_default(run):
    assert run(HITS, clock=itertools.chain([10.0], itertools.repeat(11.9)).__next__).status == "complete"
    assert run(HITS, clock=itertools.chain([10.0], itertools.repeat(12.0)).__next__).status == "capped"


def test_a_late_long_list_is_given_up_and_spoils_no_later_result(run, algorithm):
    hits = [f"{hit.snippet} " + " ".join(f"{algorithm[-1]}q{i}z{j}" for j in range(80)) for i, hit in enumerate(HITS)]
    late = run(hits, deadline=-1.0)
    assert (late.status, late.topics, late.iterations) == ("capped", (), 0)
    assert run(hits).topics


def test_work_stops_at_the_first_slice_after_the_deadline():
    slices = []
    budget = Budget(2.0, deadline=3, clock=lambda: len(slices))
    budget.run(slices.append, iterations=1000, seconds_each=0.0005)
    assert (slices, budget.iterations, budget.capped) == ([10, 10, 10], 30, True)
