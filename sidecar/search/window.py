"""The window: the top hits of a search's query, whatever page, sort or selection the search itself has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sidecar import jsontext
from sidecar.jsontext import Json, Object, listed
from sidecar.search import dsl, text
from sidecar.search.request import Search
from sidecar.search.selection import FIELD, FIELDS
from sidecar.search.topic_params import TopicParams
from sidecar.search.unselect import unselect

# What decides the result set, besides the query.
_KEPT_KEYS = (
    "pit",
    "min_score",
    "derived",
    "runtime_mappings",
    "search_pipeline",
    "ext",
    "indices_boost",
    "terminate_after",
    "rank",
    "retriever",
    "sub_searches",
)
INDEX_PARAMS = ("allow_no_indices", "expand_wildcards", "ignore_unavailable")
_KEPT_PARAMS = (
    *INDEX_PARAMS,
    "routing",
    "preference",
    "search_type",
    "search_pipeline",
    "terminate_after",
    "ignore_throttled",
    "ccs_minimize_roundtrips",
)


@dataclass(frozen=True)
class Window:
    """A search of our own, still without its size and fields. Those depend on the indices."""

    indices: tuple[str, ...]
    params: Mapping[str, str]
    body: Object
    text: text.Text
    options: TopicParams

    @cached_property
    def key(self) -> bytes:
        """Equal for the items of an `_msearch` that can share one window."""
        return jsontext.dumps([self.indices, self.params, self.body, self.options.model_dump(exclude={"topics"})])

    @property
    def words(self) -> str:
        return self.text.words if self.options.query is None else self.options.query


def window_of(search: Search, options: TopicParams, facet_fields: Sequence[str]) -> Window:
    """For `_topics` and the `topics` key: the search as it was before the click."""
    return _window(search, options, facet_fields, virtual=(FIELD,))


def all_matches_of(search: Search, options: TopicParams) -> Window:
    """For `_topics.all`: the search with its filters and selections left in. As in a count, its order plays no part."""
    body = {key: value for key, value in search.body.items() if key not in ("sort", "collapse")}
    params = {name: value for name, value in search.params.items() if name != "sort"}
    return _window(replace(search, body=body, params=params), options, (), virtual=())


def _window(search: Search, options: TopicParams, facet_fields: Sequence[str], *, virtual: Sequence[str]) -> Window:
    source = search.body
    query = unselect(search.query, facet_fields, virtual)
    found = text.find(unselect(query, (), FIELDS))  # a key's text is not the query's text
    body: Object = {"query": query} if query else {}
    params = {name: search.params[name] for name in _KEPT_PARAMS if name in search.params}
    body |= {key: source[key] for key in _KEPT_KEYS if key in source}
    if search.only_counts and "min_score" in search.params:
        body["min_score"] = search.params["min_score"]
    if isinstance(source.get("collapse"), dict):
        body["collapse"] = {"field": source["collapse"].get("field")}
    if rescorers := [kept for one in listed(source.get("rescore")) if (kept := _rescorer(one, virtual))]:
        body["rescore"] = rescorers
    if "knn" in source:  # Elasticsearch's, which stands beside the query
        body["knn"] = dsl.map_slot(source["knn"], lambda one: unselect({"knn": one}, facet_fields, virtual)["knn"])
        found = text.Text(found.words, found.fields, ranks=True)
    if not found.ranks:
        body |= {"sort": source["sort"]} if "sort" in source else {}
        params |= {"sort": search.params["sort"]} if "sort" in search.params else {}
    if "pit" not in body:
        params.setdefault("preference", "antfacets")  # replicas score differently, so always ask the same ones
    # A pipeline's processors may read the source. Otherwise only highlights are needed.
    body["_source"] = source.get("_source", True) if "search_pipeline" in {*params, *body} else False
    return Window(search.indices, params, body, found, options)


def _rescorer(rescorer: Json, virtual: Sequence[str]) -> Json:
    inner = rescorer.get("query") if isinstance(rescorer, dict) else None
    if not isinstance(inner, dict) or "rescore_query" not in inner:
        return rescorer
    query = unselect(inner["rescore_query"], (), virtual)
    return query and {**rescorer, "query": {**inner, "rescore_query": query}}
