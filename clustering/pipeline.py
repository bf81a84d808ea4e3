"""text → terms → relation → heaps → overlap and noise → labels → subtopics."""

import time
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from clustering import embeddings, languages, phrases, terms, text
from clustering.algorithms import ants
from clustering.budget import Budget
from clustering.values import Hit, Result, Topic


@dataclass(frozen=True, slots=True)
class Options:
    algorithm: str
    language: str | None
    model: embeddings.Model
    stop_words: tuple[str, ...] = ()
    blocked_labels: tuple[str, ...] = ()


@lru_cache(maxsize=16)
def prepare(algorithm: str, model: str | None) -> embeddings.Model:
    loaded = embeddings.load(model)
    sample = [f"{subject} {n}" for subject in ("red wine", "fast car") for n in range(6)]
    run(sample, "", Options(algorithm, None, loaded), Budget(2.0, float("inf"), time.monotonic))
    return loaded


def run(hits: Sequence[str | Hit], query: str, options: Options, budget: Budget) -> Result:
    texts = text.read(hits)
    spoken = languages.detect(texts.texts, texts.hints, options.language)
    corpus = terms.analyse(texts.texts, spoken, query, options.model, options.stop_words)
    if not len(corpus.term):
        status = "skipped" if hits else "complete"
        return Result(
            (), tuple(range(len(hits))), status, "no text to read" if hits else None, options.algorithm, 0, ()
        )
    groups = ants.group(corpus, zlib.crc32(corpus.term.tobytes()), budget)
    found = phrases.find(corpus)
    holds = np.unique(corpus.tokens.text[found.first].astype(np.int64) << 32 | found.phrase)
    holder, phrase = holds >> 32, holds & 0xFFFFFFFF
    spread = np.bincount(phrase)
    first, last = found.first[found.example], found.last[found.example]
    topics: dict[str, Topic] = {}
    for group, score in groups:
        inside = np.bincount(phrase[np.isin(holder, group)], minlength=len(spread))
        merit = inside / (spread + len(group)) * (1 + 0.2 * np.minimum(last - first, 2))
        for best in np.argsort(-merit, kind="stable")[:20]:
            label = corpus.source[corpus.tokens.start[first[best]] : corpus.tokens.end[last[best]]]
            if label.casefold() not in topics:
                members = tuple(sorted(p for i in group for p in texts.positions[i]))
                topics[label.casefold()] = Topic(label, members, score)
                break
    ordered = tuple(sorted(topics.values(), key=lambda topic: (-len(topic.members), topic.label)))
    placed = {member for topic in ordered for member in topic.members}
    return Result(
        ordered,
        tuple(i for i in range(len(hits)) if i not in placed),
        "capped" if budget.capped else "complete",
        "the deadline struck" if budget.capped else None,
        options.algorithm,
        budget.iterations,
        tuple(name for name, _ in Counter(language.name for language in spoken).most_common()),
    )
