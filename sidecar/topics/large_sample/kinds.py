"""One key for each kind of log line. A rare kind matters as much as a common one, and more than a host or a user."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from clustering import Hit
from sidecar.outcome import Keys

_FEWEST_LINES, _MOST_LINES = 50, 100  # from which to judge
_MOST_NEW_WORDS = 0.15  # of their words. In prose and in the names of products, it is 0.25 or more
_MOST_OFFERED = 30
_RARE, _COMMON, _NEARLY_ALL = 0.005, 0.01, 0.8  # shares of the sample. A kind that is 2% of the lines is common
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
    words = {key: set(key.casefold().split()) for key in fit}

    def share(key: str, other: str) -> float:
        """Of the first one's lines, those that hold the other."""
        return held.get((key, other), 0) / count[key]

    twins = {key: [one for one in fit if min(share(key, one), share(one, key)) >= _SAME] for key in fit}
    # The words of a pattern always stand together, so a kind has several names. What fills a gap in the patterns,
    # such as a service, has one name, and holds a part of some kind's lines.
    fillers = [
        key
        for key in fit
        if len(twins[key]) == 1
        and any(len(twins[one]) > 1 and 0 < share(one, key) < 1 / 2 and share(key, one) < _SAME for one in fit)
        and not any(share(one, key) >= _SAME and not words[key] <= words[one] for one in fit if len(twins[one]) > 1)
    ]
    kinds = [key for key in fit if not any(words[one] <= words[key] for one in fillers)]

    def rank(key: str) -> tuple[bool, bool, bool, float]:
        """Kinds first. Then come fillers, and lone words that several kinds share, such as "failed"."""
        is_kind = key in kinds and count[key] >= _COMMON * size
        parts = (one for one in kinds if one != key and count[one] >= _COMMON * size and share(one, key) >= _SAME)
        is_shared = len(twins[key]) == 1 and any(parts)
        # A part of a kind, such as one user's failed logins, must not push a rare kind off the list.
        is_part = any(len(twins[one]) > 1 and share(key, one) >= _SAME > share(one, key) for one in kinds)
        return key in pinned, is_kind and not is_shared, is_kind or key in fillers, count[key] / (2 if is_part else 1)

    chosen: list[str] = []
    for key in sorted(fit, key=rank, reverse=True):
        if key in pinned or not any(one in chosen for one in twins[key]):
            chosen.append(key if key in pinned else max(twins[key], key=lambda one: len(words[one]) ** 2 * merits[one]))
    chosen = list(dict.fromkeys(chosen))[:_MOST_OFFERED]
    alone = (count[key] - sum(held.get((key, one), 0) for one in chosen[:at]) for at, key in enumerate(chosen[:10]))
    covered = sum(max(0, lines) for lines in alone)
    return Keys(tuple(chosen), min(1.0, covered / size), max(map(count.__getitem__, chosen), default=0) / size)
