"""The stages in order: hits → terms → similarity → heaps and subjects → ranked candidates → topics."""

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
from clustering.compiled import Flags, Ints
from clustering.labels import candidates, keys, ranker, weights
from clustering.labels.candidates import Candidates
from clustering.labels.evidence import Evidence
from clustering.labels.ranking import Ranking
from clustering.labels.vocabulary import Names, Vocabulary
from clustering.logs import kinds, patterns
from clustering.profile.part import Profile
from clustering.text import abbreviations, acronyms, boilerplate, cleaning, languages, terms
from clustering.topics import assembly, drafts, matching, of_logs, paper_labels, whole_subjects
from clustering.topics.assembly import LEVELS, TOPICS
from clustering.topics.drafts import Draft
from clustering.tuning import Tuning
from clustering.values import MAX_CHARS, Hit, Key, Result, confidence
from clustering.vectors import similarity
from clustering.vectors.embeddings import Model

RANKED = 400  # candidates, for up to 200 texts. A longer list gets one more for every two texts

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
    subtopics: bool = True


@dataclass(frozen=True, slots=True)
class Reading:
    """A list after the text stages, which no tuning changes."""

    texts: cleaning.Texts
    corpus: terms.Corpus
    repeats: boilerplate.Repeats

    @property
    def seed(self) -> int:
        return zlib.crc32(self.corpus.term.tobytes())


def cluster(hits: Sequence[str | Hit], request: Request, budget: Budget) -> Result:
    texts, corpus = analyse(hits, request, request.blocked_labels, budget)
    reading = read(texts, corpus, budget)
    found = _kinds_of_line(hits, reading, request) if reading else []
    text_of: Ints = np.arange(len(hits))
    if reading and not found:
        found, text_of = topics(reading, request, budget, tuning_for(corpus, request.model)), texts.text_of

    hits_by_language: Counter[str] = Counter()
    for text, language, copies in zip(texts.texts, corpus.languages, texts.copies.tolist(), strict=True):
        if not text.isspace():
            hits_by_language[language.name] += copies
    status: Literal["complete", "capped", "skipped"] = "complete"
    reason = None
    if hits and not hits_by_language:
        status, reason = "skipped", "the hits have no text to read"
    elif budget.capped:
        status, reason = "capped", "the deadline struck before the clustering was finished"
    finished = drafts.finish(found, text_of)
    other = tuple(sorted(set(range(len(hits))).difference(*(topic.members for topic in finished))))
    spoken = tuple(name for name, _ in hits_by_language.most_common())
    shown = sorted(found, key=lambda draft: -draft.members[text_of].sum())[:TOPICS]
    sure = None if REGISTRY[request.algorithm].as_in_2007 else confidence(shown)
    return Result(finished, other, status, reason, request.algorithm, budget.iterations, spoken, sure)


def ranked_keys(hits: Sequence[str | Hit], request: Request, budget: Budget, count: int) -> list[Key]:
    texts, corpus = analyse(hits, request, request.blocked_labels, budget)
    reading = read(texts, corpus, budget)
    if reading is None:
        return []
    return keys.choose(rank(reading, request, tuning_for(corpus, request.model)), texts.copies, count)


def match(hits: Sequence[str | Hit], description: str, request: Request) -> list[int]:
    texts, corpus = analyse(hits, request, abbreviations.phrases_of(description[:MAX_CHARS]), None)
    named = tuple(entry for entry in request.vocabulary if entry[0].casefold() == description.casefold())
    if named:
        found = Names(named, corpus, request.model.cut).holders.get(named[0][0], np.zeros(corpus.size, bool))
    else:
        found = matching.described(corpus)
    positions: list[int] = np.flatnonzero(found[texts.text_of]).tolist()
    return positions


