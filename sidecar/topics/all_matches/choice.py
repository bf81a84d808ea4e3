"""Chooses the keys to offer: telling ones, that differ from each other and together hold most of the matches."""

import unicodedata
from collections.abc import Container
from typing import NamedTuple

from sidecar.outcome import Keys
from sidecar.topics.all_matches.trial import Trial

CANDIDATES = 40

_FIRST_PAGE = 10  # what a facet shows by default
_MOST_OFFERED = 20
_NEARLY_ALL = 0.8  # far enough under 0.9 that the error of a sample does not matter
_RARE = 0.01
_SAME = 0.8  # two keys say the same if this share of the matches that hold either hold both
_BROAD = 0.45  # a key that more of the matches hold is mostly a word of the genre, such as "patients"
_JOINERS = "-‐–'’./・"


class _Candidate(NamedTuple):
    key: str
    holders: frozenset[int]
    merit: float


def works_as_phrase(label: str) -> bool:
    """Analyzers drop punctuation, so `C++` would select every "C". The hyphen of `Wi-Fi` only joins two words."""
    shape = "".join("w" if unicodedata.category(one)[0] in "LMN" else "-" if one in _JOINERS else one for one in label)
    return bool(shape.strip()) and all(set(part) == {"w"} for word in shape.split() for part in word.split("-"))


def choose(trial: Trial, pinned: Container[str]) -> Keys:
    """The trial's keys come best first. Those that are `pinned` need only narrow the matches."""
    fit = [
        _Candidate(key, holders, _merit(key, rank, len(holders) / trial.size))
        for rank, (key, holders) in enumerate(trial.holders.items())
        if (0 if key in pinned else max(2, _RARE * trial.size)) <= len(holders) <= _NEARLY_ALL * trial.size
    ]
    chosen = [one for one in fit if one.key in pinned]
    rest = [one for one in fit if one.key not in pinned]
    _fill(chosen, rest, _FIRST_PAGE, trial.size)
    if not chosen:
        return Keys()
    covered = frozenset[int]().union(*(one.holders for one in chosen))
    # A facet shows its largest keys. Spare ones must be smaller than the chosen, or they would push those off the page.
    smallest = min(len(one.holders) for one in chosen)
    _fill(chosen, [one for one in rest if len(one.holders) < smallest], _MOST_OFFERED, trial.size)
    largest = max(len(one.holders) for one in chosen)
    return Keys(tuple(one.key for one in chosen), len(covered) / trial.size, largest / trial.size)


def _merit(key: str, rank: int, share: float) -> float:
    """How telling a key is likely to be. Without this, the dullest words would win, since they cover the most."""
    return (1.3 if " " in key else 1.0) * (0.2 if share > _BROAD else 1.0) / (1 + rank / 20)


def _fill(chosen: list[_Candidate], rest: list[_Candidate], count: int, size: int) -> None:
    while len(chosen) < count:
        rest = [one for one in rest if not any(_say_the_same(one, other) for other in chosen)]
        if not rest:
            return
        covered = frozenset[int]().union(*(one.holders for one in chosen))
        chosen.append(max(rest, key=lambda one: _worth(one, covered, size)))


def _worth(candidate: _Candidate, covered: frozenset[int], size: int) -> float:
    """A key is worth the matches that it is first to hold. One that holds most of them hardly narrows a search."""
    held, new = len(candidate.holders), len(candidate.holders - covered)
    return candidate.merit * (new + 0.1 * (held - new)) * (1 - held / size)


def _say_the_same(one: _Candidate, other: _Candidate) -> bool:
    """The same matches hold both, or one has all the other's words: "shell" and "hard shell case"."""
    words, others = set(one.key.casefold().split()), set(other.key.casefold().split())
    both, either = len(one.holders & other.holders), len(one.holders | other.holders)
    return words <= others or others <= words or both >= _SAME * either
