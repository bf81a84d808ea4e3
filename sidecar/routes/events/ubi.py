"""An event as a line in the format of User Behavior Insights 1.3 (https://github.com/o19s/ubi)."""

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object

_COPIED = ("application", "query_id", "client_id")
_RETURNED_ID = re.compile(rb'"ubi"\s*:\s*\{\s*"query_id"\s*:\s*"([\w-]+)"')
_LONGEST_ID = 100  # the schema's limit
_LONGEST_TEXT = 1000  # a caller chooses these, and lines wait in memory


@dataclass(frozen=True)
class Event:
    action: Literal["topics_shown", "topic_selected"]
    indices: tuple[str, ...]
    field: str
    keys: tuple[str, ...]
    words: str  # that were searched for


def line(event: Event, body: Object, reply: bytes, caller: str) -> bytes:
    """Returns the line for an event of one search.

    The `ext.ubi` of the search's `body` can hold its ids, its application and the query as it was typed. If it has no
    `query_id`, the plugin makes one up and returns it in the `reply`. `caller` stands in for a missing `client_id`.
    """
    given = _given(body)
    if "query_id" not in given and _asks_for_ubi(body):
        given |= _returned_id(reply)
    named: Object = {name: given[name][:_LONGEST_ID] for name in _COPIED if name in given}
    words = given.get("user_query", event.words)[:_LONGEST_TEXT]
    index = ",".join(event.indices)[:_LONGEST_TEXT] or "_all"
    document = {
        "application": "antfacets",
        "action_name": event.action,
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        **named,
        "user_query": words,
        "event_attributes": {
            "index": index,
            "field": event.field,
            "keys": [key[:_LONGEST_TEXT] for key in event.keys],
            "search": _search_number(given.get("client_id", caller), index, words),
            "position": {"ordinal": 0},  # the schema requires one, and counts from 1. Only the frontend knows it
        },
    }
    return jsontext.dumps(document) + b"\n"


def _search_number(caller: str, index: str, words: str) -> int:
    """Returns a number that stays while one caller filters and sorts one search. It is too short to hold a cookie."""
    return int.from_bytes(hashlib.sha256(jsontext.dumps([caller, index, words.casefold()])).digest()[:4])


def _asks_for_ubi(body: Object) -> bool:
    return isinstance(body.get("ext"), dict) and "ubi" in body["ext"]


def _returned_id(reply: bytes) -> dict[str, str]:
    """The plugin writes it last. Of a reply that is streamed, only the end is at hand, so it cannot be parsed."""
    found = _RETURNED_ID.match(reply, max(0, reply.rfind(b'"ubi"')))
    return {"query_id": found[1].decode()} if found else {}


def _given(body: Object) -> dict[str, str]:
    ext = body.get("ext")
    ubi = ext.get("ubi") if isinstance(ext, dict) else None
    members = ubi.items() if isinstance(ubi, dict) else ()
    return {name: str(value) for name, value in members if isinstance(value, str | int) and value != ""}
