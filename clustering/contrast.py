"""The phrases that set one list of hits apart from another."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustering import pipeline
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints
from clustering.labels.candidates import Spans
from clustering.labels.spelling import Speller
from clustering.text import cleaning, languages, margins, terms
from clustering.text.lexicon import CALENDAR, VAGUE, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import END_OF_TITLE, END_OF_VALUE
from clustering.values import Hit

_FEWEST_HITS = 2
_RANKED = 12  # phrases for each label that is wanted: those that stand out most
_FEWEST_WANTED = 25
_NAMES_FOR_ONE_THING = 4  # more would let one large event fill the list
_SAME_THING = 0.6  # a phrase names the same thing as another that this share of its holders have,
_BROADER = 4  # unless the other has more than this many times as many
_SAME_HITS = 0.8  # with nothing to compare with, the parts of a thing are wanted too
_LEAST_SCORE = 0.02  # a poor name is still evidence that something rose
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*+_[A-Z\d_]++\b")
_PRIME = np.uint64(0x9E3779B97F4A7C15)


def telling_apart(
    hits: Sequence[str | Hit], others: Sequence[str | Hit], request: pipeline.Request, budget: Budget, count: int
) -> dict[str, float]:
    """Up to `count` labels that `hits` hold more often than `others`, best first, each with the ranker's score."""
    texts, corpus = pipeline.analyse(hits, request, request.blocked_labels, budget)
    corpus, copies = _with_constants(corpus), texts.copies
    reading = pipeline.read(texts, corpus, budget)
    if reading is None:
        return {}
    # A footer is in both lists, and so drops out by itself. A repeated sentence that is new may be the news.
    reading = replace(reading, repeats=reading.repeats._replace(boilerplate=margins.find(corpus)))
    found = pipeline.find_candidates(reading, alone=copies > 1)
    held = found.over_holders(copies) if found.size else np.zeros(0)
    if others:
        held_by_others = _count_in(_words_of(others, request, budget), corpus, found.examples)
        excess = _excess(held, len(hits), held_by_others, len(others))
    else:
        excess = np.sqrt(held)
    # A month's name rises when its month comes.
    excess[(held < _FEWEST_HITS) | _are_dates(found.examples, corpus)] = 0
    kept = np.argsort(-excess, kind="stable")[: min(_RANKED * max(count, _FEWEST_WANTED), np.count_nonzero(excess > 0))]
    ranking = pipeline.rank(reading, request, pipeline.tuning_for(corpus, request.model), found.only(kept))
    scores, held = np.maximum(ranking.scores, _LEAST_SCORE), held[kept]
    # With nothing to compare with, the commonest phrases would win, and they are the dullest.
    worth = excess[kept] * (np.sqrt(scores) if others else scores) * ranking.is_allowed

    labels = dict.fromkeys(list(ranking.names.offered(copies))[:count], 1.0)
    speller, found = Speller(corpus, ranking.names.labels), ranking.evidence.candidates
    taken: Flags = np.zeros((count, corpus.size), np.bool_)
    sizes, rows = np.zeros(count), 0
    for one in np.argsort(-worth, kind="stable").tolist():
        if rows == count or worth[one] <= 0:
            break
        holders = ranking.evidence.holds[one].nonzero()[0]
        shared = taken[:rows, holders] @ copies[holders]
        if others:
            names_the_same = (shared >= _SAME_THING * held[one]) & (sizes[:rows] <= _BROADER * held[one])
        else:
            names_the_same = shared >= _SAME_HITS * np.maximum(held[one], sizes[:rows])
        if names_the_same.sum() < _NAMES_FOR_ONE_THING and (label := speller.take(found.spans(one))):
            labels[label], taken[rows, holders], sizes[rows] = round(float(scores[one]), 3), True, held[one]
            rows += 1
    return labels


def _are_dates(phrases: Spans, corpus: Corpus) -> Flags:
    """Whether each holds the name of a month or a day, and is not all in capitals as "Black Friday" is."""
    is_calendar = corpus.words.traits.take(corpus.word) & CALENDAR > 0
    dates, plain = (np.append(0, flags.cumsum()) for flags in (is_calendar, corpus.tokens.capital == 0))
    is_name = (plain[phrases.last + 1] == plain[phrases.first]) & (phrases.last > phrases.first)
    are_dates: Flags = (dates[phrases.last + 1] > dates[phrases.first]) & ~is_name
    return are_dates


def _with_constants(corpus: Corpus) -> Corpus:
    """An identifier is seldom a good label, but `ERR_DISK_FULL` may be all that a new kind of error says."""
    starts = [found.start() for found in _CONSTANT.finditer(corpus.source)] if "_" in corpus.source else []
    is_constant = np.isin(corpus.tokens.start, starts) & (corpus.role == VAGUE)
    return replace(corpus, role=np.where(is_constant, WORD, corpus.role))


def _excess(held: Floats, hits: int, held_by_others: Floats, others: int) -> Floats:
    """The log-likelihood ratio of each phrase's two counts. Negative if the others hold it more often."""
    expected = (held_by_others + 0.5) * hits / others  # a phrase that none of them has is rare, not absent
    mean = (held + expected) / 2
    ratio: Floats = (held * np.log(held / mean) + expected * np.log(expected / mean)) * np.sign(held - expected)
    return ratio


def _words_of(hits: Sequence[str | Hit], request: pipeline.Request, budget: Budget) -> Corpus:
    """The hits' words, read at half the cost. They are only counted and never shown, so they need no cleaning."""
    texts = [END_OF_TITLE.join(map(END_OF_VALUE.join, cleaning.fields(hit))) for hit in hits]
    hints = [hit.language if isinstance(hit, Hit) else None for hit in hits]
    return terms.analyse(texts, languages.detect(texts, hints, request.language), request.model.cut, budget=budget)


def _count_in(other: Corpus, corpus: Corpus, phrases: Spans) -> Floats:
    """How many of the other hits have the stems of each phrase in a row. Runs of stems are compared by their hashes."""
    first, last = phrases
    own, theirs = (one.words.stem[one.word].astype(np.uint64) for one in (corpus, other))
    own_runs, their_runs, counts = own, theirs, np.zeros(len(first))
    for more in range(int((last - first).max(initial=0)) + 1):
        if more:
            own_runs, their_runs = own_runs[:-1] * _PRIME + own[more:], their_runs[:-1] * _PRIME + theirs[more:]
        chosen = np.flatnonzero(last - first == more)
        wanted, place = np.unique(own_runs[first[chosen]], return_inverse=True)
        at = np.flatnonzero(np.isin(their_runs, wanted, kind="sort"))
        run, _ = _distinct(np.searchsorted(wanted, their_runs[at]), other.tokens.text[at], other.size)
        counts[chosen] = np.bincount(run, minlength=len(wanted))[place]
    return counts


def _distinct(phrase: Ints, text: Ints, texts: int) -> tuple[Ints, Ints]:
    """Each pair of a phrase and a text once, in the order of the phrases."""
    return np.divmod(np.unique(phrase.astype(np.int64) * texts + text), max(1, texts))
