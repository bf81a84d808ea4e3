"""One key for each kind of log line: constant words that tell it from the other kinds, and say what is wrong."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import Stemmer

from clustering.logs import wording
from clustering.logs.patterns import Pattern
from clustering.logs.splitting import PAUSES, STOP, VALUE, is_word

_MOST_WORDS = 7
_BEST_WORDS = 5
_KEYS_TO_TRY = 2  # for a kind
_OWN = 0.9  # a phrase is a kind's own if this share of the lines that hold it are of that kind
_MOST_TIMES_OVER = 3  # a key that selects so many times the lines that hold it names other lines
_ALIKE = 2 / 3  # of the lines that hold a key of one word must begin as its kind does
_REPEATS = 2 / 3  # a key repeats another for the same lines that has more than this share of its words
_GOOD_BY_WORDS = {1: 0.55, 2: 0.75, 3: 0.96}  # the shares of good keys in `bench/log_grades.json`

_WORD = re.compile(r"\w+")
_COMPOUND = re.compile(r"[a-z][A-Z]\w*(?:Error|Exception)$|^[A-Z]+_[A-Z_]+$")  # one word that says as much as several


@dataclass(frozen=True)
class Kind:
    keys: Mapping[str, int]  # best first, each with the number of the sample's lines, of any kind, that hold it
    lines: Sequence[int] = ()  # the positions of those that hold the best key, and do not negate it
    own_share: float = 1.0  # of all the lines that hold the best key, the share that are of this kind

    @property
    def best_key(self) -> str:
        return next(iter(self.keys))

    def is_repeated_by(self, other: "Kind") -> bool:
        """Whether the other has only lines of this kind, under a key that says little more."""
        own_words, words = (set(_WORD.findall(kind.best_key)) for kind in (self, other))
        return len(words & own_words) > _REPEATS * len(words) and set(other.lines) <= set(self.lines)

    def key_by(self, counts: Mapping[str, int]) -> str | None:
        """The first key that selects about the lines that hold it, by the cluster's `counts` of the same sample.

        Another may also match a field of a JSON record, or miss a word that follows an escape such as `\\n`.
        """
        found = [key for key, held in self.keys.items() if held / 2 < counts.get(key, 0) <= _MOST_TIMES_OVER * held]
        return next((key for key in found if _OWN * counts[key] <= self.keys[key]), found[0] if found else None)


def find(
    lines: Sequence[Pattern], others: Sequence[Pattern], count: int, is_allowed: Callable[[str], bool] = bool
) -> list[Kind]:
    """Up to `count` kinds of the `lines`: the commonest, or those that the `others` have least of.

    Each line is given as its pattern, from one call of `patterns.find` on them all.
    """
    own, usual = Counter(lines), Counter(others)
    sample = _Sample([*lines, *others])

    def surprise(pattern: Pattern) -> float:
        expected = (usual[pattern] + 0.5) * len(lines) / len(others) if others else 0.0
        return float((own[pattern] - expected) / (expected + 1) ** 0.5)

    risen = [pattern for pattern in own if surprise(pattern) > 0]
    kinds: list[Kind] = []
    selected: set[Pattern] = set()  # by the keys so far

    def is_worth_a_row(pattern: Pattern, key: Pattern) -> bool:
        if own[pattern] == 1:  # lines that occur once may still report the same fault
            return bool(wording.severity(key)) and selected.isdisjoint(sample.holders(key))
        return pattern not in selected or sample.own_share(pattern, key) >= _OWN

    for pattern in sorted(risen, key=surprise, reverse=True)[:count]:
        phrases = sample.ranked_phrases(pattern, is_allowed)[:_KEYS_TO_TRY]
        if phrases and is_worth_a_row(pattern, phrases[0]):
            holders = set(sample.holders(phrases[0]))
            selected |= holders
            keys = {_spelt(phrase): sum(own[one] for one in sample.holders(phrase)) for phrase in phrases}
            saying = holders.difference(*(sample.holders((no, *phrases[0])) for no in wording.NEGATIONS)) | {pattern}
            positions = [at for at, line in enumerate(lines) if line in saying]
            kind = Kind(keys, positions, sample.own_share(pattern, phrases[0]))
            if not any(earlier.is_repeated_by(kind) for earlier in kinds):
                kinds = [*(earlier for earlier in kinds if not kind.is_repeated_by(earlier)), kind]
    return kinds


def chance(key: str) -> float:
    """That a reader finds a key good."""
    return _GOOD_BY_WORDS[length(key)]


def length(key: str) -> int:
    """The number of a key's words that are no links, up to three."""
    return max(1, min(len(_GOOD_BY_WORDS), wording.content_words(key.split())))


