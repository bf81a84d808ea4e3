"""Topics while they are being made, over distinct texts, and their final form, over the caller's hits."""

from dataclasses import dataclass, field

import numpy as np

from clustering.compiled import Flags
from clustering.values import Topic


@dataclass
class Draft:
    label: str
    members: Flags  # for each distinct text
    score: float
    parts: list["Draft"] = field(default_factory=list)


def finish(drafts: list[Draft], positions: list[list[int]]) -> tuple[Topic, ...]:
    """Largest first. `positions` gives the hits that have each text."""
    topics = (
        Topic(
            draft.label,
            tuple(
                sorted([position for text in np.flatnonzero(draft.members).tolist() for position in positions[text]])
            ),
            round(min(1.0, max(0.0, draft.score)), 3),
            finish(draft.parts, positions),
        )
        for draft in drafts
    )
    return tuple(sorted(topics, key=lambda topic: -len(topic.members)))
