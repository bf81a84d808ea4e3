"""Which fields of the hits are read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from sidecar.search.source_filter import SHOWS_ALL, SourceFilter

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
_ABOUT_THE_FILE = re.compile(
    r"(?:^|[._-])(?:id|uuid|url|uri|checksum|(?:file|mime|content|media)[._-]?(?:type|path|format|extension))$",
    re.IGNORECASE,
)
_IN_METADATA = re.compile(r"(?:^|\.)_?meta(?:_?data)?\.", re.IGNORECASE)
_DESCRIBES_THE_CONTENT = re.compile(  # but not with `_` before it, which marks a library's own record
    r"\.(?!_)[^.]*(?:title|head(?:line|ing|er)|subject|body|text|content|description|summary|abstract|keywords|tags)[^.]*$",
    re.IGNORECASE,
)
_ONLY_IN_ELASTICSEARCH = "_tier"  # a metadata field of every index
_OWN_SOURCE = "own source"  # stands among a field's types

Types = Mapping[str, frozenset[str]]  # each field's types in the indices searched


def choose(
    types: Types, configured: Sequence[str], queried: Sequence[str], source_filter: SourceFilter = SHOWS_ALL
) -> list[str]:
    """The fields to read: the configured ones; else the text fields that the query names; else a guess.

    Titles come first, then bodies, as the end of a long list is not read.
    """
    # `title` and `title.english` hold the same text.
    by_source: dict[str, str] = {}
    for name in _candidates(types, configured, queried, source_filter):
        by_source.setdefault(source_of(name, types), name)
    return sorted(by_source.values(), key=rank)[:MAX_FIELDS]


def maybe_not_multi_fields(
    types: Types, configured: Sequence[str], queried: Sequence[str], source_filter: SourceFilter
) -> list[str]:
    """The fields that `choose` takes for multi-fields, though they may have text of their own.

    Under Elasticsearch's `subobjects: false`, `msg.detail` can stand beside `msg`. Its `_field_caps` describes that
    just as it does a multi-field, so only `_source` tells the two apart.
    """
    if _ONLY_IN_ELASTICSEARCH not in types:
        return []
    return [name for name in _candidates(types, configured, queried, source_filter) if source_of(name, types) != name]


def with_own_source(types: Types, names: Iterable[str]) -> Types:
    """The types, with these fields marked as not being multi-fields."""
    return {**types, **{name: types[name] | {_OWN_SOURCE} for name in names}}


def is_named(name: str, patterns: Sequence[str]) -> bool:
    """Whether the patterns single the field out, as `*` does not."""
    return any(fnmatchcase(name, pattern) for pattern in patterns if pattern != "*")


def _candidates(
    types: Types, configured: Sequence[str], queried: Sequence[str], source_filter: SourceFilter
) -> list[str]:
    text = sorted(name for name, kinds in types.items() if kinds & _READABLE)

    def expand(patterns: Sequence[str]) -> list[str]:
        matched = {name for name in text for pattern in patterns if fnmatchcase(name, pattern)}
        # A name that `types` lacks is taken on trust: its mapping may be new, or the caller may not read mappings.
        unknown = {name for name in patterns if name not in types and not (types and "*" in name)}
        return sorted(matched | unknown)

    if configured:
        return expand(configured) + [name for name in configured if name in types]
    if not types:
        return expand(queried) or ["*"]
    named = expand([pattern for pattern in queried if pattern != "*"])
    if "*" not in queried and any(name in types for name in named):
        return named
    shown = [name for name in text if source_filter.shows(name)]
    guessed = [name for name in shown if not is_bookkeeping(source_of(name, types))] or shown
    return sorted({*named, *guessed})


@lru_cache(1024)
def is_bookkeeping(name: str) -> bool:
    """Whether the field, by its name, says how a document is stored and not what it is about.

    Dynamic mapping makes text of every string, so a chunk's `metadata.file_type` would give the topic "pdf".
    """
    words = _HUMP.sub("_", name)
    if _ABOUT_THE_FILE.search(words):
        return True
    return bool(_IN_METADATA.search(words)) and not _DESCRIBES_THE_CONTENT.search(words)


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


def nested_path(types: Types, name: str) -> str | None:
    """The innermost nested object that the field is in, if there is one."""
    while name := name.rpartition(".")[0]:
        if "nested" in types.get(name, ()):
            return name
    return None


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
    is_multi_field = parent in types and not is_object(parent, types) and _OWN_SOURCE not in types.get(name, ())
    return source_of(parent, types) if is_multi_field else name
