"""The stages in order: hits → terms → relation → heaps → subjects → labels → subtopics."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustering import tuning as tunings
from clustering.algorithms import division
from clustering.algorithms.registry import REGISTRY
from clustering.budget import Budget
from clustering.compiled import Ints
from clustering.profile.part import Profile
from clustering.text import acronyms, boilerplate, cleaning, languages, terms
from clustering.topics import blocking, drafts, facet, keys, matching, paper_labels, phrases, whole_subjects
from clustering.topics.facet import TOPICS
from clustering.topics.material import Material
from clustering.topics.vocabulary import Names, Vocabulary
from clustering.tuning import Tuning
from clustering.values import MAX_CHARS, Hit, Result, Topic
from clustering.vectors import similarity
from clustering.vectors.embeddings import Model

_QUICK_TOKENS = 20_000  # with no more, a first rough result takes a few milliseconds, and is worth it even when late


@dataclass(frozen=True, slots=True)
class Request:
    """What a caller asks for, besides the hits."""

    query: str
    algorithm: str
    language: str | None
    model: Model
    stop_words: tuple[str, ...] = ()
    blocked_labels: tuple[str, ...] = ()
    vocabulary: Vocabulary = ()
    profile: Profile | None = None
    hidden_labels: tuple[str, ...] = ()
    topics: int = TOPICS  # about how many are wanted


@dataclass(frozen=True, slots=True)
class Reading:
    """A list after the text stages, which no tuning changes."""

    texts: cleaning.Texts
    corpus: terms.Corpus
    repeats: boilerplate.Repeats
    earliest: Ints  # see `blocking`

    @property
    def seed(self) -> int:
        return zlib.crc32(self.corpus.term.tobytes())


def cluster(hits: Sequence[str | Hit], request: Request, budget: Budget) -> Result:
    texts, corpus = analyse(hits, request, request.blocked_labels, budget)
    reading = read(texts, corpus, budget)
    found = topics(reading, request, budget, tuning_for(corpus, request.model)) if reading else ()

    status: Literal["complete", "capped", "skipped"] = "complete"
    reason = None
    counts: Counter[str] = Counter()
    for text, language, copies in zip(texts.texts, corpus.languages, texts.copies.tolist(), strict=True):
        if not text.isspace():
            counts[language.name] += copies
    if hits and not counts:
        status, reason = "skipped", "the hits have no text to read"
    elif budget.capped:
        status, reason = "capped", "the deadline struck before the clustering was finished"
    other = set(range(len(hits))).difference(*(topic.members for topic in found))
    names = tuple(name for name, _ in counts.most_common())
    return Result(found, tuple(sorted(other)), status, reason, request.algorithm, budget.iterations, names)


def key_phrases(hits: Sequence[str | Hit], request: Request, budget: Budget, count: int) -> list[str]:
    texts, corpus = analyse(hits, request, request.blocked_labels, budget)
    reading, tuning = read(texts, corpus, budget), tuning_for(corpus, request.model)
    if reading is None:
        return []
    if REGISTRY[request.algorithm].as_in_2007:
        return [topic.label for topic in topics(reading, request, budget, tuning)][:count]
    return keys.choose(_material(reading, request, budget, tuning), count)


def match(hits: Sequence[str | Hit], description: str, request: Request) -> list[int]:
    texts, corpus = analyse(hits, request, [description[:MAX_CHARS]], None)
    if named := tuple(entry for entry in request.vocabulary if entry[0].casefold() == description.casefold()):
        found = Names(named, corpus, request.model.cut).holders.get(named[0][0], np.zeros(corpus.size, bool))
    else:
        found = matching.described(corpus)
    positions: list[int] = np.flatnonzero(found[texts.text_of]).tolist()
    return positions


def analyse(
    hits: Sequence[str | Hit], request: Request, asked: Iterable[str], budget: Budget | None
) -> tuple[cleaning.Texts, terms.Corpus]:
    texts = cleaning.read(hits)
    spoken = languages.detect(texts.texts, texts.hints, request.language)
    if REGISTRY[request.algorithm].as_in_2007:
        spoken = [languages.with_porter(language) for language in spoken]
    query, stop_words = cleaning.clean(request.query[:MAX_CHARS]), map(cleaning.clean, request.stop_words)
    cut = request.model.cut
    corpus = terms.analyse(texts.texts, spoken, cut, query, stop_words, map(cleaning.clean, asked), budget)
    return texts, corpus if REGISTRY[request.algorithm].as_in_2007 else acronyms.spell_out(corpus)


def read(texts: cleaning.Texts, corpus: terms.Corpus, budget: Budget) -> Reading | None:
    """None if there are no words, or no time for so many."""
    if not len(corpus.term) or (len(corpus.term) > _QUICK_TOKENS and budget.expired()):
        return None
    repeats = boilerplate.find(corpus)
    return Reading(texts, corpus, repeats, blocking.earliest_starts(corpus, repeats))


def tuning_for(corpus: terms.Corpus, model: Model) -> Tuning:
    if not model.built_in:
        return tunings.CUSTOM
    english = [language.code for language in corpus.languages].count("en")
    return tunings.ENGLISH if 3 * english >= corpus.size - 1 else tunings.FOREIGN


def topics(reading: Reading, request: Request, budget: Budget, tuning: Tuning) -> tuple[Topic, ...]:
    algorithm, corpus = REGISTRY[request.algorithm], reading.corpus
    if algorithm.as_in_2007:
        heaps = algorithm.module.divide(corpus, reading.repeats.boilerplate, reading.seed, budget)
        names = Names(request.vocabulary, corpus, request.model.cut, request.hidden_labels)
        found = paper_labels.label(heaps, corpus, reading.earliest, names, reading.texts.copies, budget)
    else:
        found = facet.topics(_material(reading, request, budget, tuning), request.topics, budget)
    return drafts.finish(found, reading.texts.text_of)


def _material(reading: Reading, request: Request, budget: Budget, tuning: Tuning) -> Material:
    corpus, model = reading.corpus, request.model
    alike = similarity.measure(corpus, model, reading.repeats, tuning)
    divided = division.divide(REGISTRY[request.algorithm].module.partition, alike, reading.seed, budget, tuning)
    copies = reading.texts.copies
    found = phrases.find(
        corpus, reading.repeats, reading.earliest, whole_subjects.may_name_alone(copies, tuning), tuning
    )
    names = Names(request.vocabulary, corpus, model.cut, request.hidden_labels)
    table = request.profile.table if request.profile and request.profile.learnt["words"] else None
    return Material(corpus, reading.texts.strong, copies, model, alike, divided, found, names, table, tuning)
