"""Topics and their subtopics: divide the texts, name the groups, and divide the large ones again."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Ints
from clustering.topics.labels import Candidate, Label, Namer
from clustering.values import Topic

LEVELS = 3
LEVEL_SHARES = (0.5, 0.25, 0.25)  # of the searching that the budget allows
NAMED_WHEN_LATE = 20  # topics, the largest, that are still labelled after the deadline
SMALLEST_SUBTOPIC = 4
SUBTOPIC_SHARES = (0.03, 0.8)  # of its parent: between these, choosing a subtopic is worth a click


class Group(NamedTuple):
    texts: Ints  # ascending
    score: float


class Method(Protocol):
    """An algorithm, set up for one list."""

    smallest_to_split: int

    def divide(self, texts: Ints, share: float, depth: int) -> list[Group]: ...

    def least_fit(self, size: int, depth: int) -> float:
        """How well its label must tell a group from the texts around it, for the group to be shown."""

    def candidates(self, group: Ints, among: Ints) -> Iterable[Candidate]: ...


@dataclass
class _Node:
    label: Label
    group: Group
    depth: int
    children: list["_Node"] = field(default_factory=list)


def grow(method: Method, namer: Namer, positions: list[list[int]], budget: Budget) -> tuple[Topic, ...]:
    """Level by level, so that the larger and higher topics have first choice of labels, and of the time."""
    copies = np.array([len(each) for each in positions])
    root = _Node(Label("", frozenset()), Group(np.arange(len(positions)), 1.0), 0)
    waiting = deque([root])
    while waiting:
        parent = waiting.popleft()
        texts, depth = parent.group.texts, parent.depth
        if depth and budget.expired():
            break
        groups = method.divide(texts, LEVEL_SHARES[depth] * len(texts) / len(positions), depth)
        groups = _real_parts(groups, len(texts)) if depth else groups + _repeated_texts(groups, copies)
        sizes = [int(copies[group.texts].sum()) for group in groups]
        for size, group in sorted(zip(sizes, groups, strict=True), key=lambda pair: -pair[0]):
            if len(parent.children) >= NAMED_WHEN_LATE and budget.expired():
                break
            # Many copies of a few texts are a topic, whatever their label.
            least_fit = method.least_fit(len(group.texts), depth) if size < 2 * len(group.texts) else 0.0
            if label := namer.name(method.candidates(group.texts, texts), parent.label, least_fit):
                parent.children.append(_Node(label, group, depth + 1))
        if depth and len(parent.children) < 2:
            parent.children.clear()
        if depth + 1 < LEVELS:
            waiting += [child for child in parent.children if len(child.group.texts) >= method.smallest_to_split]
    return _topics(root, positions)


def _real_parts(groups: list[Group], size: int) -> list[Group]:
    least, most = max(SMALLEST_SUBTOPIC, SUBTOPIC_SHARES[0] * size), SUBTOPIC_SHARES[1] * size
    parts = [group for group in groups if least <= len(group.texts) <= most]
    return parts if len(parts) > 1 else []


def _repeated_texts(groups: list[Group], copies: Ints) -> list[Group]:
    """The algorithms see each text once. One that several hits have is a topic even if it is like no other."""
    alone = copies > 1
    for group in groups:
        alone[group.texts] = False
    return [Group(np.array([text]), 1.0) for text in np.flatnonzero(alone)]


def _topics(parent: _Node, positions: list[list[int]]) -> tuple[Topic, ...]:
    return tuple(
        Topic(
            node.label.text,
            tuple(sorted([position for text in node.group.texts.tolist() for position in positions[text]])),
            round(min(1.0, max(0.0, node.group.score)), 3),
            _topics(node, positions),
        )
        for node in parent.children
    )
