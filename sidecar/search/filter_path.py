"""The `filter_path` parameter, for replies that we must see whole before they are cut down."""

from fnmatch import fnmatchcase
from functools import lru_cache

from sidecar.wire.jsontext import Json, Object

Paths = frozenset[tuple[str, ...]]


def names_topics(parameter: str) -> bool:
    return any(path[:1] == ("topics",) or path[:2] == ("responses", "topics") for path in _paths(parameter)[0])


def apply(document: Object, parameter: str, *, keeps_empty: bool = False) -> Object:
    """As in the cluster: exclusions first, then inclusions, and what is left empty goes too.

    OpenSearch's exclusions also drop what was empty from the start. Elasticsearch 8 `keeps_empty` objects and arrays.
    """
    includes, excludes = _paths(parameter)
    if excludes:
        document = _prune(document, excludes, keep=False, keeps_empty=keeps_empty) or {}
    return (_prune(document, includes, keep=True) or {}) if includes else document


def keeping_topics(parameter: str, path: str) -> str:
    """Topics that were asked for stay, unless the parameter says which parts of them to keep."""
    return f"{parameter},{path}" if _paths(parameter)[0] and not names_topics(parameter) else parameter


def _paths(parameter: str) -> tuple[Paths, Paths]:
    parts = [part.strip() for part in parameter.split(",") if part.strip()]
    includes = frozenset(_segments(part) for part in parts if not part.startswith("-"))
    return includes, frozenset(_segments(part[1:]) for part in parts if part.startswith("-"))


def _segments(path: str) -> tuple[str, ...]:
    # Only `*` is a wildcard, and `\.` is a dot inside a name.
    pattern = path.replace("[", "[[]").replace("?", "[?]").replace("\\.", "\0")
    return tuple(segment.replace("\0", ".") for segment in pattern.split("."))


def _prune(node: Json, paths: Paths, *, keep: bool, keeps_empty: bool = False) -> Json:
    """An object or array without the members that `paths` rule out. None if nothing is left."""
    members = node.items() if isinstance(node, dict) else enumerate(node)
    kept = {}
    for key, value in members:
        left = _after(paths, key) if isinstance(key, str) else paths
        is_leaf = not isinstance(value, dict | list) or (keeps_empty and not value)
        if () in left or not left or is_leaf:
            if (() in left) == keep:
                kept[key] = value
        elif (inner := _prune(value, left, keep=keep, keeps_empty=keeps_empty)) is not None:
            kept[key] = inner
    return (kept if isinstance(node, dict) else list(kept.values())) or None


@lru_cache(1024)
def _after(paths: Paths, key: str) -> Paths:
    """What remains of each path that leads through `key`."""
    left = set()
    for path in paths:
        if path[0] != "**":
            left |= {path[1:]} if fnmatchcase(key, path[0]) else set()
        else:
            left |= {path, *_after(frozenset([path[1:]]), key)} if path[1:] else {()}
    return frozenset(left)
