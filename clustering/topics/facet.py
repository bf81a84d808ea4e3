"""From a divided list to its topics: the caller's names, then whole subjects, then phrases for the rest, and parts."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from clustering.algorithms.division import Division
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints, kernel, step
from clustering.profile.telling import Table
from clustering.text.lexicon import CHARACTER
from clustering.text.terms import Corpus
from clustering.topics import candidates, choosing, members, whole_subjects
from clustering.topics.choosing import NO_PARENT
from clustering.topics.drafts import Draft
from clustering.topics.phrases import FIRST, LAST, Phrases
from clustering.topics.spelling import Speller
from clustering.topics.vocabulary import Names
from clustering.tuning import Tuning
from clustering.vectors.embeddings import Model
from clustering.vectors.similarity import Similarity

TOPICS = 10
MOST_SUBJECTS = 40
SUBTOPICS = 6
LEVELS = 3
SMALLEST_TO_SPLIT = 16  # texts
LARGEST_PART = 0.7  # of its parent
SHORT_LIST = 15  # hits; in a shorter list, two that share a phrase are a topic


@dataclass(frozen=True)
class Material:
    """All that is known of a list before it is labelled."""

    corpus: Corpus
    copies: Ints  # how many hits have each text. Weak hits name no topic, so they are not counted
    all_copies: Ints  # with the weak hits
    model: Model
    similarity: Similarity
    division: Division
    phrases: Phrases
    names: Names
    profile: Table | None
    tuning: Tuning


class Facet:
    def __init__(self, material: Material) -> None:
        self._material, self._tuning, self._copies = material, material.tuning, material.copies
        phrases, tuning, self._hits = material.phrases, material.tuning, int(material.copies.sum())
        self._fewest = 2 if self._hits < SHORT_LIST else max(3, self._hits // 100)
        self._subjects, self._apart = _with_repeated_texts(material.division, self._copies)
        self._in_a_subject = np.logical_or.reduce(self._subjects)
        self._shortlists = whole_subjects.shortlist(phrases, self._subjects, tuning)

        common = candidates.commonest(phrases, self._copies, self._fewest, LARGEST_PART * self._hits)
        listed = self._shortlists.phrase[self._shortlists.phrase >= 0]
        chosen = np.array(sorted({*common.tolist(), *listed.tolist()}), np.int64)  # quicker than np.union1d
        gists, heaps = material.similarity.gists, material.division.heaps
        self._candidates = candidates.describe(
            chosen, phrases, material.corpus, material.model, gists, heaps, material.profile, tuning
        )
        self._members, self._acceptable = members.of_each(self._candidates, tuning)
        self._members &= material.similarity.readable
        self._acceptable &= material.similarity.readable
        self._speller = Speller(material.corpus, material.names.labels)

        merit = self._candidates.merit * (phrases.holders[chosen] > 1)
        self._merit = np.where(merit > tuning.least_merit * merit.max(initial=0), merit, 0.0)
        self._rows: dict[str, int] = {}  # the candidate of each label
        if material.names:
            spans = phrases.occurrences[[FIRST, LAST]][:, phrases.example[chosen]].T.tolist()
            self._merit[[material.names.covers(*span) for span in spans]] = 0

    def topics(self, wanted: int, budget: Budget) -> list[Draft]:
        readable = self._material.similarity.readable
        whole = self._whole_subjects()
        named = [
            self._draft(name, texts) for name, texts in self._material.names.offered(self._material.all_copies).items()
        ]
        drafts = named + [draft for draft in whole if self._copies[draft.members].sum() >= self._fewest]
        crumbs = [draft for draft in whole if self._copies[draft.members].sum() < self._fewest]
        free = readable & ~np.any([draft.members for draft in drafts + crumbs], axis=0)
        beside = list(self._rows.values())
        drafts += self._phrase_topics(
            np.ones_like(free), free, self._tuning.largest, beside, NO_PARENT, wanted - len(drafts)
        )
        # An ambiguous search has a long tail of subjects. Elsewhere a pair of hits is worth only a spare row.
        drafts += crumbs if 2 * free.sum() < len(free) else crumbs[: max(0, wanted - len(drafts))]

        waiting = deque((draft, 1) for draft in drafts)
        while waiting:
            draft, level = waiting.popleft()
            size = np.count_nonzero(draft.members)
            if level < LEVELS and size >= max(SMALLEST_TO_SPLIT, len(free) // 16) and not budget.expired():
                count = TOPICS if 2 * size > len(free) else SUBTOPICS
                parts = self._phrase_topics(
                    draft.members, draft.members, LARGEST_PART, [], self._rows.get(draft.label, NO_PARENT), count
                )
                draft.parts = parts if len(parts) > 1 else []
                waiting += [(part, level + 1) for part in draft.parts]
        return drafts

    def _whole_subjects(self) -> list[Draft]:
        material, tuning = self._material, self._tuning
        corpus, similarity = material.corpus, material.similarity
        if not len(self._candidates.phrase):
            return []
        words = np.count_nonzero(corpus.role <= CHARACTER) / corpus.size
        of_list = similarity.cohesion(similarity.readable)[0], words
        ranked = whole_subjects.rank(self._shortlists, self._candidates, self._subjects, similarity.vectors, tuning)
        drafts = []
        for subject, apart, labels in zip(self._subjects, self._apart.tolist(), ranked, strict=True):
            size, hits = int(np.count_nonzero(subject)), int(self._copies[subject].sum())
            are_copies = hits >= 2 * size  # many copies of a few texts are a topic, whatever their label
            share = 0.0 if are_copies or self._hits < SHORT_LIST else hits / self._hits
            needed, more = whole_subjects.holders_needed(*similarity.cohesion(subject), apart, share, *of_list, tuning)
            if needed > 1:
                continue
            least_fit = 0.0 if are_copies else whole_subjects.least_fit(size, corpus.size, tuning)
            for row, fit in labels:
                if fit < least_fit:
                    break
                said = np.count_nonzero(self._candidates.worded[row] & subject) / size
                if said < needed + more * self._candidates.bland[row]:
                    continue
                spans = material.phrases.spans(self._candidates.phrase[row], subject)
                if material.names.replace(spans):
                    break
                texts = members.of_subject(subject, self._in_a_subject, self._candidates, row, spans, corpus, tuning)
                if self._copies[texts].sum() > 1 and (label := self._speller.take(spans)):
                    drafts.append(self._draft(label, texts))
                    self._merit[row], self._rows[label] = 0, row
                    break
        return drafts

    def _phrase_topics(
        self, parent: Flags, free: Flags, largest: float, beside: list[int], above: int, count: int
    ) -> list[Draft]:
        """Topics inside a parent, chosen for those of its texts that are free."""
        worth = self._worth(self._members, parent, free, largest)
        rows = choosing.choose(
            self._candidates, self._members, worth, self._copies * free, beside, above, count, self._tuning
        )
        labels = {row: label for row in rows if (label := self._spell(row, parent))}
        rows = list(labels)
        self._merit[rows] = 0
        self._rows |= {label: row for row, label in labels.items()}
        inside = self._members[rows] & parent
        members.adopt(inside, self._acceptable[rows], self._candidates.near[rows], free & ~inside.any(axis=0))
        return [self._draft(label, texts) for label, texts in zip(labels.values(), inside, strict=True)]

    def _worth(self, inside: Flags, parent: Flags, free: Flags, largest: float) -> Floats:
        """What a click on each candidate is worth: its merit, and how far it narrows the parent."""
        texts = self._copies, parent, free
        return _worth(
            self._merit, inside, self._candidates.holds, *texts, self._fewest, largest, self._tuning.narrowing
        )

    def _spell(self, row: int, texts: Flags) -> str | None:
        return self._speller.take(self._material.phrases.spans(self._candidates.phrase[row], texts))

    def _draft(self, label: str, texts: Flags) -> Draft:
        inside, outside = self._material.similarity.cohesion(texts)
        return Draft(label, texts, (inside - outside) / max(1e-6, 1 - outside))


@kernel
def _worth(
    merit: Floats,
    inside: Flags,
    holds: Flags,
    copies: Ints,
    parent: Flags,
    free: Flags,
    fewest: int,
    largest: float,
    narrowing: float,
) -> Floats:
    """A candidate is worth nothing if too few free hits say it, if it is too large, or if most of it is taken."""
    in_parent, unplaced = (copies * parent).astype(np.int32), (copies * (parent & free)).astype(np.int32)
    worth, total = np.zeros(len(merit)), in_parent.sum()
    for c in np.flatnonzero(merit):
        size, new, held = _sum_of(in_parent, inside[c]), _sum_of(unplaced, inside[c]), _sum_of(unplaced, holds[c])
        if held >= fewest and size <= largest * total and 2 * new >= size:
            worth[c] = merit[c] * np.log2(total / max(1, size)) ** narrowing
    return worth


@step
def _sum_of(values: Ints, chosen: Flags) -> int:
    total = 0
    for i in range(len(values)):
        total += values[i] * chosen[i]
    return total


def _with_repeated_texts(division: Division, copies: Ints) -> tuple[Flags, Floats]:
    """The subjects, largest first. The algorithms see each text once, but one that several hits have is a subject."""
    alone = np.flatnonzero((copies > 1) & ~division.subjects.any(axis=0))
    subjects = np.concatenate((division.subjects, alone[:, None] == np.arange(len(copies))))
    order = np.argsort(-(subjects @ copies), kind="stable")
    order = order[2 * (subjects[order] @ copies) > subjects[order].sum(axis=1)][:MOST_SUBJECTS]  # not mostly weak
    return subjects[order], np.concatenate((division.apart, np.ones(len(alone))))[order]
