"""Whether a label comes from boilerplate: words that hits repeat to the letter, with nothing else in common."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from clustering import Hit, Topic
from sidecar.commands.check.hit_text import joined, text_of

_SENTENCE_END = re.compile(r"[.!?:;|]\s|[\n。！？]")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_]{3,}")
_CONTEXT = 20  # characters beside a label; ordinary sentences seldom agree for so long
_FEWEST_HITS = 5
_MOST = 0.5  # of a topic's hits
_ALIKE = 1.3  # hits that are this much more like each other than like the rest have a subject in common


class StockText:
    def __init__(self, hits: Sequence[Hit]) -> None:
        self._hits = hits
        self._texts = [_plain(text_of(hit)) for hit in hits]

    def behind(self, topic: Topic) -> str | None:
        """The stock sentence that a label is taken from, if it is."""
        label = _plain(topic.label)
        in_titles = sum(label in _plain(joined(self._hits[member].title)) for member in topic.members)
        if in_titles > len(topic.members) / 2:
            return None
        contexts = [_contexts(text, label) for text in self._texts]
        counts = Counter(context for member in topic.members for context in contexts[member])
        commonest = max(sorted(counts), key=counts.__getitem__, default="")
        # The members were picked for being alike, so all the hits with that sentence are judged.
        holders = [at for at, found in enumerate(contexts) if commonest in found]
        if counts[commonest] < _MOST * len(topic.members) or len(holders) < _FEWEST_HITS or self._are_alike(holders):
            return None
        sentences = _SENTENCE_END.split(text_of(self._hits[holders[0]]))
        return " ".join(next((one for one in sentences if commonest in _plain(one)), commonest).split())

    def _are_alike(self, holders: Sequence[int]) -> bool:
        """By the words that are not in the stock text. With no such words or no other hits, they may be."""
        inside = Counter(word for member in holders for word in self._words[member])
        own = {word: count for word, count in inside.items() if count < 0.8 * len(holders)}
        others = len(self._hits) - len(holders)
        if others < _FEWEST_HITS or sum(own.values()) < 3 * len(holders):
            return True
        within = between = 0.0
        for word, count in own.items():
            weight = math.log(len(self._hits) / self._spread[word]) ** 2
            within += weight * count * (count - 1) / (len(holders) - 1)
            between += weight * count * (self._spread[word] - count) / others
        return within > _ALIKE * between

    @cached_property
    def _words(self) -> list[set[str]]:
        return [set(_WORD.findall(text)) for text in self._texts]

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(word for words in self._words for word in words)


def _contexts(text: str, label: str) -> set[str]:
    """The label with what stands before it, and with what stands after. A short sentence, such as a heading, whole."""
    found = set()
    for sentence in _SENTENCE_END.split(text):
        sentence = sentence.strip(" .*#-")
        if (start := sentence.find(label)) >= 0:
            end = start + len(label)
            found.add(sentence)
            if start >= _CONTEXT:
                found.add(sentence[start - _CONTEXT : end])
            if end + _CONTEXT <= len(sentence):
                found.add(sentence[start : end + _CONTEXT])
    return found


def _plain(text: str) -> str:
    return _DIGITS.sub("0", text.casefold())
