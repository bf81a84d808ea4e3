"""The keys of log lines: one for each kind of line in a large sample."""

from collections.abc import Sequence

from clustering import Key, confidence
from clustering.logs import kinds, patterns
from clustering.logs.patterns import Pattern
from sidecar.outcome import Keys, Outcome
from sidecar.search.window import Window
from sidecar.topics.admission.job import in_the_cluster
from sidecar.topics.all_matches import positions
from sidecar.topics.hits import Given
from sidecar.topics.large_sample.work import Work

_MOST_KINDS = 40
_RARE, _NEARLY_ALL = 0.003, 0.88  # shares of a sample of log lines
_FIRST_PAGE = 10  # keys, which a facet shows by default


def find(work: Work, window: Window, top_hits: Given) -> Outcome | None:
    has_weak_hits = any(hit.weak for hit in top_hits.texts)  # then most matches are not what was searched for
    sample = top_hits if has_weak_hits else work.sampler.take(window, work.settings.window)
    lines = patterns.find([patterns.line_of(hit) for hit in sample.texts if not hit.weak])
    size, counts = len(sample.ids), count_kinds(work, window, sample, lines)
    fit = [key for key, count in counts.items() if max(2, _RARE * size) <= count <= _NEARLY_ALL * size]
    if not fit:
        return None
    fit.sort(key=lambda key: (key not in work.settings.vocabulary, -counts[key]))
    shares = [counts[key] / size for key in fit]
    keys = Keys(tuple(fit), cover=min(1.0, sum(shares[:_FIRST_PAGE])), largest=max(shares))
    first_page = [Key(key, 1.0 if key in work.settings.vocabulary else kinds.chance(key)) for key in fit[:_FIRST_PAGE]]
    return Outcome("complete", work.settings.algorithm, keys=keys, confidence=confidence(first_page)).with_gap(
        sample.gap
    )


def count_kinds(
    work: Work, window: Window, sample: Given, lines: Sequence[Pattern], others: Sequence[Pattern] = ()
) -> dict[str, int]:
    """The keys of the sample's kinds of line, and the vocabulary's names, each with its count in the sample.

    `lines` are the patterns of the sample, and `others` those of a background.
    """
    settings, vocabulary = work.settings, work.settings.vocabulary
    is_allowed = kinds.allowed_by(settings.stop_words, settings.blocked_labels, settings.hidden_labels)
    phrases = work.telling_phrases(window, sample).significance.scores if vocabulary else {}
    names = work.usable(window, [key for key in phrases if key in vocabulary])
    renamed = [f" {phrase.casefold()} " for name in names for phrase in vocabulary[name]]
    needs_words = work.needs_words(window)

    found = kinds.find(
        lines,
        others,
        _MOST_KINDS,
        lambda key: is_allowed(key) and (not needs_words or positions.is_one_word(key)),
    )
    found = [one for one in found if not any(phrase in f" {one.best_key.casefold()} " for phrase in renamed)]
    to_try = list(dict.fromkeys([*names, *(key for kind in found for key in kind.keys)]))
    if not to_try:
        return {}
    with in_the_cluster():
        counts = work.counter.count_in(window, sample.ids, to_try).counts
    keys = {key.casefold(): key for kind in found if (key := kind.key_by(counts))}
    return {key: counts[key] for key in (*names, *keys.values())}
