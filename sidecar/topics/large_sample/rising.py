"""The keys that rose: sample the matches and the background, have the cluster count candidates, and test those."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from clustering.background import Background
from clustering.logs import patterns
from sidecar.config.settings import Settings
from sidecar.facet import lucene
from sidecar.facet.queries import MOST_CLAUSES
from sidecar.facet.source import Contrast
from sidecar.outcome import Counts, Keys, Outcome, Significance
from sidecar.search.window import Window
from sidecar.topics.admission.job import in_the_cluster
from sidecar.topics.all_matches.trial import NO_KEY_IS_FOUND
from sidecar.topics.hits import Fetched, Given
from sidecar.topics.large_sample import events, luck
from sidecar.topics.large_sample.counts import MANY
from sidecar.topics.large_sample.log_keys import count_kinds
from sidecar.topics.large_sample.luck import Rise
from sidecar.topics.large_sample.sampling import FULL_SIZE
from sidecar.topics.large_sample.texts import SampleTexts
from sidecar.topics.large_sample.work import MOST_CANDIDATES, Work
from sidecar.wire import jsontext

_FEWEST_CANDIDATES = 25
_SECONDS_FOR_ALL_CANDIDATES = 0.8  # to find them and count them
_COUNTS_IN_A_SECOND = 2500  # of the budget. To count one candidate on one shard is one
_COUNTED_AMONG_MANY = 30  # candidates, if the background is large
_DRAWN_FROM = 200_000  # documents of the background, on each shard. To shuffle all of a large index takes seconds
_MOST_RISING = 40

_HURRIED = "fewer phrases were tried, to fit the budget, so rare keys may be missing"


@dataclass(frozen=True)
class Comparison:
    matches: Window
    background: Window
    contrast: Contrast

    @property
    def key(self) -> bytes:
        wishes = jsontext.dumps([self.contrast.in_many_buckets, self.contrast.pattern])
        return self.matches.key + self.background.key + wishes

    def as_asked_of(self, settings: Settings) -> "Comparison":
        """Every count then goes to the same copies of the shards."""
        params = {
            name: value for name, value in self.matches.params_with(settings.preference).items() if name == "preference"
        }
        matches, background = (replace(one, params={**one.params, **params}) for one in (self.matches, self.background))
        return replace(self, matches=matches, background=background)


def find(work: Work, comparison: Comparison) -> Outcome:
    sampler, background = work.sampler, comparison.background
    sample = sampler.take(comparison.matches, sampler.fitted(sampler.size, background))
    usual = sampler.take_background(replace(background, body={**background.body, "terminate_after": _DRAWN_FROM}))
    sample = sampler.trimmed(sample)
    no_matches = _no_matches(usual, sample)
    others = _only(usual, no_matches[: sampler.size])

    comparison = comparison.as_asked_of(work.settings)
    if patterns.are_log_lines([*sample.texts[:50], *others.texts[:50]] if others.ids else sample.texts):
        return _rising_kinds(work, comparison, sample, others)
    return _rising_phrases(work, comparison, sample, sampler.read_once(usual).only(no_matches))


def _rising_kinds(work: Work, comparison: Comparison, sample: Fetched, others: Given) -> Outcome:
    """Every line counts, though it repeats another, and each kind is an event of its own."""
    in_parts = comparison.contrast.in_many_buckets
    found = patterns.find([patterns.line_of(hit) for hit in (*sample.texts, *(() if in_parts else others.texts))])
    lines, other_lines = found[: len(sample.ids)], found[len(sample.ids) :]
    in_sample = count_kinds(work, comparison.matches, sample, lines, other_lines)
    scores = dict.fromkeys(_wanted(list(in_sample), comparison.contrast), 1.0)
    in_matches, in_background, shared = _count(work, comparison, scores, sample, in_sample.__getitem__)
    rest = _rest(in_background, shared)
    tried = luck.testable_kinds(_sizes_of_kinds((lines, in_matches.size), (other_lines, rest)), in_matches.size, rest)
    test = luck.Test(in_matches.size, in_background.size, shared, tried)
    ranked = sorted(test.rises(scores, in_matches, in_background), key=lambda one: -one.evidence)
    return _outcome(work, [one.key for one in ranked if luck.kind_rose(one) or in_parts], in_background, sample.gap)


def _sizes_of_kinds(*samples: tuple[Sequence[patterns.Pattern], int]) -> list[float]:
    """About how many lines each kind has. Each sample comes with the number of lines that it was drawn from."""
    sizes: defaultdict[patterns.Pattern, float] = defaultdict(float)
    for lines, total in samples:
        for pattern in lines:
            sizes[pattern] += total / len(lines)
    return list(sizes.values())


def _rest(in_background: Counts, shared: int) -> int:
    """How many documents the matches are compared with: the background's others, or all of it if it has none."""
    return in_background.size - shared or in_background.size


