"""Asks the cluster which of a random sample of the matches hold each candidate key.

The window's snippets cannot say: a click searches whole documents, with the index's own analyzers.
"""

from collections.abc import Iterator, Sequence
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

_CLAUSE_LIMIT = 1000  # the cluster allows 1,024 in a query
_MOST_CLAUSES = 600  # in a batch. The rest are for the caller's query


@dataclass(frozen=True)
class Trial:
    size: int  # the matches that were tried
    holders: dict[str, frozenset[int]]  # for each key, in the order given, the positions of the matches that hold it


def run(
    upstream: Upstream, call: Call, window: Window, phrases: Phrases, keys: Sequence[str], least: int, deadline: float
) -> Trial:
    """`least` is a size that the index is known to allow."""
    sample = shuffled(window)
    params = {**sample.params, "filter_path": "hits.hits.matched_queries"}
    search = call.aside("POST", own_calls.path(sample.indices, "_search", params))

    def names_by_hit(named: list[Object]) -> list[Sequence[str]]:
        every_hit = {"match_all": {"_name": "antfacets"}}  # `filter_path` would drop a hit that has no name
        body = {**sample.body, "track_total_hits": False, "stats": [STATS_GROUP]}
        body["post_filter"] = {"bool": {"should": [every_hit, *named]}}
        try:
            lean = {"size": sample.max_size or max(SIZE, least), "_source": False, "stored_fields": "_none_"}
            reply = own_calls.ask(upstream, search, body | lean, "trial", deadline)
        except own_calls.Rejected as error:
            if error.cluster_status not in (400, 500):
                raise
            # The index may allow fewer hits, or its pipeline may need their source.
            reply = own_calls.ask(upstream, search, body | {"size": least, "_source": True}, "trial", deadline)
        return [hit["matched_queries"] for hit in own_calls.parse(reply).get("hits", {}).get("hits", ())]

    size = 0
    holders: dict[str, frozenset[int]] = {}
    for batch in _batches(keys, phrases):
        names = {key: f"antfacets-{number}" for number, key in enumerate(batch)}
        hits = list(map(set, names_by_hit([phrases.for_keys([key], name) for key, name in names.items()])))
        holders |= {key: frozenset(at for at, hit in enumerate(hits) if name in hit) for key, name in names.items()}
        size = max(size, len(hits))
    return Trial(size, holders)


def _batches(keys: Sequence[str], phrases: Phrases) -> Iterator[list[str]]:
    """As many keys at a time as one query can hold. That is all of them, unless there are many fields.

    A name of the vocabulary with more phrases than that could not be clicked, and is left out.
    """
    batch: list[str] = []
    clauses = 0
    for key in (key for key in keys if phrases.clauses(key) <= _CLAUSE_LIMIT):
        if batch and clauses + phrases.clauses(key) > _MOST_CLAUSES:
            yield batch
            batch, clauses = [], 0
        batch.append(key)
        clauses += phrases.clauses(key)
    yield batch
