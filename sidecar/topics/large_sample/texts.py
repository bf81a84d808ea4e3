"""What a sample's texts show beyond the cluster's counts: copies of one text, and which texts hold a key."""

import math
import re
import string
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from clustering import Hit

_SAME_WORDS = 0.8  # two texts are copies if they share this much of their words,
_FEWEST_WORDS = 20  # and have so many. Shorter ones must be equal
_COMPARED = 3  # earlier texts with the same sentence. More have it only if it is a footer
_OFTEN_COPIED, _FEW_COPIED = 0.15, 3  # a share of the different texts, and a number of them
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3  # letters
_WORDS_AND_NUMBERS = re.compile(r"[^\s.,:;/'’()-]+")
_INITIALS = re.compile(r"[^\W\d]{1,4}(?:[/-][^\W\d]{1,4})*")
_SIGNATURE_CHARS = 40  # at the end of a text
_NEARLY_ALWAYS = 0.8
_FIGURES = 0.05  # of a text's characters are digits. Fewer than one in ten news stories, abstracts or tickets have more

# Heaps' law says how a text's vocabulary grows. The second exponent was fitted to the luckiest phrase of random weeks.
_HEAPS_EXPONENT, _PHRASES_EXPONENT = 0.6, 1.05
_CHARS_TO_COUNT_WORDS = 60_000
_FEWEST_PHRASES = 30
_WORD = re.compile(r"[^\W\d]+")


class SampleTexts:
    """Texts are known by their positions in the sample."""

    def __init__(self, hits: Sequence[Hit]) -> None:
        self._texts = ["\n".join((*hit.title, *hit.snippet)).casefold() for hit in hits]
        self._joined = "\n".join(self._texts)
        self._ends = list(accumulate(len(text) + 1 for text in self._texts))
        # For each text, the first of its copies. Where copies are the rule, as with alerts, each is news of its own.
        originals = _originals(self._texts)
        self.originals = list(range(len(hits))) if _copies_are_usual(originals) else originals

    def phrases_in(self, texts: int) -> float:
        """About how many phrases could rise in so many texts like these."""
        read = self._joined[:_CHARS_TO_COUNT_WORDS]
        chars = len(self._joined) * texts / max(1, len(self._texts))
        distinct = set(_WORD.findall(" ".join(set(read.split()))))
        words = len(distinct) * math.pow(chars / max(1, len(read)), _HEAPS_EXPONENT)
        return max(_FEWEST_PHRASES, math.pow(words, _PHRASES_EXPONENT))

    def holders(self, phrases: Iterable[str]) -> frozenset[int]:
        """The texts that hold one of the phrases, in any case, and with other endings."""
        return frozenset(bisect(self._ends, start) for phrase in phrases for start in self._starts(phrase))

    def share_of_copies(self, holders: frozenset[int]) -> float:
        """The share of the texts that only repeat another of them."""
        return 1 - len({self.originals[at] for at in holders}) / len(holders) if holders else 0.0

    def are_mostly_figures(self, holders: frozenset[int]) -> bool:
        """Whether most of the texts are lists of figures."""
        texts = [self._texts[at] for at in holders]
        return 2 * sum(sum(map(text.count, string.digits)) > _FIGURES * len(text) for text in texts) > len(texts)

    def is_signature(self, key: str) -> bool:
        """Whether the key is a few letters that stand at the end of texts and hardly anywhere else, as initials do."""
        if not _INITIALS.fullmatch(key):
            return False
        at_the_end = []
        for start in self._starts(key):
            text = bisect(self._ends, start)
            at_the_end.append(self._ends[text] - start <= _SIGNATURE_CHARS < len(self._texts[text]) / 2)
        return sum(at_the_end) > _NEARLY_ALWAYS * len(at_the_end)

    def _starts(self, phrase: str) -> Iterator[int]:
        """Where the phrase begins in the joined texts. `find` is far quicker than a pattern's own search."""
        words = [_stem_and_ending(word) for word in _WORDS_AND_NUMBERS.findall(phrase)]
        if not words:
            return
        pattern = re.compile(r"\W{0,3}".join(re.escape(stem) + ending for stem, ending in words))
        first_stem, text = words[0][0], self._joined
        start = text.find(first_stem)
        while start >= 0:
            if not _is_latin(text[start - 1 : start]) and pattern.match(text, start):
                yield start
            start = text.find(first_stem, start + 1)


def _stem_and_ending(word: str) -> tuple[str, str]:
    """A word's start in lower case, and a pattern for the endings that it may have. A name keeps all its letters."""
    cut = max(0, min(_LONGEST_ENDING, len(word) - _SHORTEST_STEM)) if word.islower() else 0
    stem = word[: len(word) - cut].casefold()
    if not _is_latin(word[-1]):
        return stem, r"[^\W\d]{0,5}?"
    return stem, rf"\w{{0,{cut + 2}}}\b" if cut else r"s?\b"


def _is_latin(letter: str) -> bool:
    """Other scripts may have no spaces, or join particles to a word."""
    return letter.isalpha() and letter < "\u0250"


def _originals(texts: Sequence[str]) -> list[int]:
    """For each text, the position of the first that is nearly the same. Copies share a long sentence."""
    originals: list[int] = []
    with_sentence: dict[str, list[int]] = defaultdict(list)
    first_equal: dict[str, int] = {}
    for at, text in enumerate(texts):
        if text in first_equal:
            originals.append(originals[first_equal[text]])
            continue
        first_equal[text] = at
        longest = sorted(text.replace("\n", ". ").split(". "), key=len)[-2:]
        earlier = {one: None for sentence in longest for one in with_sentence[sentence][-_COMPARED:]}
        original = next((one for one in earlier if _are_copies(text, texts[one])), at)
        originals.append(original)
        if original == at:
            for sentence in longest:
                with_sentence[sentence].append(at)
    return originals


def _copies_are_usual(originals: Sequence[int]) -> bool:
    copies = Counter(originals).values()
    return sum(count > 1 for count in copies) > max(_FEW_COPIED, _OFTEN_COPIED * len(copies))


def _are_copies(text: str, other: str) -> bool:
    words, others = set(text.split()), set(other.split())
    return len(words) >= _FEWEST_WORDS and len(words & others) >= _SAME_WORDS * max(len(words), len(others))
