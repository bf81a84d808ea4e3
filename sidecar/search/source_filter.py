"""Which fields a search's `_source` hides from its caller. Topics are not taken from those unless they are named."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from sidecar.search.request import Search
from sidecar.search.selection import FIELD
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, listed

_PARAMS = {"_source", "_source_includes", "_source_excludes"}
_EVERY_FIELD = ("*",)


class SourceFilter(NamedTuple):
    """Each member holds patterns of field names."""

    includes: tuple[str, ...] = _EVERY_FIELD
    excludes: tuple[str, ...] = ()
    fetched: tuple[str, ...] = ()  # by the search's `fields`, which `_source` has no say in

    @property
    def has_exclusions(self) -> bool:
        return bool(self.excludes) and "*" not in self.fetched

    def shows(self, name: str) -> bool:
        is_in_source = _covers(self.includes, name) and not _covers(self.excludes, name)
        return is_in_source or any(fnmatchcase(name, pattern) for pattern in self.fetched)


SHOWS_ALL = SourceFilter()


def source_filter_of(search: Search, *, is_for_a_facet: bool = False) -> SourceFilter:
    """The search's filter.

    `"_source": false` hides nothing from a virtual field. It singles out no field, and a frontend may send it for the
    facet but not for the click, which must find the same topics.
    """
    source = _from_params(search) if _PARAMS & search.params.keys() else search.body.get("_source", True)
    includes: tuple[str, ...]
    excludes: tuple[str, ...] = ()
    if source in (False, "false"):
        includes = _EVERY_FIELD if is_for_a_facet or FIELD.encode() in jsontext.dumps(search.body) else ()
    elif isinstance(source, dict):
        includes = _names(source.get("includes", source.get("include"))) or _EVERY_FIELD
        excludes = _names(source.get("excludes", source.get("exclude")))
    else:
        includes = _EVERY_FIELD if source == "true" else _names(source) or _EVERY_FIELD
    if (includes, excludes) == (_EVERY_FIELD, ()):
        return SHOWS_ALL
    fetched = [one.get("field") if isinstance(one, dict) else one for one in listed(search.body.get("fields"))]
    return SourceFilter(includes, excludes, _names(fetched))


def _from_params(search: Search) -> Json:
    """What the URL has in place of the body's `_source`."""
    source = search.params.get("_source", "")
    if source == "false":
        return False
    includes = search.params.get("_source_includes") or ("" if source == "true" else source)
    return {"includes": includes.split(","), "excludes": search.params.get("_source_excludes", "").split(",")}


def _names(value: Json) -> tuple[str, ...]:
    return tuple(name for name in listed(value) if isinstance(name, str) and name)


def _covers(patterns: Sequence[str], name: str) -> bool:
    """Whether a pattern matches the field, or an object that holds it."""
    return any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*") for pattern in patterns)
