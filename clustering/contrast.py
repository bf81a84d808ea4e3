"""The phrases that set one list of hits apart from another."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustering import pipeline
from clustering.background import Background
from clustering.budget import Budget
from clustering.compiled import Flags, Floats
from clustering.labels.candidates import Spans
from clustering.labels.spelling import Speller
from clustering.text import margins
from clustering.text.lexicon import CALENDAR, VAGUE, WORD
from clustering.text.terms import Corpus
from clustering.values import Hit

_FEWEST_HITS = 2
_RANKED = 12  # phrases for each label that is wanted: those that stand out most
_FEWEST_WANTED = 25
_NAMES_FOR_ONE_THING = 4  # more would let one large event fill the list
_SAME_THING = 0.6  # a phrase names the same thing as another that this share of its holders have,
_BROADER = 4  # unless the other has more than this many times as many
_SAME_HITS = 0.8  # with nothing to compare with, the parts of a thing are wanted too
_LEAST_SCORE = 0.02  # a poor name is still evidence that something rose
_GOOD_NAME = 0.3
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*+_[A-Z\d_]++\b")


def telling_apart(
    hits: Sequence[str | Hit], others: Background, request: pipeline.Request, budget: Budget, count: int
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
    excess = _excess(held, len(hits), others.count(corpus, found.examples), len(others)) if others else np.sqrt(held)
    excess[held < _FEWEST_HITS] = 0
    kept = np.argsort(-excess, kind="stable")[: min(_RANKED * max(count, _FEWEST_WANTED), np.count_nonzero(excess > 0))]
    ranking = pipeline.rank(reading, request, pipeline.tuning_for(corpus, request.model), found.only(kept))
    scores, held = np.maximum(ranking.scores, _LEAST_SCORE), held[kept]
    # With nothing to compare with, the commonest phrases would win, and they are the dullest.
    worth = excess[kept] * (np.sqrt(scores) if others else scores) * ranking.is_allowed
    # A month's name rises when its month comes.
    worth[_are_dates(ranking.evidence.candidates.examples, scores, corpus)] = 0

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


def _are_dates(phrases: Spans, scores: Floats, corpus: Corpus) -> Flags:
    """Whether each holds the name of a month or a day, and is no good name in capitals as "Black Friday" is."""
    is_calendar = corpus.words.traits.take(corpus.word) & CALENDAR > 0
    dates, plain = (np.append(0, flags.cumsum()) for flags in (is_calendar, corpus.tokens.capital == 0))
    is_name = (plain[phrases.last + 1] == plain[phrases.first]) & (phrases.last > phrases.first)
    is_name &= scores >= _GOOD_NAME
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
