"""text → terms → relation → heaps → overlap and noise → labels → subtopics."""

import math
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from clustering.algorithms import ants, ants_2007, csabc
from clustering.budget import Budget
from clustering.text import boilerplate, cleaning, languages, terms
from clustering.topics import groups, labels, tree
from clustering.values import ALGORITHMS, MAX_CHARS, Hit, Result, Topic
from clustering.vectors import embeddings

_QUICK_TOKENS = 20_000  # with no more, a first rough result takes a few milliseconds, and is worth it even when late
_PARTITIONS: dict[str, groups.Partition] = {"ants": ants.partition, "csabc": csabc.partition}


@dataclass(frozen=True, slots=True)
class Options:
    algorithm: str
    language: str | None
    model: embeddings.Model
    stop_words: tuple[str, ...] = ()
    blocked_labels: tuple[str, ...] = ()


@lru_cache(maxsize=16)
def prepare(algorithm: str, model: str | None) -> embeddings.Model:
    if algorithm == "ants-2007":
        languages.with_porter(languages.english())  # imports nltk
    return _rehearse(algorithm, model)


def _rehearse(algorithm: str, model: str | None) -> embeddings.Model:
    """Load a model, and load or compile an algorithm's kernels by running them."""
    loaded = embeddings.load(model)
    # Boilerplate and a second language each have a kernel that only they reach. English would import nltk.
    subjects = (("vin rouge", "fr"), ("schnelle Autos", "de"))
    sample = [Hit("Acme", f"{subject} {n}", language) for subject, language in subjects for n in range(10)]
    run(sample, "", Options(algorithm, None, loaded), Budget(2.0, math.inf, time.monotonic))
    return loaded


@lru_cache(maxsize=4)
def prepare_all(model: str | None) -> None:
    for algorithm in ALGORITHMS:
        loaded = _rehearse(algorithm, model)
    # Analysing a new word is the dearest step, so the commonest are done now, once for all the workers of a server.
    terms.analyse(loaded.common_words, [languages.english()] * len(loaded.common_words), loaded.cut)


def run(hits: Sequence[str | Hit], query: str, options: Options, budget: Budget) -> Result:
    texts = cleaning.read(hits)
    spoken = languages.detect(texts.texts, texts.hints, options.language)
    topics = _topics(texts, spoken, cleaning.clean(query[:MAX_CHARS]), options, budget)

    status: Literal["complete", "capped", "skipped"] = "complete"
    reason = None
    counts: Counter[str] = Counter()
    for each, language, positions in zip(texts.texts, spoken, texts.positions, strict=True):
        if not each.isspace():
            counts[language.name] += len(positions)
    if hits and not counts:
        status, reason = "skipped", "the hits have no text to read"
    elif budget.capped:
        status, reason = "capped", "the deadline struck before the clustering was finished"
    other = set(range(len(hits))).difference(*(topic.members for topic in topics))
    names = tuple(name for name, _ in counts.most_common())
    return Result(topics, tuple(sorted(other)), status, reason, options.algorithm, budget.iterations, names)


def _topics(
    texts: cleaning.Texts, spoken: list[languages.Language], query: str, options: Options, budget: Budget
) -> tuple[Topic, ...]:
    if options.algorithm == "ants-2007":
        spoken = [languages.with_porter(language) for language in spoken]
    stop_words, blocked = map(cleaning.clean, options.stop_words), map(cleaning.clean, options.blocked_labels)
    corpus = terms.analyse(texts.texts, spoken, options.model.cut, query, stop_words, blocked, budget)
    if not len(corpus.term) or (len(corpus.term) > _QUICK_TOKENS and budget.expired()):
        return ()
    repeats = boilerplate.find(corpus)
    earliest = labels.earliest_starts(corpus, repeats)
    seed = zlib.crc32(corpus.term.tobytes())
    method: tree.Method
    if options.algorithm == "ants-2007":
        method = ants_2007.Method(corpus, repeats.boilerplate, earliest, seed, budget)
    else:
        method = groups.Method(_PARTITIONS[options.algorithm], corpus, options.model, repeats, earliest, seed, budget)
    return tree.grow(method, labels.Namer(corpus), texts.positions, budget)
