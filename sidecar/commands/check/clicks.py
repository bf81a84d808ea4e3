"""Proves that both facets work for this account, by sending a frontend's requests through the sidecar itself."""

from collections.abc import Iterator

from sidecar.commands.check.probe import Probe
from sidecar.commands.remote.client import ClusterReply
from sidecar.commands.remote.findings import Finding, warning
from sidecar.routes.records import counted
from sidecar.search.selection import ALL_FIELD, FIELD
from sidecar.server.app import assemble
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object

_SUBJECT = "Clicks"
_GRANT = "docs/security.md has a role with the least permissions. Run this again once it is fixed."
_FIX = "Fix what the reason says, and run this again."


def prove(probe: Probe, words: str) -> Iterator[Finding]:
    """A finding for each virtual field: whether a search for the words gets its facet, and a click its hits."""
    client = probe.client
    # Time has been judged already, and a rollout's share or events have nothing to do with this account.
    neutral = {"budget": client.settings.upstream_timeout, "mode": "opt-in", "share": 1, "events": None}
    frontend = assemble(client.settings.model_copy(update=neutral), client.upstream).test_client()

    def search(more: Object) -> ClusterReply:
        body = jsontext.dumps({**probe.body(words), "size": 0, "track_total_hits": True, **more})
        headers = list(client.caller.headers)
        reply = frontend.post(probe.target.path("_search"), data=body, headers=headers, content_type="application/json")
        return ClusterReply.of(reply.status_code, reply.data)

    for field in (FIELD, ALL_FIELD):
        shown = search({"aggs": {"facet": {"terms": {"field": field}}}})
        if shown.status != 200:
            yield _failure(f"a search with a facet on {field} gets {shown}", shown)
            continue
        facet = shown.body["aggregations"]["facet"]
        status = facet.get("meta", {}).get("topics", {})
        # With no topic to click on, any key shows whether a selection can be resolved.
        first = next(iter(facet["buckets"]), None)
        clicked = search({"post_filter": {"term": {field: first["key"] if first else words or "topic"}}})
        if clicked.status != 200:
            yield _failure(f"a click on {field} gets {clicked}", clicked)
        elif status.get("status") == "failed":
            yield Finding(_SUBJECT, f"the facet on {field} fails: {status.get('reason')}", _FIX, "FAIL")
        elif first:
            yield _compared(field, first, clicked.body["hits"]["total"]["value"])
        else:
            yield Finding(_SUBJECT, f"{field}: a selection is answered, but this search has no topic to click on")


def _compared(field: str, bucket: Object, found: int) -> Finding:
    text = f"{field}: “{bucket['key']}” counts {bucket['doc_count']:,}, and its click finds {counted(found, 'hit')}"
    if found == bucket["doc_count"]:
        return Finding(_SUBJECT, text)
    if found:
        return warning(_SUBJECT, text, "That is expected only if the index changed in between. Run this again.")
    return Finding(_SUBJECT, text, "Name the fields to search with --fields.", "FAIL")


def _failure(text: str, reply: ClusterReply) -> Finding:
    return Finding(_SUBJECT, text, _GRANT if reply.status == 403 else _FIX, "FAIL")
