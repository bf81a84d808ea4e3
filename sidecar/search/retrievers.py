"""What Elasticsearch takes beside a query or in its place: `retriever`, `rank`, `sub_searches` and `knn`."""

from collections.abc import Iterator

from sidecar.search import dsl
from sidecar.wire.jsontext import Json, Object, listed

_DEFAULT_SIZE = 10
_FUSING = ("rrf", "linear", "text_similarity_reranker", "rule")  # these rank only `rank_window_size` hits


def queries(body: Object) -> list[Json]:
    """The queries that find a search's hits, other than its `query`."""
    searches = [one.get("query") for one in listed(body.get("sub_searches")) if isinstance(one, dict)]
    return [*searches, *map(_as_query, listed(body.get("knn"))), *_inside(body.get("retriever"))]


def max_size(body: Object) -> int | None:
    """The most hits that can be asked for. A larger `rank_window_size` would give other hits than the caller's."""
    kind, inner = dsl.split(body.get("retriever") or body.get("rank"))
    if kind in _FUSING:
        return _number(inner.get("rank_window_size", inner.get("window_size"))) or _DEFAULT_SIZE
    if kind == "rescorer":
        return min(_number(one.get("window_size")) or _DEFAULT_SIZE for one in _objects(inner.get("rescore")) or [{}])
    return None


def with_k(knn: Json, size: Json) -> Json:
    """With no `k`, `knn` finds `size` neighbours. The window's own size would change the hits, or be refused."""
    return {"k": _number(size) or _DEFAULT_SIZE, **knn} if isinstance(knn, dict) else knn


def _inside(retriever: Json) -> Iterator[Json]:
    kind, body = dsl.split(retriever)
    if kind == "standard":
        yield body.get("query")
    elif kind == "knn":
        yield _as_query(body)
    elif isinstance(body.get("query"), str):  # the short form of `rrf` and `linear`, over text and semantic fields
        yield {"multi_match": {"query": body["query"], "fields": body.get("fields")}}
        yield {"semantic": {"query": body["query"]}}
    for one in (*_objects(body.get("retrievers")), *_objects(body.get("retriever"))):
        yield from _inside(one.get("retriever", one))  # `linear` wraps each with its weight


def _as_query(knn: Json) -> Object:
    builders = _objects(knn.get("query_vector_builder")) if isinstance(knn, dict) else ()
    texts = [inner.get("model_text") for builder in builders for inner in _objects(list(builder.values()))]
    return {"semantic": {"query": texts[0] if texts else None}}


def _objects(value: Json) -> list[Object]:
    return [one for one in listed(value) if isinstance(one, dict)]


def _number(value: Json) -> int | None:
    return int(str(value)) if str(value).isdecimal() and len(str(value)) < 10 else None
