"""From a divided list to its topics: the caller's names, then whole subjects, then phrases for the rest, and parts."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustering.algorithms.division import Division
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints
from clustering.labels import ranker, selector
from clustering.labels.ranking import Ranking
from clustering.labels.selector import NO_PARENT
from clustering.labels.spelling import Speller
from clustering.topics import members, nearness, whole_subjects
from clustering.topics.drafts import Draft, Pick
from clustering.topics.nearness import Finalists

# The shape of a facet.
TOPICS = 10
SUBTOPICS = 6
LEVELS = 3
SMALLEST_TO_SPLIT = 16  # texts, and a topic must also hold one in so many of a long list's

_FINALISTS = 120  # besides those that may name a subject. It bounds the time for a long list


def topics(ranking: Ranking, division: Division, copies: Ints, wanted: int, levels: int, budget: Budget) -> list[Draft]:
    """About `wanted` topics, with subtopics down to so many `levels`. `copies` is how many hits have each text."""

    def named() -> list[Pick]:
        return [Pick(name, NO_PARENT, texts, 1.0) for name, texts in ranking.names.offered(copies).items()]

    if not ranking.known.candidates.size:
        return _drafts(named(), ranking)
    subjects, readable = whole_subjects.find(ranking, division, copies), ranking.known.similarity.readable
    best = np.argsort(-ranking.scores, kind="stable")[:_FINALISTS]
    rows = np.union1d(best, subjects.shortlists[subjects.shortlists >= 0])
    finalists = nearness.measure(ranking, rows, division.heaps)
    inside, acceptable = members.of_each(finalists, ranking.tuning)
    speller = Speller(ranking.known.corpus, ranking.names.labels)  # it gives each label out once
    picker = _Picker(ranking, finalists, inside & readable, acceptable & readable, speller)

    whole = whole_subjects.label(subjects, np.searchsorted(rows, subjects.shortlists), finalists, ranking, speller)
    large = named() + [pick for pick in whole if copies[pick.texts].sum() >= ranking.fewest]
    small = [pick for pick in whole if copies[pick.texts].sum() < ranking.fewest]
    free = readable & ~np.any([pick.texts for pick in large + small], axis=0)
    top = large + picker.pick(None, free, whole, wanted - len(large))
    if len(top) < 2:  # the list may have only broad parts
        top += picker.pick(Pick("", NO_PARENT, free, 0.0), free, whole + top, wanted - len(top))
    # An ambiguous search has a long tail of subjects. Elsewhere a pair of hits is worth only a spare row.
    top += small if 2 * free.sum() < len(free) else small[: max(0, wanted - len(top))]
    return _with_parts(top, picker, levels, budget)


@dataclass(frozen=True)
class _Picker:
    """Picks topics from the finalists."""

    ranking: Ranking
    finalists: Finalists
    members: Flags  # [finalist, text]
    acceptable: Flags  # [finalist, text]: it would take the text in, if no other topic has it
    speller: Speller

    @cached_property
    def worth(self) -> Floats:
        """A topic must divide the hits as well as read well, so how near a label is to its hits counts too."""
        return np.sqrt(self.finalists.scores) * (self.ranking.tuning.least_closeness + self.finalists.closeness.clip(0))

    def pick(self, parent: Pick | None, free: Flags, taken: list[Pick], count: int) -> list[Pick]:
        """Up to `count` phrases as topics inside a parent or at the top, chosen for the texts that are still free."""
        ranking, finalists, tuning = self.ranking, self.finalists, self.ranking.tuning
        within = parent.texts if parent else np.ones_like(free)
        taken_rows = tuple(pick.row for pick in taken if pick.row != NO_PARENT)
        members_within = self.members & within
        size, unplaced = members_within.sum(axis=1), (self.members & free).sum(axis=1)
        is_supported = (finalists.holds * (ranking.support * free)).sum(axis=1) >= ranking.fewest - 1e-6
        narrows = size <= (tuning.largest_part if parent else tuning.largest) * np.count_nonzero(within)
        is_good = (finalists.scores >= tuning.least_topic_score) & finalists.is_free
        scores = self.worth.copy()
        scores *= is_good & is_supported & narrows & (2 * unplaced >= size)
        scores[list(taken_rows)] = 0
        relatives = ((), parent.row) if parent else (taken_rows, NO_PARENT)
        weight = ranking.known.weight * free
        chosen = selector.choose(
            scores, finalists.wording, members_within, weight, count, tuning.topics_base, tuning, *relatives
        )

        labels = {row: self.speller.take(finalists.candidates.spans(row, within)) for row in chosen}
        rows = [row for row in chosen if labels[row]]
        inside = members_within[rows]
        members.adopt(inside, self.acceptable[rows], finalists.near[rows], free & ~inside.any(axis=0))
        return [
            Pick(labels[row] or "", row, texts, finalists.scores[row]) for row, texts in zip(rows, inside, strict=True)
        ]


def _with_parts(top: list[Pick], picker: _Picker, levels: int, budget: Budget) -> list[Draft]:
    """Level by level, so that the higher topics have first choice of labels."""
    drafts, taken, texts = _drafts(top, picker.ranking), top, picker.ranking.known.corpus.size
    waiting = deque((pick, draft, 1) for pick, draft in zip(top, drafts, strict=True))
    while waiting:
        pick, draft, level = waiting.popleft()
        size = np.count_nonzero(pick.texts)
        if level < levels and size >= max(SMALLEST_TO_SPLIT, texts // SMALLEST_TO_SPLIT) and not budget.expired():
            parts = picker.pick(pick, pick.texts, taken, TOPICS if 2 * size > texts else SUBTOPICS)
            taken = taken + parts
            if len(parts) > 1:
                draft.parts = _drafts(parts, picker.ranking)
                waiting += [(part, its, level + 1) for part, its in zip(parts, draft.parts, strict=True)]
    return drafts


def _drafts(picks: list[Pick], ranking: Ranking) -> list[Draft]:
    texts = np.array([pick.texts for pick in picks]).reshape(-1, ranking.known.corpus.size)
    inside, outside = ranking.known.similarity.cohesion(texts)
    tightness = ((inside - outside) / np.maximum(1e-6, 1 - outside)).tolist()
    chances = ranker.load().chance(np.array([pick.score for pick in picks])).tolist()
    return [Draft(pick.label, pick.texts, *rest) for pick, *rest in zip(picks, tightness, chances, strict=True)]
