"""Which fields of the hits are read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from clustering.text import log_lines
from sidecar.search.source_filter import SHOWS_ALL, SourceFilter
from sidecar.search.text import Text

MAX_FIELDS = 32

TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "annotated_text"}
_READABLE = TEXT_TYPES | {"semantic_text", "semantic"}  # these hold text, but cannot be searched for a phrase
_HOLDERS = {"object", "nested", "flat_object", "flattened"}
_VECTORS = {"knn_vector", "dense_vector", "sparse_vector", "rank_features", "float"}
_TITLE = re.compile(r"(?:^|[._-])(?:title|headline|heading|subject|name)(?:$|[._-])", re.IGNORECASE)
_OF_SOMETHING_ELSE = re.compile(  # `status.name` and `author_name` do not name the document
    r"(?:^|[._-])(?:status|state|type|priority|author|user|owner|creator|assignee|reporter|sender|host)[._-]",
    re.IGNORECASE,
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BODY = re.compile(r"body|text|content|description|summary|abstract|snippet|message|^(?:msg|log)$", re.IGNORECASE)
_LOG_MESSAGE = re.compile(r"@?(?:short_)?message|msg|log", re.IGNORECASE)
_OF_A_LOG = re.compile(r"@timestamp|stream|(?:log[._]?)?(?:level|logger(?:_?name)?)", re.IGNORECASE)
_PROSE = re.compile(r"title|headline|subject|text|content|description|summary|comments?", re.IGNORECASE)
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


def choose(types: Types, configured: Sequence[str], queried: Sequence[str]) -> list[str]:
    """The fields to read for a search that hides none."""
    return FieldChoice(types, configured, queried).names()


@dataclass(frozen=True)
class FieldChoice:
    """The fields to read: the configured ones; else the text fields that the query names; else a guess."""

    types: Types
    configured: Sequence[str]
    queried: Sequence[str]
    source_filter: SourceFilter = SHOWS_ALL  # a guess leaves out what this hides

    def names(self) -> list[str]:
        """The fields, with titles first and then bodies, as the end of a long list is not read."""
        # `title` and `title.english` hold the same text.
        by_source: dict[str, str] = {}
        for name in self._candidates:
            by_source.setdefault(source_of(name, self.types), name)
        return sorted(by_source.values(), key=rank)[:MAX_FIELDS]

    @cached_property
    def maybe_not_multi_fields(self) -> list[str]:
        """The fields that `names` takes for multi-fields, though they may have text of their own.

        Under Elasticsearch's `subobjects: false`, `msg.detail` can stand beside `msg`. Its `_field_caps` describes
        that just as it does a multi-field, so only `_source` tells the two apart.
        """
        if _ONLY_IN_ELASTICSEARCH not in self.types:
            return []
        return [name for name in self._candidates if source_of(name, self.types) != name]

    def is_hidden(self, name: str) -> bool:
        """Whether the field must not be read."""
        return not self.source_filter.shows(name) and self._is_guessed(name)

    def may_copy_a_hidden_field(self, name: str) -> bool:
        """Whether the field could be an alias or a `copy_to` target of one that must not be read."""
        return self._hides_text and self._is_guessed(name)

    @cached_property
    def _hides_text(self) -> bool:
        """Most exclusions are of vectors, which no text field can repeat."""
        if not self.source_filter.has_exclusions:
            return False
        hidden = (kinds for name, kinds in self.types.items() if not self.source_filter.shows(name))
        return not self.types or any(kinds - _VECTORS - _HOLDERS for kinds in hidden)

    def _is_guessed(self, name: str) -> bool:
        return not self.configured and not any(fnmatchcase(name, one) for one in self.queried if one != "*")

    @cached_property
    def _candidates(self) -> list[str]:
        """Multi-fields are still among these."""
        if self.configured:
            return self._expand(self.configured) + [name for name in self.configured if name in self.types]
        if not self.types:
            return self._expand(self.queried) or ["*"]
        named = self._expand([pattern for pattern in self.queried if pattern != "*"])
        if "*" not in self.queried and any(name in self.types for name in named):
            return named
        shown = list(filter(self.source_filter.shows, self._expand(["*"])))
        content = [name for name in shown if not is_bookkeeping(source_of(name, self.types))]
        guessed = messages_of_a_log(content, self.types) or content or shown
        return sorted({*named, *guessed})

    def _expand(self, patterns: Sequence[str]) -> list[str]:
        text = (name for name, kinds in self.types.items() if kinds & _READABLE)
        matched = {name for name in text if any(fnmatchcase(name, pattern) for pattern in patterns)}
        # A name that `types` lacks is taken on trust: its mapping may be new, or the caller may not read mappings.
        unknown = {name for name in patterns if name not in self.types and not (self.types and "*" in name)}
        return sorted(matched | unknown)


def messages_of_a_log(names: Sequence[str], types: Types) -> list[str]:
    """Those of the fields that hold a log record's message or error. Empty if the documents are no log records.

    Dynamic mapping makes text of threads, hosts and operating systems too, and they would give topics.
    """
    messages = [name for name in names if log_lines.names_message_or_error(name)]
    others = [name for name in names if name not in messages and "." not in name]
    has_other_prose = any(_PROSE.fullmatch(name) for name in others)
    is_log = any(map(_LOG_MESSAGE.fullmatch, messages)) and any(map(_OF_A_LOG.fullmatch, types))
    return messages if is_log and not has_other_prose else []


def with_own_source(types: Types, names: Iterable[str]) -> Types:
    """The types, with these fields marked as not being multi-fields."""
    return {**types, **{name: types[name] | {_OWN_SOURCE} for name in names}}


@lru_cache(1024)
def is_bookkeeping(name: str) -> bool:
    """Whether the field, by its name, says how a document is stored and not what it is about.

    Dynamic mapping makes text of every string, so a chunk's `metadata.file_type` would give the topic "pdf".
    """
    words = _HUMP.sub("_", name)
    if _ABOUT_THE_FILE.search(words):
        return True
    return bool(_IN_METADATA.search(words)) and not _DESCRIBES_THE_CONTENT.search(words)


def named_for_keys(text: Text, types: Types) -> tuple[str, ...]:
    """The fields that a query names as the place of the keys of `_topics.all`. Empty if it only filters on attributes.

    Dynamic mapping makes every string a text with a `.keyword`. A dashboard's filter `level:ERROR` on such a field
    says which documents are meant, and not that their topics are in `level`. In a log, so does a search for it.
    """

    def is_attribute(name: str) -> bool:
        is_dynamic = f"{name}.keyword" in types and not is_title(name) and not _BODY.search(name)
        return is_dynamic or holds_text(types, name) is False

    if not all(map(is_attribute, text.fields)):
        return text.fields
    only_filters = not text.ranks or messages_of_a_log([name for name in types if is_text(name, types)], types)
    return () if only_filters else text.fields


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
