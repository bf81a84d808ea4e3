"""Hits read by the plugin's field specs, and topics written as its `clusters`."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from clustering import MAX_CHARS, Hit, Topic
from sidecar.outcome import Outcome
from sidecar.routes.carrot2.request import language_name
from sidecar.wire.jsontext import Json, Object, listed

_UNGROUPED = "Ungrouped documents"


def read_hit(hit: Object, mapping: Mapping[str, Sequence[str]]) -> Hit:
    title, content, languages = (
        tuple(value for spec in mapping.get(role, ()) for value in _values(hit, spec))
        for role in ("title", "content", "language")
    )
    return Hit(title, content, language_name(languages[-1]) if languages else None)


def clusters(outcome: Outcome, *, ungrouped: bool) -> list[Object]:
    numbers = itertools.count(1)

    def group(topic: Topic) -> Object:
        documents = [hit.id for hit in outcome.top.ids(topic.members)]
        shape = {"id": next(numbers), "score": round(topic.score, 3), "label": topic.label, "phrases": [topic.label]}
        lists = {"documents": documents, "clusters": [group(part) for part in topic.topics]}
        return shape | {key: members for key, members in lists.items() if members}

    groups = [group(topic) for topic in outcome.top.topics]
    if ungrouped:
        groups.append({**group(Topic(_UNGROUPED, tuple(outcome.top.other), 0.0)), "other_topics": True})
    return groups


def _values(hit: Object, spec: str) -> Iterator[str]:
    part, _, name = spec.partition(".")
    holder = hit.get(part) or {}
    values = listed(_walk(holder, name) if part == "_source" else holder.get(name))
    for value in values[:1] if part == "fields" else values:
        if value is not None and not isinstance(value, dict | list):
            yield str(value)[:MAX_CHARS]


def _walk(source: Json, path: str) -> Json:
    if not isinstance(source, dict):
        return None
    step, dot, rest = path.partition(".")
    return source[path] if path in source else _walk(source.get(step), rest) if dot else None
