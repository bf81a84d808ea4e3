"""The setting `advertise`: lists `_topics.all` as a keyword field, where dashboards look for the fields to offer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

import flask

from sidecar.config.settings import Settings
from sidecar.facet.plan import is_hidden
from sidecar.proxy import responses
from sidecar.proxy.body import Body
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search import filter_path
from sidecar.search.selection import ALL_FIELD, FIELD
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object, listed

_ROUTE = re.compile(
    r"(/(?P<indices>[^/]+))?/((?P<field_caps>_field_caps)|_mappings?(/field/(?P<fields>[^/]+))?)/?", re.DOTALL
)
_KEYWORD = {"type": "keyword"}
_LEAF = ALL_FIELD.removeprefix(f"{FIELD}.")


@dataclass(frozen=True)
class Listing:
    """A request for `_field_caps`, for `_mapping`, or for the mapping of some fields."""

    indices: tuple[str, ...]
    is_field_caps: bool
    mapped_fields: str | None  # the patterns after `_mapping/field/`


def listing_of(call: Call, settings: Settings) -> Listing | None:
    """None unless the reply to this request may need the field."""
    found = _ROUTE.fullmatch(call.path) if settings.advertise and call.wants_json else None
    if not found or call.method not in (("GET", "POST") if found["field_caps"] else ("GET",)):
        return None
    indices = tuple(unquote(found["indices"]).split(",")) if found["indices"] else ()
    return Listing(indices, bool(found["field_caps"]), found["fields"] and unquote(found["fields"]))


def answer(call: Call, body: Body, listing: Listing, upstream: Upstream, settings: Settings) -> flask.Response:
    """The cluster's reply, with the field added for the indices that get topics."""
    unfiltered = responses.for_editing(call).without_params("filter_path".__eq__)
    reply = upstream.send(unfiltered, body.payload(), "pass")
    if reply.status != 200 or "json" not in reply.header("content-type"):
        return responses.relay(reply)
    document = jsontext.loads(reply.content())
    if listing.is_field_caps:
        has_indices = document.get("indices") != []
        if has_indices and _gets_topics(listing.indices, settings) and _asks_for_the_field(call, body):
            _add_capabilities(document.setdefault("fields", {}))
    else:
        for index, entry in document.items():
            if not is_hidden((index,)) and any(_gets_topics(names, settings) for names in (listing.indices, (index,))):
                _add_mapping(entry.setdefault("mappings", {}), listing)
    kept = filter_path.apply(document, call.params.get("filter_path", ""))
    return responses.edited(reply, jsontext.dumps(kept, pretty=call.is_pretty))


def _gets_topics(indices: tuple[str, ...], settings: Settings) -> bool:
    return settings.for_indices(indices) is not None and not is_hidden(indices)


def _asks_for_the_field(call: Call, body: Body) -> bool:
    """Elasticsearch also takes `fields` in the body, and can be asked for some types only."""
    in_the_body = body.document().get("fields") if body.content else None
    patterns = [*call.params.get("fields", "").split(","), *map(str, listed(in_the_body))]
    types = call.params.get("types") or "keyword"
    return _matches(patterns) and "keyword" in types.split(",")


def _matches(patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(ALL_FIELD, pattern) for pattern in patterns)


def _add_capabilities(fields: Object) -> None:
    fields.setdefault(ALL_FIELD, {"keyword": {**_KEYWORD, "searchable": True, "aggregatable": True}})


def _add_mapping(mappings: Object, listing: Listing) -> None:
    if listing.mapped_fields is None:
        mappings.setdefault("properties", {}).setdefault(FIELD, {"properties": {_LEAF: _KEYWORD}})
    elif _matches(listing.mapped_fields.split(",")):
        mappings.setdefault(ALL_FIELD, {"full_name": ALL_FIELD, "mapping": {_LEAF: _KEYWORD}})
