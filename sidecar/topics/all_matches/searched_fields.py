"""The fields in which a key of `_topics.all` is looked for. A saved link's meaning rests on this, so keep it stable."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from sidecar.facet.queries import FieldGroup
from sidecar.topics import fields
from sidecar.topics.fields import Types

# A `search_as_you_type` field's shingles hold nothing that it lacks, and `multi_match` reads `^` and `*` as syntax.
_NEVER = re.compile(r"\._\dgram$|[*^]")


def choose(types: Types, configured: Sequence[str], queried: Sequence[str]) -> list[str]:
    """The configured fields; else the text fields that the query names; else all text fields."""
    text = [name for name, kinds in types.items() if kinds & fields.TEXT_TYPES and not _NEVER.search(name)]

    def expand(patterns: Sequence[str]) -> set[str]:
        return {name for name in text if any(fnmatchcase(name, pattern) for pattern in patterns)}

    if configured:
        names = expand(configured) | {name for name in configured if not _NEVER.search(name)}
    else:
        names = expand(queried) or set(text)
    # Where there are too many, a multi-field such as `title.english` yields to fields that hold other text.
    ranked = sorted(names, key=lambda name: (fields.source_of(name, types) in names - {name}, fields.rank(name), name))
    return ranked[: fields.MAX_FIELDS]


def need_no_mapping(names: Sequence[str]) -> bool:
    """Whether the names alone say how to search them. One with a dot may be nested, and a pattern may hold any."""
    return bool(names) and not any(re.search(r"[.*?\[^]", name) for name in names)


def grouped(names: Sequence[str], nested: Mapping[str, tuple[str, ...]]) -> list[FieldGroup]:
    """`nested` has each nested path, with the indices in which it is nested if others map it differently."""
    groups: dict[str | None, list[str]] = defaultdict(list)
    for name in names:
        for path in _paths_of(name, nested):
            groups[path].append(name)
    return [FieldGroup(tuple(members), path, nested[path] if path else ()) for path, members in groups.items()]


def _paths_of(name: str, nested: Mapping[str, tuple[str, ...]]) -> Iterator[str | None]:
    """The nested paths under which a field is searched, innermost first. None is the document itself."""
    while name := name.rpartition(".")[0]:
        if name in nested:
            yield name
            if not nested[name]:
                return
    yield None
