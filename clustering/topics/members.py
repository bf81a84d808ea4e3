"""Which texts belong under a label. A label is read as a filter, so a text that lacks it must be close to it."""

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.labels.candidates import Spans
from clustering.text.lexicon import LINK, WORD
from clustering.text.terms import Corpus
from clustering.text.tokens import FIELD, SPACE
from clustering.text.usage import UNLISTED
from clustering.topics.nearness import COMMON, FIGURE, NAME, Finalists
from clustering.tuning import Tuning

_START, _NOTHING, _NO_USUAL_NEIGHBOUR = -1, -2, -3  # in the place of a neighbour's term


def of_each(finalists: Finalists, tuning: Tuning) -> tuple[Flags, Flags]:
    """[finalist, text]: its members, and the texts that it would also take in if no other topic has them."""
    holds, has_words, near = finalists.holds, finalists.has_words, finalists.near
    holders_nearness = np.maximum(finalists.closeness, tuning.least_usual)[:, None].astype(np.float32)
    is_common, is_figure = finalists.kind[:, None] == COMMON, finalists.kind[:, None] == FIGURE
    may_lack_the_phrase = is_common | (has_words & ~is_figure)
    acceptable = holds | (may_lack_the_phrase & (near > tuning.adoption_bar * holders_nearness))
    return holds | (acceptable & (has_words | (near > holders_nearness))), acceptable


def of_subject(
    subject: Flags, in_any: Flags, finalists: Finalists, row: int, spans: Spans, corpus: Corpus, tuning: Tuning
) -> Flags:
    """A whole subject's texts under the label in `row`: with others that say it, and without those that deny it."""
    holders: Flags = finalists.holds[row]
    if finalists.kind[row] == FIGURE:
        return holders
    # A word that runs through several subjects, as "card" does in a bank's, would make them all one.
    is_own = np.count_nonzero(holders & subject) >= tuning.own_word * np.count_nonzero(holders)
    texts: Flags = subject | (holders if is_own else holders & ~in_any)
    silent = subject & ~holders
    if finalists.kind[row] == NAME and silent.any():
        texts &= ~with_rival_names(corpus, spans, holders, silent)
    return texts


def adopt(members: Flags, acceptable: Flags, near: Floats, homeless: Flags) -> None:
    """Put each homeless text in the nearest of the topics that accept it. The arrays have a row for each topic."""
    texts = np.flatnonzero(homeless & acceptable.any(axis=0))
    if len(texts):
        members[np.where(acceptable[:, texts], near[:, texts], -np.inf).argmax(axis=0), texts] = True


def with_rival_names(corpus: Corpus, spans: Spans, holders: Flags, others: Flags) -> Flags:
    """Those of the other texts that have a name of their own instead: Smeg dishwashers among AEG ones."""
    tokens = corpus.tokens
    named = (tokens.capital > 0) & (corpus.role == WORD)
    unlisted = (corpus.words.part_of_speech == UNLISTED).take(corpus.word)
    first, last, example = spans.first, spans.last, slice(spans.first[0], spans.last[0] + 1)
    if name := np.flatnonzero(named[example] & unlisted[example]).tolist():  # the "Smeg" of "Smeg dishwasher"
        first, last = first + name[0], first + name[-1]
    return _rivals(corpus.term, corpus.role, tokens.gap, tokens.text, named, unlisted, first, last, holders, others)


@kernel
def _rivals(
    term: Ints,
    role: Ints,
    gap: Ints,
    text: Ints,
    named: Flags,
    unlisted: Flags,
    first: Ints,
    last: Ints,
    holders: Flags,
    others: Flags,
) -> Flags:
    """A rival is a name that no holder has. Half of the others have it, or it stands where the label usually does."""
    before, after = np.full(len(term), _NOTHING, np.int32), np.full(len(term), _NOTHING, np.int32)
    taken, spread, seen = np.zeros(len(term), np.bool_), np.zeros(len(term), np.int32), np.full(len(term), -1, np.int32)
    for i in range(len(term)):
        if not (holders[text[i]] or others[text[i]]):
            continue
        if gap[i] <= SPACE:
            before[i], after[i - 1] = term[i - 1], term[i] if role[i] < LINK else _NOTHING
        elif gap[i] == FIELD and (i == 0 or text[i - 1] != text[i]):
            before[i] = _START
        if holders[text[i]]:
            taken[term[i]] = True
        elif others[text[i]] and named[i] and seen[term[i]] != text[i]:
            spread[term[i]], seen[term[i]] = spread[term[i]] + 1, text[i]
    usual_before, usual_after = _usual(before[first], text[first]), _usual(after[last], text[first])
    is_usual = holders.sum() >= others.sum()
    rivals, half = np.zeros(len(others), np.bool_), max(2, others.sum() / 2)
    for i in range(len(term)):
        if others[text[i]] and named[i] and not taken[term[i]]:
            in_its_place = is_usual and (before[i] == usual_before or after[i] == usual_after)
            if (in_its_place and (unlisted[i] or spread[term[i]] > 1)) or (unlisted[i] and spread[term[i]] >= half):
                rivals[text[i]] = True
    return rivals


@kernel
def _usual(neighbours: Ints, text: Ints) -> int:
    """The neighbour that a name has in most of its texts, or else a value that no neighbour has."""
    texts = 1 + (text[1:] != text[:-1]).sum()
    counts, last_text = (
        np.zeros(max(0, neighbours.max()) + 3, np.int32),
        np.full(max(0, neighbours.max()) + 3, -1, np.int32),
    )
    for i, neighbour in enumerate(neighbours):
        if neighbour != _NOTHING and last_text[neighbour] != text[i]:
            counts[neighbour], last_text[neighbour] = counts[neighbour] + 1, text[i]
            if counts[neighbour] > max(1, texts / 2):
                return int(neighbour)
    return _NO_USUAL_NEIGHBOUR