def analyse(
    hits: Sequence[str | Hit], request: Request, asked: Iterable[str], budget: Budget | None
) -> tuple[cleaning.Texts, terms.Corpus]:
    """The hits' distinct texts, and their terms. The phrases that are `asked` for are read along with them."""
    texts = cleaning.read(hits)
    spoken = languages.detect(texts.texts, texts.hints, request.language)
    as_in_2007 = REGISTRY[request.algorithm].as_in_2007
    if as_in_2007:
        spoken = [languages.with_porter(language) for language in spoken]
    query, stop_words = cleaning.clean(request.query[:MAX_CHARS]), map(cleaning.clean, request.stop_words)
    cut = request.model.cut
    corpus = terms.analyse(texts.texts, spoken, cut, query, stop_words, map(cleaning.clean, asked), budget)
    return texts, corpus if as_in_2007 else acronyms.spell_out(corpus)


def read(texts: cleaning.Texts, corpus: terms.Corpus, budget: Budget) -> Reading | None:
    """None if there are no words, or no time for so many."""
    if not len(corpus.term) or (len(corpus.term) > _QUICK_TOKENS and budget.expired()):
        return None
    return Reading(texts, corpus, boilerplate.find(corpus, texts.copies))


def tuning_for(corpus: terms.Corpus, model: Model) -> Tuning:
    if not model.built_in:
        return tunings.CUSTOM
    english = [language.code for language in corpus.languages].count("en")
    return tunings.ENGLISH if 3 * english >= corpus.size - 1 else tunings.FOREIGN


def rank(reading: Reading, request: Request, tuning: Tuning, found: Candidates | None = None) -> Ranking:
    """The list's likeliest candidates, or those that were `found`, with their scores."""
    evidence = gather_evidence(reading, request, tuning, found)
    names = Names(request.vocabulary, reading.corpus, request.model.cut, request.hidden_labels)
    return Ranking(evidence, ranker.load().score(evidence), names, tuning)


def gather_evidence(reading: Reading, request: Request, tuning: Tuning, found: Candidates | None = None) -> Evidence:
    corpus, repeats = reading.corpus, reading.repeats
    weighed = weights.weigh(reading.texts, corpus)
    if found is None:
        found = find_candidates(reading, whole_subjects.may_name_alone(reading.texts.copies, tuning))
        most = max(RANKED, RANKED + (corpus.size - 200) // 2)
        found = candidates.likeliest(found, weighed.relevance * repeats.independence, repeats, most)
    alike = similarity.measure(corpus, request.model, repeats, tuning)
    profile = (request.profile.table or None) if request.profile else None
    return Evidence(corpus, repeats, weighed, found, alike, request.model, profile)


def find_candidates(reading: Reading, alone: Flags) -> Candidates:
    earliest = candidates.earliest_starts(reading.corpus, reading.repeats.boilerplate)
    return candidates.find(reading.corpus, earliest, alone)


def topics(reading: Reading, request: Request, budget: Budget, tuning: Tuning) -> list[Draft]:
    algorithm, corpus, copies = REGISTRY[request.algorithm], reading.corpus, reading.texts.copies
    if algorithm.as_in_2007:
        heaps = algorithm.module.divide(corpus, reading.repeats.boilerplate, reading.seed, budget)
        names = Names(request.vocabulary, corpus, request.model.cut, request.hidden_labels)
        earliest = candidates.earliest_starts(corpus, reading.repeats.boilerplate)
        return paper_labels.label(heaps, corpus, earliest, names, copies, budget)
    ranking = rank(reading, request, tuning)
    divided = division.divide(algorithm.module.partition, ranking.evidence.similarity, reading.seed, budget, tuning)
    return assembly.topics(ranking, divided, copies, request.topics, LEVELS if request.subtopics else 1, budget)


def _kinds_of_line(hits: Sequence[str | Hit], reading: Reading, request: Request) -> list[Draft]:
    """The topics of log lines, with a member for each hit. Empty for any other text."""
    if REGISTRY[request.algorithm].as_in_2007 or not patterns.are_surely_log_lines(hits):
        return []
    texts = reading.texts
    names = Names(request.vocabulary, reading.corpus, request.model.cut, request.hidden_labels).offered(texts.copies)
    is_allowed = kinds.allowed_by(request.stop_words, request.blocked_labels, request.hidden_labels, request.query)
    named = {name: holders[texts.text_of] for name, holders in names.items()}
    return of_logs.topics(hits, texts.is_weak[texts.text_of], named, is_allowed, request.topics)
