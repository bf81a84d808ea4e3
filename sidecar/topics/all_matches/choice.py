"""Which of the library's keys are offered: those that, by the trial, select what they say and narrow the matches."""

import unicodedata
from collections.abc import Container, Sequence

import clustering
from clustering import Key
from clustering.text import abbreviations
from sidecar.outcome import HitId, Keys
from sidecar.topics.all_matches.trial import Trial

CANDIDATES = 24

_FIRST_PAGE = 10  # what a facet shows by default
_MOST_OFFERED = 20
_NEARLY_ALL = 0.8  # far enough under 0.9 that the error of a sample does not matter
_RARE = 0.01
_SAME = 0.7  # two keys say the same if this share of the matches that hold either hold both
_JOINERS = "-‐–'’./・"


def works_as_phrase(label: str) -> bool:
    """Analyzers drop punctuation, so `C++` would select every "C". The hyphen of `Wi-Fi` only joins two words."""
    return all(map(_has_only_words, abbreviations.phrases_of(label)))


def choose(keys: Sequence[Key], trial: Trial, pinned: Container[str]) -> tuple[Keys, float]:
    """The keys to offer, in the library's order, and the confidence in the first ten.

    Those that are `pinned` need only narrow the matches.
    """
    fewest, most = max(2, _RARE * len(trial.hits)), _NEARLY_ALL * len(trial.hits)
    chosen: dict[str, frozenset[HitId]] = {}
    for key in keys:
        holders = trial.holders[key.label]
        is_new = all(len(holders & other) < _SAME * len(holders | other) for other in chosen.values())
        is_wanted = len(holders) >= fewest and is_new and len(chosen) < _MOST_OFFERED
        if len(holders) <= most and (is_wanted or key.label in pinned):
            chosen[key.label] = holders
    page = list(chosen)[:_FIRST_PAGE]
    if not page:
        return Keys(), 0.0
    cover = len(frozenset().union(*map(chosen.__getitem__, page))) / len(trial.hits)
    largest = max(len(chosen[label]) for label in page) / len(trial.hits)
    return Keys(tuple(chosen), cover, largest), clustering.confidence(key for key in keys if key.label in page)


def _has_only_words(phrase: str) -> bool:
    def kind(character: str) -> str:
        return "w" if unicodedata.category(character)[0] in "LMN" else "-" if character in _JOINERS else character

    words = "".join(map(kind, phrase)).split()
    return bool(words) and all(set(part) == {"w"} for word in words for part in word.split("-"))
