"""Which fields of the hits are read, and how their text is asked for."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from clustering import Hit
from sidecar.jsontext import Object

MAX_FIELDS = 32

_FRAGMENTS = 5
_FRAGMENT_CHARS = 333

TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "annotated_text"}
_HOLDERS = {"object", "nested", "flat_object", "flattened"}
_TITLE = re.compile(r"(?:^|[._-])(?:title|headline|heading|subject|name)(?:$|[._-])", re.IGNORECASE)
_BODY = re.compile(r"body|text|content|description|summary|abstract|snippet", re.IGNORECASE)

Types = Mapping[str, frozenset[str]]  # each field's types in the indices searched


def choose(types: Types, configured: Sequence[str], queried: Sequence[str]) -> list[str]:
    """The configured fields; else the text fields that the query names; else all text fields.

    Titles come first, then bodies, as the end of a long list is not read.
    A name that `types` lacks is taken on trust: its mapping may be new, or the caller may not read mappings.
    """
    text = [name for name, kinds in types.items() if kinds & TEXT_TYPES]

    def expand(patterns: Sequence[str]) -> list[str]:
        matched = {name for name in text for pattern in patterns if fnmatchcase(name, pattern)}
        return sorted(matched | {name for name in patterns if name not in types and not (types and "*" in name)})

    names = expand(configured) + [name for name in configured if name in types] if configured else expand(queried)
    if not configured and not any(name in types for name in names):
        names += expand(["*"]) if types or not names else []
    # `title` and `title.english` hold the same text.
    by_source: dict[str, str] = {}
    for name in names:
        by_source.setdefault(source_of(name, types), name)
    return sorted(by_source.values(), key=rank)[:MAX_FIELDS]


def rank(name: str) -> tuple[bool, bool]:
    """Sorts titles first, then bodies."""
    return not is_title(name), not _BODY.search(name)


def is_title(name: str) -> bool:
    return bool(_TITLE.search(name))


def highlight(names: Sequence[str], clauses: Sequence[Object]) -> Object:
    """Ask for plain text around the matches of the text clauses, or for the start of a field that has none."""
    return {
        "pre_tags": [""],
        "post_tags": [""],
        "require_field_match": False,
        "highlight_query": {"bool": {"should": list(clauses)}} if clauses else {"match_none": {}},
        "number_of_fragments": _FRAGMENTS,
        "fragment_size": _FRAGMENT_CHARS,
        "no_match_size": _FRAGMENT_CHARS,
        "fields": {name: {"number_of_fragments": 0} if is_title(name) else {} for name in names},
    }


def read(hits: Sequence[Object], names: Sequence[str]) -> list[Hit]:
    """The hits' texts. The order of the fields is ours, as the cluster's can change from one reply to the next."""
    highlights = [hit.get("highlight", {}) for hit in hits]
    ordered = [*names, *sorted(set().union(*highlights) - set(names))]
    titles, others = [name for name in ordered if is_title(name)], [name for name in ordered if not is_title(name)]
    return [Hit(_fragments(found, titles), _fragments(found, others)) for found in highlights]


def _fragments(highlights: Object, names: Sequence[str]) -> tuple[str, ...]:
    """Each only once, as `copy_to` puts the same text in several fields."""
    return tuple({fragment: None for name in names for fragment in highlights.get(name, ())})


def source_of(name: str, types: Types) -> str:
    parent = name.rpartition(".")[0]
    return source_of(parent, types) if parent in types and not types[parent] & _HOLDERS else name
