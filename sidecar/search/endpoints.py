"""Which of the cluster's endpoints a request is for."""

from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import unquote


class Kind(StrEnum):
    SEARCH = "search"
    MSEARCH = "msearch"
    COUNT = "count"
    CARROT2 = "carrot2"
    ALGORITHMS = "algorithms"
    WRITE_BY_QUERY = "write_by_query"  # changes documents that a query finds
    OTHER_QUERY = "other_query"  # takes a query, but gets no topics unless it is a template
    PASS = "pass"


@dataclass(frozen=True)
class Route:
    kind: Kind
    indices: tuple[str, ...] = ()
    renders_to: Kind | None = None  # for a search template
    if_typed: Kind | None = None  # what it is on a cluster that takes `_doc` for a type, and not for a document


_TEMPLATES = {"_search/template": Kind.SEARCH, "_msearch/template": Kind.MSEARCH}
_ENDPOINTS = {
    "_search": Kind.SEARCH,
    "_msearch": Kind.MSEARCH,
    "_count": Kind.COUNT,
    "_search_with_clusters": Kind.CARROT2,
    "_algorithms": Kind.ALGORITHMS,
    "_delete_by_query": Kind.WRITE_BY_QUERY,
    "_update_by_query": Kind.WRITE_BY_QUERY,
    "_reindex": Kind.WRITE_BY_QUERY,
    **dict.fromkeys(_TEMPLATES, Kind.OTHER_QUERY),
    "_async_search": Kind.OTHER_QUERY,
    "_plugins/_asynchronous_search": Kind.OTHER_QUERY,
    "_validate/query": Kind.OTHER_QUERY,
    # Elasticsearch 7 reads `_doc` as a type here.
    "_doc/_search_with_clusters": Kind.CARROT2,
    "_doc/_delete_by_query": Kind.WRITE_BY_QUERY,
    "_doc/_update_by_query": Kind.WRITE_BY_QUERY,
    "_doc/_search/template": Kind.OTHER_QUERY,
    "_doc/_msearch/template": Kind.OTHER_QUERY,
    "_doc/_validate/query": Kind.OTHER_QUERY,
}
# On any other cluster, these are documents whose ids happen to begin with `_`.
_IF_TYPED = {"_doc/_search": Kind.SEARCH, "_doc/_msearch": Kind.MSEARCH, "_doc/_count": Kind.COUNT}


def recognise(method: str, path: str) -> Route:
    """An endpoint follows the indices, and in Elasticsearch 7 a type. So `/shop/_doc/_search` may be a document."""
    if method not in ("GET", "POST"):
        return Route(Kind.PASS)
    segments = [unquote(segment) for segment in path.split("/") if segment]
    start = next((at for at, segment in enumerate(segments) if not names_indices(segment)), len(segments))
    endpoint = segments[start:]
    kind = Kind.OTHER_QUERY if endpoint[:1] == ["_explain"] else _ENDPOINTS.get("/".join(endpoint), Kind.PASS)
    if kind is Kind.ALGORITHMS and start:
        kind = Kind.PASS
    indices, name = tuple(segments[0].split(",")) if start else (), "/".join(endpoint)
    return Route(kind, indices, _TEMPLATES.get(name), _IF_TYPED.get(name) if start == 1 else None)


def names_indices(segment: str) -> bool:
    return segment == "_all" or not segment.startswith("_")