class _Sample:
    """The patterns of a sample's lines, searchable by phrase."""

    def __init__(self, found: Sequence[Pattern]) -> None:
        self._counts = Counter(found)
        self._texts = {pattern: _searchable(pattern) for pattern in self._counts}
        self.holders = cache(self._holders)

    def ranked_phrases(self, pattern: Pattern, is_allowed: Callable[[str], bool]) -> list[Pattern]:
        """The phrases that could be a pattern's key, best first."""

        def score(phrase: Pattern) -> float:
            return _score(phrase, self.own_share(pattern, phrase), comes_first=phrase == pattern[: len(phrase)])

        phrases = [phrase for phrase in _phrases(pattern) if is_allowed(_spelt(phrase))]
        words = [(word,) for word in pattern if is_word(word) and not wording.is_link(word)]
        allowed = phrases or [word for word in words if is_allowed(*word)]
        return sorted((phrase for phrase in allowed if self._can_name(pattern, phrase)), key=score, reverse=True)

    def own_share(self, pattern: Pattern, phrase: Pattern) -> float:
        """Of the lines that hold the phrase, the share that have the pattern."""
        return self._counts[pattern] / self._lines(self.holders(phrase))

    def _can_name(self, pattern: Pattern, phrase: Pattern) -> bool:
        """Whether a phrase recurs. A plain word, such as "server", must do so mostly in lines that begin alike."""
        holders = self.holders(phrase)
        is_plain_word = len(phrase) == 1 and not _COMPOUND.search(phrase[0])
        alike = [one for one in holders if one[0] == pattern[0] or not is_plain_word]
        return self._lines(alike) >= max(2, _ALIKE * self._lines(holders))

    def _lines(self, some: Iterable[Pattern]) -> int:
        return sum(self._counts[pattern] for pattern in some)

    def _holders(self, phrase: Pattern) -> list[Pattern]:
        wanted = _searchable(phrase)
        return [pattern for pattern, text in self._texts.items() if wanted in text]


def allowed_by(
    stop_words: Iterable[str], blocked_labels: Iterable[str], hidden_labels: Iterable[str], query: str = ""
) -> Callable[[str], bool]:
    """A test of whether a key may be offered: it is not hidden, and says more than the query."""
    stemmer = Stemmer.Stemmer("english")

    def stems(text: str) -> str:
        return f" {' '.join(stemmer.stemWords(_WORD.findall(text.casefold())))} "

    blocked, hidden = list(map(stems, blocked_labels)), set(map(stems, hidden_labels))
    ignored = {stems(word).strip() for word in stop_words}
    asked = set(stems(query).split())

    def is_allowed(key: str) -> bool:
        stemmed = stems(key)
        ends = {*stemmed.split()[:1], *stemmed.split()[-1:]}
        is_hidden = stemmed in hidden or not ends.isdisjoint(ignored) or any(one in stemmed for one in blocked)
        return not is_hidden and not asked.issuperset(stemmed.split())

    return is_allowed


def _phrases(pattern: Pattern) -> Iterator[Pattern]:
    """The parts of a pattern that could be its key. Each starts and ends at a mark or a link, if it can.

    A word that stands alone between values may keep its link, as in "connection from".
    """
    seen: set[Pattern] = set()
    for is_break, tokens in groupby(pattern, lambda token: token in (VALUE, STOP)):
        run = () if is_break else tuple(tokens)
        is_joint = [token in PAUSES or wording.is_link(token) for token in run]
        words = [at for at in range(len(run)) if not is_joint[at]]
        starts = [at for at in words if at == 0 or is_joint[at - 1]]
        ends = [at + 1 for at in words if at + 1 == len(run) or is_joint[at + 1]]
        if len(words) == 1:
            word, *after = run[words[0] :]
            if after and is_word(after[0]):
                yield word, after[0]
        for start in starts:
            within_reach = [end for end in ends if start < end <= start + _MOST_WORDS]
            for end in within_reach or [start + _BEST_WORDS]:
                if (phrase := run[start:end]) not in seen:
                    seen.add(phrase)
                    yield phrase


def _score(phrase: Pattern, own_share: float, *, comes_first: bool) -> float:
    """How good a key the phrase is. `own_share` of the lines that hold it have the pattern that it is to name."""
    words = [token for token in phrase if token not in PAUSES]
    is_several_words = wording.content_words(words) > 1 or bool(_COMPOUND.search(words[0]))
    clauses = 1 + len(phrase) - len(words) + sum(map(wording.starts_a_clause, words))
    length = min(len(words), _BEST_WORDS) - 2 * max(0, len(words) - _BEST_WORDS - 1)
    tells_apart = 3 if own_share >= _OWN else 1.5 * own_share
    form = 2 * is_several_words + 0.1 * length - 0.4 * clauses + 0.35 * comes_first
    return tells_apart + wording.severity(words) + form


def _searchable(pattern: Pattern) -> str:
    return f" {' '.join(token for token in pattern if token not in PAUSES).lower()} "


def _spelt(phrase: Pattern) -> str:
    return "".join(token if token in PAUSES else f" {token}" for token in phrase).strip()
