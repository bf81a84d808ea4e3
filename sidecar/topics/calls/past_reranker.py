"""Gets hits from a `top_hits` aggregation, so that a search pipeline's reranker has none to send to its model.

The pipeline itself must stay, as it may limit who sees what, and its reranker fails without `ext.rerank`.
"""

from sidecar.wire.jsontext import Json, Object

MOST_HITS = 100  # the default of `index.max_inner_result_window`

_OF_EACH_HIT = ("size", "fields", "stored_fields", "highlight")


def has_reranker(body: Object) -> bool:
    return isinstance(body.get("ext"), dict) and "rerank" in body["ext"]


def request(body: Object) -> Object:
    """The `post_filter` does not reach an aggregation. It stays too, for the sake of its named queries."""
    top_hits = {key: body[key] for key in _OF_EACH_HIT if key in body} | {"_source": False}
    window = {"filter": body.get("post_filter", {"match_all": {}}), "aggs": {"top": {"top_hits": top_hits}}}
    rest = {key: value for key, value in body.items() if key not in _OF_EACH_HIT}
    return {**rest, "size": 0, "_source": False, "aggs": {"window": window}}


def as_hits(reply: Json) -> Json:
    """The reply as it would be to the plain search. One for no index has no aggregations."""
    found = reply["aggregations"]["window"]["top"]["hits"]["hits"] if "aggregations" in reply else []
    return {**reply, "hits": {**reply.get("hits", {}), "hits": found}}
