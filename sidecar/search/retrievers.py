"""What Elasticsearch takes beside a query or in its place: `retriever`, `rank`, `sub_searches` and `knn`."""

from collections.abc import Iterator, Sequence

from sidecar.search import dsl
from sidecar.wire.jsontext import Json, Object, listed

_DEFAULT_SIZE = 10
_FUSING = ("rrf", "linear", "text_similarity_reranker", "rule")  # these rank only `rank_window_size` hits

# The options of a `standard` retriever that a search can also have at its top.
_STANDARD_OPTIONS = {"sort", "search_after", "terminate_after", "min_score", "collapse"}
_KNN_OPTIONS = {
    *("field", "query_vector", "query_vector_builder", "k", "num_candidates"),
    *("filter", "similarity", "rescore_vector", "_name"),
}
_REFUSED_BESIDE_A_RETRIEVER = {
    *("query", "knn", "sub_searches", "rank"),
    *("sort", "search_after", "terminate_after", "rescore"),
}


def as_plain_search(body: Object) -> Object:
    """The same search with `query` or `knn` in place of a lone `standard` or `knn` retriever, as the cluster reads it.

    Any other body comes back as it is, and so does one that the cluster will refuse.
    """
    if "retriever" not in body or body.keys() & _REFUSED_BESIDE_A_RETRIEVER:
        return body
    kind, retriever = dsl.split(body["retriever"])
    rest = {key: value for key, value in body.items() if key != "retriever"}
    if kind == "knn" and retriever.keys() <= _KNN_OPTIONS:
        return {**rest, "knn": retriever}
    if kind != "standard" or retriever.keys() - _STANDARD_OPTIONS - {"query", "filter", "_name"}:
        return body
    plain = {key: value for key, value in retriever.items() if key not in ("filter", "_name")}
    if filters := listed(retriever.get("filter")):
        plain["query"] = {"bool": {"must": listed(retriever.get("query")), "filter": filters}}
    return rest | plain


def queries(body: Object) -> list[Json]:
    """The queries that find a search's hits, other than its `query`."""
    searches = [one.get("query") for one in listed(body.get("sub_searches")) if isinstance(one, dict)]
    return [*searches, *({"knn": one} for one in listed(body.get("knn"))), *_inside(body.get("retriever"))]


def with_a_query(body: Object) -> Object:
    """The same search, with `match_all` spelt out if it has no query, so that a gateway can add a filter to it."""
    finds_hits_otherwise = body.keys() & {"knn", "retriever", "sub_searches"}
    return body if finds_hits_otherwise else {"query": {"match_all": {}}, **body}


def max_size(body: Object) -> int | None:
    """The most hits that can be asked for. A larger `rank_window_size` would give other hits than the caller's."""
    kind, inner = dsl.split(body.get("retriever") or body.get("rank"))
    if kind in _FUSING:
        return _number(inner.get("rank_window_size", inner.get("window_size"))) or _DEFAULT_SIZE
    if kind == "rescorer":
        return min(_number(one.get("window_size")) or _DEFAULT_SIZE for one in _objects(inner.get("rescore")) or [{}])
    return None


def with_k(knn: Json, size: Json) -> Json:
    """The options of Elasticsearch's `knn`, with the `k` that it has in a search for `size` hits.

    With no `k`, it finds `size` neighbours. The window's own size would change the hits, or be refused.
    """
    if not isinstance(knn, dict) or "k" in knn:
        return knn
    k = _number(size) or _DEFAULT_SIZE
    return {"k": min(k, _number(knn.get("num_candidates")) or k), **knn}


def with_k_inside(query: Json, size: Json) -> Json:
    """The query, with `with_k` applied to each of Elasticsearch's `knn` queries in it."""
    kind, body = dsl.split(query)
    if not dsl.slots(kind):
        return query
    body = dsl.map_children(kind, body, lambda child, _: with_k_inside(child, size))
    return {kind: with_k(body, size) if kind == "knn" and isinstance(body.get("field"), str) else body}


def with_filters(knn: Json, filters: Sequence[Json]) -> Json:
    """The options of Elasticsearch's `knn`, for the nearest documents that also pass these filters."""
    return {**knn, "filter": [*listed(knn.get("filter")), *filters]} if isinstance(knn, dict) else knn


def _inside(retriever: Json) -> Iterator[Json]:
    kind, body = dsl.split(retriever)
    if kind == "standard":
        yield body.get("query")
    elif kind == "knn":
        yield {"knn": body}
    elif isinstance(body.get("query"), str):  # the short form of `rrf` and `linear`, over text and semantic fields
        yield {"multi_match": {"query": body["query"], "fields": body.get("fields")}}
        yield {"semantic": {"query": body["query"]}}
    for one in (*_objects(body.get("retrievers")), *_objects(body.get("retriever"))):
        yield from _inside(one.get("retriever", one))  # `linear` wraps each with its weight


def _objects(value: Json) -> list[Object]:
    return [one for one in listed(value) if isinstance(one, dict)]


def _number(value: Json) -> int | None:
    return int(str(value)) if str(value).isdecimal() and len(str(value)) < 10 else None
