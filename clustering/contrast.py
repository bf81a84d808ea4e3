"""The phrases that set one list of hits apart from another."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustering import pipeline
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints
from clustering.text import quantities
from clustering.text.lexicon import VAGUE, WORD
from clustering.text.terms import Corpus
from clustering.topics import blandness, blocking, phrases
from clustering.topics.phrases import FIRST, LAST, PHRASE, TEXT
from clustering.topics.spelling import Speller
from clustering.topics.vocabulary import Names
from clustering.values import Hit

_FEWEST_HITS = 2
_LOOKED_AT = 3000  # phrases, best first
_NAMES_FOR_ONE_THING = 3  # more would let one large event fill the list
_SAME_THING = 0.6  # a phrase names the same thing as another that this share of its holders have,
_BROADER = 4  # unless the other has more than this many times as many
_SAME_HITS = 0.8  # with nothing to compare with, the parts of a thing are wanted too
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*+_[A-Z\d_]++\b")
_PRIME = np.uint64(0x9E3779B97F4A7C15)


def telling_apart(
    hits: Sequence[str | Hit], others: Sequence[str | Hit], request: pipeline.Request, budget: Budget, count: int
) -> dict[str, float]:
    texts, corpus = pipeline.analyse(hits, request, request.blocked_labels, budget)
    corpus = _with_constants(corpus)
    if (reading := pipeline.read(texts, corpus, budget)) is None:
        return {}
    tuning, copies = pipeline.tuning_for(corpus, request.model), texts.copies
    # A footer is in both lists, and so drops out by itself. A repeated sentence that is new may be the news.
    repeats = reading.repeats._replace(boilerplate=np.zeros_like(reading.repeats.boilerplate))
    found = phrases.find(corpus, repeats, blocking.earliest_starts(corpus, repeats), copies > 1, tuning)
    first, last = found.occurrences[[FIRST, LAST]][:, found.example]
    phrase, text = _distinct(found.occurrences[PHRASE], found.occurrences[TEXT], corpus.size)
    held = np.bincount(phrase, copies[text], len(first)).astype(np.float64)

    other_texts, other_corpus = pipeline.analyse(others, request, (), budget)
    held_by_others = _count_in(other_corpus, other_texts.copies, corpus, first, last)
    bland: Floats
    if request.profile and request.profile.learnt["words"]:
        bland = np.logaddexp(0, request.profile.table.dullness(first, last, corpus)) * tuning.dull
    else:
        bland = blandness.excess(first, last, corpus, request.model, tuning)
    merit = found.form * tuning.bland**bland
    # With nothing to compare with, the commonest phrases would win, and they are the dullest.
    worth = np.sqrt(merit) * _excess(held, len(hits), held_by_others, len(others)) if others else merit * np.sqrt(held)
    worth[held < _FEWEST_HITS] = 0

    names = Names(request.vocabulary, corpus, request.model.cut, request.hidden_labels)
    speller, everything = Speller(corpus, names.labels), np.ones(corpus.size, bool)
    labels = dict.fromkeys(list(names.offered(copies))[:count], float(merit.max(initial=1)))
    spoken = set(corpus.languages)
    taken: Flags = np.zeros((count, corpus.size), np.bool_)
    bounds, sizes, rows = np.searchsorted(phrase, np.arange(len(first) + 1)), np.zeros(count), 0
    for one in np.argsort(-worth, kind="stable")[:_LOOKED_AT].tolist():
        if rows == count or worth[one] <= 0:
            break
        holders = text[bounds[one] : bounds[one + 1]]
        shared = taken[:rows, holders] @ copies[holders]
        if others:
            same = (shared >= _SAME_THING * held[one]) & (sizes[:rows] <= _BROADER * held[one])
        else:
            same = shared >= _SAME_HITS * np.maximum(held[one], sizes[:rows])
        if same.sum() >= _NAMES_FOR_ONE_THING or names.covers(int(first[one]), int(last[one])):
            continue
        if (label := speller.take(found.spans(one, everything))) and not quantities.is_a_date(label, spoken):
            labels[label], taken[rows, holders], sizes[rows] = float(merit[one]), True, held[one]
            rows += 1
    return labels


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


def _count_in(other: Corpus, copies: Ints, corpus: Corpus, first: Ints, last: Ints) -> Floats:
    """How many of the other hits have the stems of each phrase in a row. Runs of stems are compared by their hashes."""
    own, theirs = (one.words.stem[one.word].astype(np.uint64) for one in (corpus, other))
    own_runs, their_runs, counts = own, theirs, np.zeros(len(first))
    for more in range(int((last - first).max(initial=0)) + 1):
        if more:
            own_runs, their_runs = own_runs[:-1] * _PRIME + own[more:], their_runs[:-1] * _PRIME + theirs[more:]
        chosen = np.flatnonzero(last - first == more)
        wanted, place = np.unique(own_runs[first[chosen]], return_inverse=True)
        at = np.flatnonzero(np.isin(their_runs, wanted, kind="sort"))
        run, text = _distinct(np.searchsorted(wanted, their_runs[at]), other.tokens.text[at], other.size)
        counts[chosen] = np.bincount(run, copies[text], len(wanted))[place]
    return counts


def _distinct(phrase: Ints, text: Ints, texts: int) -> tuple[Ints, Ints]:
    """Each pair of a phrase and a text once, in the order of the phrases."""
    return np.divmod(np.unique(phrase.astype(np.int64) * texts + text), max(1, texts))
