"""Asks the cluster which of a random sample of the matches hold each candidate key.

The window's snippets cannot say: a click searches whole documents, with the index's own analyzers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.facet.queries import Phrases
from sidecar.jsontext import Object
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.topics.all_matches.sample import shuffled
from sidecar.topics.calls import own_calls
from sidecar.topics.calls.window_query import STATS_GROUP

# A share is then known to within 5 points, however many documents match.
SIZE = 400


@dataclass(frozen=True)
class Trial:
    size: int  # the matches that were tried
    holders: dict[str, frozenset[int]]  # for each key, in the order given, the positions of the matches that hold it


def run(
    upstream: Upstream, call: Call, window: Window, phrases: Phrases, keys: Sequence[str], least: int, deadline: float
) -> Trial:
    """`least` is a size that the index is known to allow."""
    names = {f"antfacets-{number}": key for number, key in enumerate(keys)}
    named = [phrases.for_keys([key], name) for name, key in names.items()]
    sample = shuffled(window)
    body: Object = {
        **sample.body,
        "track_total_hits": False,
        "stats": [STATS_GROUP],
        "post_filter": {"bool": {"should": [{"match_all": {}}, *named]}},
    }
    search = call.aside("POST", own_calls.path(sample.indices, "_search", sample.params))
    try:
        lean = {**body, "size": max(SIZE, least), "_source": False, "stored_fields": "_none_"}
        reply = own_calls.ask(upstream, search, lean, "trial", deadline)
    except own_calls.Rejected as error:
        if error.cluster_status != 400:
            raise
        # The index may allow fewer hits, or its pipeline may need their source.
        reply = own_calls.ask(upstream, search, {**body, "size": least, "_source": True}, "trial", deadline)
    hits = own_calls.parse(reply)["hits"]["hits"]
    holders: dict[str, set[int]] = {key: set() for key in keys}
    for position, hit in enumerate(hits):
        for name in hit.get("matched_queries", ()):
            if name in names:  # the caller's query may have names of its own
                holders[names[name]].add(position)
    return Trial(len(hits), {key: frozenset(found) for key, found in holders.items()})
