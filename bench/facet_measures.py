"""Measures of topics as a facet that someone reads and clicks. Only the first ten topics count.

bits    How far a click narrows the list. A reader who wants a hit clicks the label nearest to it in meaning, and
        gains log2(hits / topic's size) if the hit is there. English only.
true    The share of a topic's hits that its label describes: they hold all its words but the query's, or, in English,
        are as near to it as the lower quartile of the hits that do.
whole   The share of the hits that hold a label as a phrase and are in its topic.
apt     How much nearer in meaning a label is to its hits than to the average hit. Dull labels lower it.
ami     Adjusted mutual information between people's categories and each hit's smallest topic.
cover   The share of the hits that are in a topic.
giant   Whether one topic holds over 60% of the hits.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import Stemmer
from sklearn.metrics import adjusted_mutual_info_score

from bench import judge
from bench.measures import FILLER, SHOWN
from bench.suites import Case, Gold
from clustering import Hit, Topic

GIANT = 0.6
_LINKS = FILLER | {"a", "an", "of", "in", "on", "to", "at", "by", "or", "s"}
_LINKS |= {"de", "du", "des", "la", "le", "les", "et", "d", "l"}
_BY_CHARACTER = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_BY_CHARACTER}]|[^\W_{_BY_CHARACTER}]+")


def measure(case: Case, topics: Sequence[Topic]) -> dict[str, float]:
    """The measures that apply to one list."""
    topics, count = topics[:SHOWN], len(case.hits)
    inside = np.zeros((len(topics), count), bool)
    for row, topic in zip(inside, topics, strict=True):
        row[list(topic.members)] = True
    sizes = inside.sum(axis=1)
    figures = {"cover": inside.any(axis=0).mean(), "giant": float(sizes.max(initial=0) > GIANT * count)}
    if len({groups[0] for groups in case.gold.values()}) > 1:
        figures["ami"] = _agreement(case.gold, inside)
    if not topics:
        return figures | ({"bits": 0.0} if case.language == "en" else {})

    texts, labels = tuple(map(_text, case.hits)), [topic.label for topic in topics]
    holding = [_holding(label, case.query, texts, case.language) for label in labels]
    described, literal = np.array(holding).transpose(1, 0, 2)
    if case.language == "en":
        near = judge.nearness(labels, texts)
        clicked = near.argmax(axis=0)
        figures["bits"] = np.mean(inside[clicked, range(count)] * np.log2(count / sizes[clicked]))
        figures["apt"] = near[inside].mean()
        for row, nearness in zip(described, near, strict=True):
            if row.any():
                row |= nearness >= np.quantile(nearness[row], 0.25)
    kept = [row[holders].mean() if holders.any() else 1.0 for row, holders in zip(inside, literal, strict=True)]
    return figures | {"true": (described & inside).sum() / sizes.sum(), "whole": np.average(kept, weights=sizes)}


def steadiness(before: Sequence[Topic], after: Sequence[Topic]) -> float:
    """Each topic's Jaccard index with the later topic of the same label, weighted by its size."""
    later = {topic.label: set(topic.members) for topic in after}
    pairs = [(set(topic.members), later.get(topic.label, set())) for topic in before]
    return sum(len(a) * len(a & b) / len(a | b) for a, b in pairs) / sum(len(a) for a, _ in pairs) if pairs else 1.0


def _agreement(gold: Gold, inside: np.ndarray) -> float:
    homes = np.full(inside.shape[1], -1)
    for topic in np.argsort(inside.sum(axis=1), kind="stable")[::-1]:
        homes[inside[topic]] = topic
    return float(adjusted_mutual_info_score([groups[0] for groups in gold.values()], homes[list(gold)]))


def _text(hit: Hit) -> str:
    title, snippet = (part if isinstance(part, str) else "\n".join(part) for part in (hit.title, hit.snippet))
    return f"{title}. {snippet}".lstrip(". ")


@cache
def _holding(label: str, query: str, texts: tuple[str, ...], language: str) -> np.ndarray:
    """Which texts hold all of a label's own words, and which hold it as a phrase."""
    phrase, words = _stems(label, language)
    own, stemmed = words - _stems(query, language)[1], [_stems(text, language) for text in texts]
    return np.array([[own <= held for _, held in stemmed], [phrase in run for run, _ in stemmed]])


@cache
def _stems(text: str, language: str) -> tuple[str, frozenset[str]]:
    """A text's stems without linking words: between spaces, and as a set."""
    words = [word for word in _WORD.findall(unicodedata.normalize("NFKC", text).lower()) if word not in _LINKS]
    stems = Stemmer.Stemmer("en" if language in ("zh", "ja", "ko") else language).stemWords(words)
    return f" {' '.join(stems)} ", frozenset(stems)
