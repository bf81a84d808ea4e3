"""Puts a list's topics together: the caller's names, then whole subjects, then phrases for the rest, and subtopics."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustering.algorithms.division import Division
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints
from clustering.labels import ranker, selector
from clustering.labels.ranking import Ranking
from clustering.labels.spelling import Speller
from clustering.topics import members, nearness, whole_subjects
from clustering.topics.drafts import NO_ROW, Draft, Pick
from clustering.topics.nearness import Finalists

# The shape of a facet.
TOPICS = 10
SUBTOPICS = 6
LEVELS = 3
SMALLEST_TO_SPLIT = 16  # texts, and a topic must also hold one in so many of a long list's

_FINALISTS = 120  # besides those that may name a subject. It bounds the time for a long list


def topics(ranking: Ranking, division: Division, copies: Ints, wanted: int, levels: int, budget: Budget) -> list[Draft]:
    """About `wanted` topics, with subtopics down to so many `levels`. `copies` is how many hits have each text."""
    if not ranking.evidence.candidates.size:
        return _drafts(_named(ranking, copies), ranking)
    subjects, readable = whole_subjects.find(ranking, division, copies), ranking.evidence.similarity.readable
    best = np.argsort(-ranking.scores, kind="stable")[:_FINALISTS]
    rows = np.union1d(best, subjects.shortlists[subjects.shortlists >= 0])
    finalists = nearness.measure(ranking, rows, division.heaps)
    inside, acceptable = members.of_each(finalists, ranking.tuning)
    speller = Speller(ranking.evidence.corpus, ranking.names.labels)  # it gives each label out once
    picker = _Picker(ranking, finalists, inside & readable, acceptable & readable, speller)

    # The subjects come first, as a name of the vocabulary needs fewer hits where it takes a subject's place.
    whole = whole_subjects.label(subjects, np.searchsorted(rows, subjects.shortlists), finalists, ranking, speller)
    large = _named(ranking, copies) + [pick for pick in whole if copies[pick.texts].sum() >= ranking.fewest]
    small = [pick for pick in whole if copies[pick.texts].sum() < ranking.fewest]
    unplaced = readable & ~np.any([pick.texts for pick in large + small], axis=0)
    top = large + picker.pick(unplaced, wanted - len(large), ranking.tuning.largest, taken=whole)
    if len(top) < 2:  # the list may have only broad topics
        top += picker.pick(unplaced, wanted - len(top), ranking.tuning.largest_part, taken=whole + top)
    # An ambiguous search has a long tail of subjects. Elsewhere a pair of hits is worth only a spare row.
    is_ambiguous = 2 * unplaced.sum() < len(unplaced)
    top += small if is_ambiguous else small[: max(0, wanted - len(top))]
    return _with_subtopics(top, picker, levels, budget)


@dataclass(frozen=True)
class _Picker:
    """Picks topics from the finalists."""

    ranking: Ranking
    finalists: Finalists
    members: Flags  # [finalist, text]
    acceptable: Flags  # [finalist, text]: it would take the text in, if no other topic has it
    speller: Speller

    @cached_property
    def topic_scores(self) -> Floats:
        """Each finalist's score as a topic, which must also lie near its hits. 0 if it cannot be one."""
        finalists, tuning = self.finalists, self.ranking.tuning
        is_good = (finalists.scores >= tuning.least_topic_score) & finalists.is_allowed
        return np.sqrt(finalists.scores) * (tuning.least_closeness + finalists.closeness.clip(0)) * is_good

    def pick(
        self, unplaced: Flags, count: int, largest: float, taken: list[Pick], parent: Pick | None = None
    ) -> list[Pick]:
        """Up to `count` topics for the unplaced texts. None holds over the share `largest` of the list or `parent`."""
        ranking, finalists, tuning = self.ranking, self.finalists, self.ranking.tuning
        within = parent.texts if parent else np.ones_like(unplaced)
        taken_rows = tuple(pick.row for pick in taken if pick.row != NO_ROW)
        members_within = self.members & within
        size = members_within.sum(axis=1)
        is_supported = (finalists.holds * (ranking.support * unplaced)).sum(axis=1) >= ranking.fewest - 1e-6
        narrows = size <= largest * np.count_nonzero(within)
        is_mostly_new = 2 * (self.members & unplaced).sum(axis=1) >= size
        scores = self.topic_scores * (is_supported & narrows & is_mostly_new)
        scores[list(taken_rows)] = 0
        chosen = selector.choose(
            scores,
            finalists.wording,
            members_within,
            ranking.text_worth * unplaced,
            count,
            tuning.topics_base,
            tuning,
            beside=() if parent else taken_rows,
            parent=parent.row if parent and parent.row != NO_ROW else None,
        )

        spelled = ((row, self.speller.take(finalists.candidates.spans(row, within))) for row in chosen)
        labels = {row: label for row, label in spelled if label}
        rows = list(labels)
        inside = members_within[rows]
        members.adopt(inside, self.acceptable[rows], finalists.near[rows], unplaced & ~inside.any(axis=0))
        return [Pick(labels[row], row, texts, finalists.scores[row]) for row, texts in zip(rows, inside, strict=True)]


def _named(ranking: Ranking, copies: Ints) -> list[Pick]:
    """The vocabulary's names that are offered."""
    return [Pick(name, NO_ROW, texts, 1.0) for name, texts in ranking.names.offered(copies).items()]


def _with_subtopics(top: list[Pick], picker: _Picker, levels: int, budget: Budget) -> list[Draft]:
    """The topics with their subtopics, found level by level so that the higher ones have first choice of labels."""
    drafts, taken, texts = _drafts(top, picker.ranking), top, picker.ranking.evidence.corpus.size
    waiting = deque((pick, draft, 1) for pick, draft in zip(top, drafts, strict=True))
    while waiting:
        pick, draft, level = waiting.popleft()
        size = np.count_nonzero(pick.texts)
        if level < levels and size >= max(SMALLEST_TO_SPLIT, texts // SMALLEST_TO_SPLIT) and not budget.expired():
            count = TOPICS if 2 * size > texts else SUBTOPICS
            found = picker.pick(pick.texts, count, picker.ranking.tuning.largest_part, taken, parent=pick)
            taken = taken + found
            if len(found) > 1:
                draft.subtopics = _drafts(found, picker.ranking)
                waiting += [(one, its, level + 1) for one, its in zip(found, draft.subtopics, strict=True)]
    return drafts


def _drafts(picks: list[Pick], ranking: Ranking) -> list[Draft]:
    texts = np.array([pick.texts for pick in picks]).reshape(-1, ranking.evidence.corpus.size)
    inside, outside = ranking.evidence.similarity.cohesion(texts)
    tightness = ((inside - outside) / np.maximum(1e-6, 1 - outside)).tolist()
    chances = ranker.load().chance(np.array([pick.score for pick in picks])).tolist()
    return [Draft(pick.label, pick.texts, *rest) for pick, *rest in zip(picks, tightness, chances, strict=True)]
