"""One key for each kind of log line. A rare kind matters as much as a common one, and more than a host or a user."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from clustering import Hit
from sidecar.outcome import Keys

_FEWEST_LINES, _MOST_LINES = 50, 100  # from which to judge
_MOST_NEW_WORDS = 0.15  # of their words. In prose and in the names of products, it is 0.25 or more
_MOST_OFFERED = 30
_RARE, _NEARLY_ALL = 0.005, 0.8
_SAME = 0.8  # two keys say the same if each holds this share of the other's lines

_WORD = re.compile(r"\b[^\W\d]+\b")
_DIGIT = re.compile(r"\d")
_QUALIFIED = re.compile(r"(?<![\w.])(?:[a-z]\w*+\.)++[A-Z]\w*+")
_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)\b")


def are_log_lines(hits: Sequence[Hit]) -> bool:
    """Whether texts come from a few patterns: they keep to the same words, and differ in numbers or not at all."""
    lines = [" ".join((*hit.title, *hit.snippet)) for hit in hits[:_MOST_LINES]]
    if len(lines) < _FEWEST_LINES:
        return False
    if 3 * sum(bool(_DIGIT.search(line)) for line in lines) < len(lines) < 2 * len(set(lines)):
        return False
    words = _WORD.findall(" ".join(lines))
    return len(set(words)) < _MOST_NEW_WORDS * len(words)


def without_levels(hit: Hit) -> Hit:
    """Or "ERROR Connection refused" would be read as something named "ERROR Connection"."""
    title, snippet = (tuple(_LEVEL.sub(".", value) for value in field) for field in (hit.title, hit.snippet))
    return Hit(title, snippet, hit.language)


def with_packages(merits: Mapping[str, float], hits: Sequence[Hit]) -> dict[str, float]:
    """Analyzers keep `java.io.IOException` as one word, so the key "IOException" would not find it."""
    text = "\n".join(value for hit in hits for value in (*hit.title, *hit.snippet))
    whole = {
        name.rpartition(".")[2]: name
        for name, times in Counter(_QUALIFIED.findall(text)).most_common(len(merits))
        if 2 * times > text.count(name.rpartition(".")[2])
    }
    return {whole.get(key, key): merit for key, merit in merits.items()}


def choose(merits: Mapping[str, float], held: Mapping[tuple[str, str], int], size: int, pinned: Sequence[str]) -> Keys:
    """`held` has how many of `size` lines hold both of two keys."""
    count = {key: held.get((key, key), 0) for key in merits}
    fit = [key for key in merits if max(2, _RARE * size) <= count[key] <= _NEARLY_ALL * size]

    def twins(key: str) -> list[str]:
        return [one for one in fit if held.get((key, one), 0) >= _SAME * max(count[key], count[one])]

    def new_lines(key: str) -> int:
        return max(0, count[key] - sum(held.get((key, one), 0) for one in chosen))

    # The words of a pattern always stand together, so a kind has several names. A word that fills a gap has one.
    chosen = [key for key in pinned if key in fit]
    rest = set(fit).difference(*map(twins, chosen))
    covered = sum(count[key] for key in chosen)
    kinds = {key for key in fit if len(twins(key)) > 1}
    while rest and len(chosen) < _MOST_OFFERED:
        best = max(sorted(rest), key=lambda key: (new_lines(key) > count[key] / 2, key in kinds, count[key]))
        name = max(sorted(rest.intersection(twins(best))), key=lambda key: len(key.split()) ** 2 * merits[key])
        covered += new_lines(name)
        chosen.append(name)
        rest.difference_update(twins(best), twins(name))
    return Keys(tuple(chosen), min(1.0, covered / size), max(map(count.__getitem__, chosen), default=0) / size)
