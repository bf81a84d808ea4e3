"""An event as a line in the format of User Behavior Insights 1.3 (https://github.com/o19s/ubi)."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object

_LONGEST_ID = 100  # the schema's limit
_LONGEST_TEXT = 1000  # a caller chooses these, and lines wait in memory


@dataclass(frozen=True)
class Event:
    action: Literal["topics_shown", "topic_selected"]
    indices: tuple[str, ...]
    field: str
    keys: tuple[str, ...]
    words: str  # that were searched for


def line(event: Event, body: Object) -> bytes:
    """`body` is the search, whose `ext.ubi` can hold its ids and the query as it was typed."""
    given = _given(body)
    ids: Object = {name: given[name][:_LONGEST_ID] for name in ("query_id", "client_id") if name in given}
    document = {
        "application": "antfacets",
        "action_name": event.action,
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        **ids,
        "user_query": given.get("user_query", event.words)[:_LONGEST_TEXT],
        "event_attributes": {
            "index": ",".join(event.indices)[:_LONGEST_TEXT] or "_all",
            "field": event.field,
            "keys": [key[:_LONGEST_TEXT] for key in event.keys],
            "position": {"ordinal": 0},  # the schema requires one, and counts from 1. Only the frontend knows it
        },
    }
    return jsontext.dumps(document) + b"\n"


def _given(body: Object) -> dict[str, str]:
    ext = body.get("ext")
    ubi = ext.get("ubi") if isinstance(ext, dict) else None
    members = ubi.items() if isinstance(ubi, dict) else ()
    return {name: str(value) for name, value in members if isinstance(value, str | int) and value != ""}