def _rising_phrases(work: Work, comparison: Comparison, drawn: Fetched, others: Background) -> Outcome:
    # The cluster may have been slow, and a worker's first texts in a language load its dictionary.
    share_in_time = min(1, (work.deadline - time.monotonic()) / _SECONDS_FOR_ALL_CANDIDATES)
    sample = work.sampler.trimmed(drawn, share_in_time)
    gap = drawn.gap or sample.gap or (_HURRIED if share_in_time < 1 else None)
    texts = SampleTexts(sample.texts)
    read = _only(sample, sorted(set(texts.originals)))
    found = work.telling_phrases(comparison.matches, read, others, _candidates(work, sample, share_in_time))
    if found.status == "skipped":
        return found
    usable = work.usable(comparison.matches, list(found.significance.scores))
    keys = [key for key in _wanted(usable, comparison.contrast) if not texts.is_signature(key)]
    scores = {key: found.significance.scores[key] for key in keys}

    @cache
    def holders(key: str) -> frozenset[int]:
        return texts.holders(work.counter.phrases.of_key(key))

    in_matches, in_background, shared = _count(work, comparison, scores, sample, lambda key: len(holders(key)))
    if keys and not any(in_matches.counts.values()):
        return Outcome("skipped", work.settings.algorithm, NO_KEY_IS_FOUND)
    # A small sample finds the luckiest phrase less often, but what it finds is tested on all the matches.
    phrases = texts.phrases_in(min(in_matches.size, FULL_SIZE))
    tried = luck.testable(phrases, in_matches.size, _rest(in_background, shared))
    test = luck.Test(in_matches.size, in_background.size, shared, tried)

    def as_sampled(rise: Rise, its_holders: frozenset[int]) -> Rise:
        originals = rise.without(texts.share_of_copies(its_holders))
        return replace(originals, holders=its_holders, is_routine=texts.are_mostly_figures(its_holders))

    in_parts = comparison.contrast.in_many_buckets
    risen = [one for one in test.rises(scores, in_matches, in_background) if one.is_steep or in_parts]
    counted = [as_sampled(one, holders(one.key)) for one in risen]
    for group, count, bg_count in _count_groups(work, comparison, () if gap else luck.groups_to_test(counted)):
        together = as_sampled(test.rise("", 0, count, bg_count), group[0].holders)
        if luck.rose_together(together):
            counted = [replace(one, group_ratio=together.ratio) if one in group else one for one in counted]
    chosen = events.names(counted)
    if in_parts:
        chosen = events.with_the_rest(chosen, counted)
    return _outcome(work, chosen, in_background, gap)


def _candidates(work: Work, sample: Fetched, share_in_time: float) -> int:
    """How many phrases to try. A small sample has fewer that stand out, and all panels share the cluster."""
    wanted = MOST_CANDIDATES * min(share_in_time, math.sqrt(work.sampler.size / FULL_SIZE))
    affordable = _COUNTS_IN_A_SECOND * work.settings.budget / (work.sampler.panel.at_once * sample.shards)
    return max(_FEWEST_CANDIDATES, round(min(wanted, affordable)))


def _count(
    work: Work,
    comparison: Comparison,
    scores: Mapping[str, float],
    sample: Given,
    count_in_sample: Callable[[str], int],
) -> tuple[Counts, Counts, int]:
    """Exact counts in the matches and the background, and how many matches the background has.

    In a large background, only the keys that are likeliest to have risen are counted.
    """
    keys, background = list(scores), comparison.background
    with in_the_cluster():
        in_background = work.counter.count_first(background, keys)
        if in_background.size >= MANY:
            in_sample = Counts(len(sample.ids), {key: count_in_sample(key) for key in keys})
            test = luck.Test(in_sample.size, in_background.size, 0, luck.MANY_KINDS)
            keys = luck.likeliest(test.rises(scores, in_sample, in_background), _COUNTED_AMONG_MANY)
            in_background = work.counter.count_all(background, keys)
        in_matches, shared = work.counter.count(comparison.matches, keys, background.body.get("query"))
    return in_matches, in_background, shared


def _count_groups(
    work: Work, comparison: Comparison, groups: Sequence[Sequence[Rise]]
) -> list[tuple[Sequence[Rise], int, int]]:
    """Each group, with how many documents of the matches and of the background hold two of its keys."""
    keys = [[one.key for one in group] for group in groups]
    while sum(work.counter.phrases.clauses(key) for group in keys for key in group) > MOST_CLAUSES:
        keys.pop()
    if not keys:
        return []
    with in_the_cluster():
        in_matches = work.counter.count_together(comparison.matches, keys)
        in_background = work.counter.count_together(comparison.background, keys)
    return list(zip(groups, in_matches, in_background, strict=False))


def _outcome(work: Work, keys: Sequence[str], in_background: Counts, gap: str | None) -> Outcome:
    """`gap` says why keys may be missing."""
    offered = tuple(keys[:_MOST_RISING])
    significance = Significance(background=in_background.of(offered))
    return Outcome("complete", work.settings.algorithm, keys=Keys(offered), significance=significance).with_gap(gap)


def _wanted(keys: Sequence[str], contrast: Contrast) -> list[str]:
    return list(keys if contrast.pattern is None else filter(lucene.matcher(contrast.pattern), keys))


def _no_matches(usual: Given, sample: Fetched) -> list[int]:
    """The positions of those hits in a sample of the background that are known to be no matches.

    Both samples are drawn in the same random order. So up to the last match that was drawn, every match is known.
    """
    drawn = set(sample.ids)
    runs_out = sample.ids and not sample.is_every_match and sample.ids[-1] in usual.ids
    known = usual.ids[: usual.ids.index(sample.ids[-1])] if runs_out else usual.ids
    return [at for at, hit in enumerate(known) if hit not in drawn]


def _only(hits: Given, kept: Sequence[int]) -> Given:
    return Given([hits.ids[at] for at in kept], [hits.texts[at] for at in kept])
