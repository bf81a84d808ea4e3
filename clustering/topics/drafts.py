"""Topics while they are being made, over distinct texts, and their final form, over the caller's hits."""

from dataclasses import dataclass, field
from typing import NamedTuple

from clustering.compiled import Flags, Ints
from clustering.values import Topic

NO_ROW = -1


class Pick(NamedTuple):
    """A topic without its subtopics."""

    label: str
    row: int  # its place in `Finalists`, or NO_ROW for a name from the vocabulary
    texts: Flags
    score: float  # of its label, by the ranker


@dataclass
class Draft:
    label: str
    members: Flags  # for each distinct text
    score: float  # as in `Topic`
    chance: float = 1.0  # that a reader finds its label good
    subtopics: list["Draft"] = field(default_factory=list)


def finish(drafts: list[Draft], text_of: Ints) -> tuple[Topic, ...]:
    """Largest first. `text_of` gives each hit's text."""
    topics = [
        Topic(
            draft.label,
            tuple(draft.members[text_of].nonzero()[0].tolist()),
            round(min(1.0, max(0.0, draft.score)), 3),
            finish(draft.subtopics, text_of) if draft.subtopics else (),
        )
        for draft in drafts
    ]
    return tuple(sorted(topics, key=lambda topic: -len(topic.members)))
