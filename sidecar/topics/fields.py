"""Which fields of the hits are read."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

MAX_FIELDS = 32

TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "annotated_text"}
_READABLE = TEXT_TYPES | {"semantic_text", "semantic"}  # these hold text, but cannot be searched for a phrase
_HOLDERS = {"object", "nested", "flat_object", "flattened"}
_TITLE = re.compile(r"(?:^|[._-])(?:title|headline|heading|subject|name)(?:$|[._-])", re.IGNORECASE)
_OF_SOMETHING_ELSE = re.compile(  # `status.name` and `author_name` do not name the document
    r"(?:^|[._-])(?:status|state|type|priority|author|user|owner|creator|assignee|reporter|sender|host)[._-]",
    re.IGNORECASE,
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BODY = re.compile(r"body|text|content|description|summary|abstract|snippet", re.IGNORECASE)

Types = Mapping[str, frozenset[str]]  # each field's types in the indices searched


def choose(types: Types, configured: Sequence[str], queried: Sequence[str]) -> list[str]:
    """The configured fields; else the text fields that the query names; else all text fields.

    Titles come first, then bodies, as the end of a long list is not read.
    A name that `types` lacks is taken on trust: its mapping may be new, or the caller may not read mappings.
    """
    text = [name for name, kinds in types.items() if kinds & _READABLE]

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


@lru_cache(1024)
def is_title(name: str) -> bool:
    words = _HUMP.sub("_", name)  # `pageTitle`
    return bool(_TITLE.search(words)) and not _OF_SOMETHING_ELSE.search(words)


def is_text(name: str, types: Types) -> bool:
    return bool(types.get(name, frozenset()) & _READABLE)


def holds_text(types: Types, pattern: str) -> bool | None:
    """Whether a name or a pattern stands for any text field. None if the mapping has no such field."""
    names = [name for name in types if fnmatchcase(name, pattern)] if "*" in pattern else types.keys() & {pattern}
    return any(is_text(name, types) for name in names) if names else None


def is_object(name: str, types: Types) -> bool:
    return bool(types.get(name, frozenset()) & _HOLDERS)


def is_nested(name: str, types: Types) -> bool:
    parent = name.rpartition(".")[0]
    return bool(parent) and ("nested" in types.get(parent, ()) or is_nested(parent, types))


def searched(types: Types, queried: Sequence[str]) -> list[str]:
    """Every field in which the query can match, of whatever type, multi-fields included."""
    if not types:
        return list(queried)
    patterns = [name for name in queried if "*" in name]
    matched = {name for name in types if name[0] != "_" and any(fnmatchcase(name, one) for one in patterns)}
    return sorted(name for name in {*matched, *queried} if types.get(name, frozenset()) - {"object", "nested"})


def source_of(name: str, types: Types) -> str:
    """The field whose text a multi-field such as `title.english` indexes. Any other field is its own source."""
    parent = name.rpartition(".")[0]
    return source_of(parent, types) if parent in types and not is_object(parent, types) else name
