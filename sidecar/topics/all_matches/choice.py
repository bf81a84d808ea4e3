"""Chooses the keys to offer: telling ones, that differ from each other and together hold the matches that matter."""

import unicodedata
from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from sidecar.outcome import Keys
from sidecar.topics.all_matches.trial import Trial

CANDIDATES = 40

_FIRST_PAGE = 10  # what a facet shows by default
_MOST_OFFERED = 20
_NEARLY_ALL = 0.8  # far enough under 0.9 that the error of a sample does not matter
_RARE = 0.01
_SAME = 0.6  # two keys say the same if this share of the matches that hold either hold both
_JOINERS = "-‐–'’./・"

# These were chosen with `bench.live`.
_RANKS = 11.0  # a candidate's merit falls by e over this many places in the library's order
_AGAIN = 0.2  # what a match is still worth once a key holds it
_TOP = 5  # the good hit at this place is worth half as much as the first
_LIFT = 1.5  # the good hits must hold a key this many times as often as all matches do


def works_as_phrase(label: str) -> bool:
    """Analyzers drop punctuation, so `C++` would select every "C". The hyphen of `Wi-Fi` only joins two words."""
    shape = "".join("w" if unicodedata.category(one)[0] in "LMN" else "-" if one in _JOINERS else one for one in label)
    return bool(shape.strip()) and all(set(part) == {"w"} for word in shape.split() for part in word.split("-"))


def choose(trial: Trial, pinned: Container[str]) -> Keys:
    """The trial's keys come most telling first. Those that are `pinned` need only narrow the matches."""
    keys = list(trial.holders)
    tried = np.zeros((len(keys), trial.size), bool)
    for row, holders in zip(tried, trial.holders.values(), strict=True):
        row[list(holders)] = True
    good, drawn = tried[:, : trial.good], tried[:, trial.good :]
    # The keys are for the good hits, if the search has weak ones. Otherwise every match is about it.
    holds = good if trial.good else drawn
    weight = _TOP / (_TOP + np.arange(trial.good)) if trial.good else np.ones(trial.size)
    share, of_all = holds @ weight / weight.sum(), drawn.sum(axis=1) / max(1, drawn.shape[1])
    is_pinned = np.array([key in pinned for key in keys], bool)

    merit = np.exp((is_pinned.sum() - np.arange(len(keys))) / _RANKS) * (1 - share)
    merit *= (holds.sum(axis=1) >= max(2, _RARE * len(weight))) & (np.maximum(share, of_all) <= _NEARLY_ALL)
    if trial.good:  # a key that any match is as likely to hold describes the index, not the search
        merit *= np.maximum(0, 1 - _LIFT * of_all / np.maximum(share, 1e-9))
    first = np.flatnonzero(is_pinned & (of_all <= _NEARLY_ALL)).tolist()
    chosen = _covering(first, merit * ~is_pinned, holds, weight)
    if not chosen:
        return Keys()
    page = holds[chosen[:_FIRST_PAGE]]
    return Keys(tuple(keys[at] for at in chosen), float(page.any(axis=0).mean()), float(page.mean(axis=1).max()))


def _covering(
    first: list[int], merit: NDArray[np.float64], holds: NDArray[np.bool_], weight: NDArray[np.float64]
) -> list[int]:
    """After the `first`, always the key whose merit, times the worth of the matches that it holds, is greatest."""
    chosen: list[int] = []
    while (is_first := len(chosen) < len(first)) or (len(chosen) < _MOST_OFFERED and merit.any()):
        chosen.append(first[len(chosen)] if is_first else int((merit * (holds @ weight)).argmax()))
        taken = holds[chosen[-1]]
        merit = merit * ((holds & taken).sum(axis=1) < _SAME * (holds | taken).sum(axis=1))
        weight = np.where(taken, _AGAIN * weight, weight)
    return chosen
