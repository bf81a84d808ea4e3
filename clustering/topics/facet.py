"""From a divided list to its topics: the caller's names, then whole subjects, then phrases for the rest, and parts."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Flags, Ints, kernel
from clustering.topics import candidates, choosing, members, whole_subjects
from clustering.topics.candidates import Candidates
from clustering.topics.choosing import NO_PARENT
from clustering.topics.drafts import Draft, Pick
from clustering.topics.material import Material
from clustering.topics.spelling import Speller

# The shape of a facet.
TOPICS = 10
SUBTOPICS = 6
LEVELS = 3
SMALLEST_TO_SPLIT = 16  # texts, and a topic must also hold one in so many of a long list's


@dataclass(frozen=True)
class _Offer:
    """The phrases from which topics are picked."""

    material: Material
    candidates: Candidates
    members: Flags  # [candidate, text]
    acceptable: Flags  # [candidate, text]: it would take the text in, if no other topic has it


def topics(material: Material, wanted: int, budget: Budget) -> list[Draft]:
    subjects, readable = whole_subjects.find(material), material.similarity.readable
    listed = subjects.shortlists[subjects.shortlists >= 0]
    chosen = np.array(sorted({*candidates.commonest(material).tolist(), *listed.tolist()}), np.int64)
    if not len(chosen):
        return _drafts(_named(material), material)
    found = candidates.describe(chosen, material)
    inside, acceptable = members.of_each(found, material.tuning)
    offer = _Offer(material, found, inside & readable, acceptable & readable)
    speller = Speller(material.corpus, material.names.labels)  # it gives each label out once

    whole = whole_subjects.label(subjects, found, material, speller)
    large = _named(material) + [pick for pick in whole if material.copies[pick.texts].sum() >= material.fewest]
    small = [pick for pick in whole if material.copies[pick.texts].sum() < material.fewest]
    free = readable & ~np.any([pick.texts for pick in large + small], axis=0)
    top = large + _pick(offer, speller, None, free, whole, wanted - len(large))
    if not top:  # the list may have only broad parts
        top = _pick(offer, speller, Pick("", NO_PARENT, free), free, whole, wanted)
    # An ambiguous search has a long tail of subjects. Elsewhere a pair of hits is worth only a spare row.
    top += small if 2 * free.sum() < len(free) else small[: max(0, wanted - len(top))]
    return _with_parts(top, offer, speller, budget)


def _named(material: Material) -> list[Pick]:
    return [Pick(name, NO_PARENT, texts) for name, texts in material.names.offered(material.all_copies).items()]


def _with_parts(top: list[Pick], offer: _Offer, speller: Speller, budget: Budget) -> list[Draft]:
    """Level by level, so that the higher topics have first choice of labels."""
    drafts, taken, texts = _drafts(top, offer.material), top, offer.material.corpus.size
    waiting = deque((pick, draft, 1) for pick, draft in zip(top, drafts, strict=True))
    while waiting:
        pick, draft, level = waiting.popleft()
        size = np.count_nonzero(pick.texts)
        if level < LEVELS and size >= max(SMALLEST_TO_SPLIT, texts // SMALLEST_TO_SPLIT) and not budget.expired():
            parts = _pick(offer, speller, pick, pick.texts, taken, TOPICS if 2 * size > texts else SUBTOPICS)
            taken = taken + parts
            if len(parts) > 1:
                draft.parts = _drafts(parts, offer.material)
                waiting += [(part, its, level + 1) for part, its in zip(parts, draft.parts, strict=True)]
    return drafts


def _pick(
    offer: _Offer, speller: Speller, parent: Pick | None, free: Flags, taken: list[Pick], count: int
) -> list[Pick]:
    """Up to `count` phrases as topics inside a parent or at the top, chosen for the texts that are still free."""
    material, found, tuning = offer.material, offer.candidates, offer.material.tuning
    within, taken_rows = parent.texts if parent else np.ones_like(free), [p.row for p in taken if p.row != NO_PARENT]
    hits, unplaced = material.copies * within, material.copies * free
    size, new, held = _tally(offer.members, found.holds, hits.astype(np.int32), unplaced.astype(np.int32))
    most = (tuning.largest_part if parent else tuning.largest) * hits.sum()
    worth = found.merit * ((held >= material.fewest) & (size <= most) & (2 * new >= size))
    worth[taken_rows] = 0
    beside, above = ([], parent.row) if parent else (taken_rows, NO_PARENT)
    rows = choosing.choose(found, offer.members, worth, unplaced, beside, above, count, tuning)
    labels = {row: label for row in rows if (label := speller.take(material.phrases.spans(found.phrase[row], within)))}
    rows = list(labels)
    inside = offer.members[rows] & within
    members.adopt(inside, offer.acceptable[rows], found.near[rows], free & ~inside.any(axis=0))
    return list(map(Pick, labels.values(), rows, inside))


@kernel
def _tally(inside: Flags, holds: Flags, hits: Ints, unplaced: Ints) -> Ints:
    """Each candidate's hits, unplaced hits, and unplaced holders. `inside` and `holds` are [candidate, text]."""
    sums = np.empty((3, len(inside)), np.int32)
    for c in range(len(inside)):
        size = new = held = 0
        for t in range(len(hits)):
            size, new, held = (
                size + hits[t] * inside[c, t],
                new + unplaced[t] * inside[c, t],
                held + unplaced[t] * holds[c, t],
            )
        sums[0, c], sums[1, c], sums[2, c] = size, new, held
    return sums


def _drafts(picks: list[Pick], material: Material) -> list[Draft]:
    inside, outside = material.similarity.cohesion(
        np.array([pick.texts for pick in picks]).reshape(-1, material.corpus.size)
    )
    scores = ((inside - outside) / np.maximum(1e-6, 1 - outside)).tolist()
    return [Draft(pick.label, pick.texts, score) for pick, score in zip(picks, scores, strict=True)]
