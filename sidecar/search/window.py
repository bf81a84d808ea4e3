"""The window: the top hits of a search's query, whatever page, sort or selection the search itself has."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sidecar.outcome import HitId
from sidecar.search import dsl, retrievers, side_effects, text
from sidecar.search.request import Search
from sidecar.search.selection import FIELD, FIELDS
from sidecar.search.source_filter import SHOWS_ALL, SourceFilter, source_filter_of
from sidecar.search.topic_params import TopicParams
from sidecar.search.unselect import unselect
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object, listed

# What decides the result set, besides the query.
_KEPT_KEYS = (
    "pit",
    "min_score",
    "derived",
    "runtime_mappings",
    "search_pipeline",
    "indices_boost",
    "terminate_after",
    "rank",
    "retriever",
    "sub_searches",
    "project_routing",
)
INDEX_PARAMS = ("allow_no_indices", "expand_wildcards", "ignore_unavailable")
_KEPT_PARAMS = (
    *INDEX_PARAMS,
    "routing",
    "_slice",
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
    is_of_all_matches: bool = False  # then it does not matter how a reranker would order them
    only: tuple[HitId, ...] | None = None  # its hits, if an earlier query has found them
    source_filter: SourceFilter = SHOWS_ALL  # the caller's
    export: str | None = None  # in a point in time, only the pages of one export share a window

    @cached_property
    def key(self) -> bytes:
        """Equal for the items of an `_msearch` that can share one window."""
        options = self.options.model_dump(exclude={"topics"})
        return jsontext.dumps([self.indices, self.params, self.body, options, list(self.source_filter), self.export])

    @property
    def max_size(self) -> int | None:
        return retrievers.max_size(self.body)

    @property
    def side_effect(self) -> str | None:
        """Why the window query must not be sent, such as that it would call a generative model."""
        return side_effects.unavoidable(self.body)

    def params_with(self, preference: str | None) -> Mapping[str, str]:
        """Copies of a shard score differently, so the same search always asks the same ones.

        Different searches ask different copies, which spreads the load. The choice depends only on what is searched
        for, because a frontend may wrap the same query differently after a click.
        """
        if "preference" in self.params or "pit" in self.body or preference == "none":
            return self.params
        searched = self.text.words or sorted(set(_strings(self.body.get("query"))))
        derived = "antfacets-" + hashlib.sha256(jsontext.dumps(searched)).hexdigest()[:8]
        return {**self.params, "preference": preference or derived}


def window_of(search: Search, options: TopicParams, facet_fields: Sequence[str]) -> Window:
    """For `_topics` and the `topics` key: the search as it was before the click."""
    window = _window(search, options, facet_fields, virtual=(FIELD,))
    return replace(window, source_filter=source_filter_of(search))


def all_matches_of(search: Search, options: TopicParams) -> Window:
    """For `_topics.all`: the search with its filters and selections left in. As in a count, its order plays no part."""
    body = {key: value for key, value in search.body.items() if key not in ("sort", "collapse")}
    params = {name: value for name, value in search.params.items() if name != "sort"}
    window = _window(replace(search, body=body, params=params), options, (), virtual=())
    return replace(window, is_of_all_matches=True, source_filter=source_filter_of(search, is_for_a_facet=True))


def _window(search: Search, options: TopicParams, facet_fields: Sequence[str], *, virtual: Sequence[str]) -> Window:
    source = search.body
    size = search.params.get("size", source.get("size"))
    query = retrievers.with_k_inside(unselect(search.query, facet_fields, virtual), size)
    body: Object = {"query": query} if query else {}
    params = {name: search.params[name] for name in _KEPT_PARAMS if name in search.params}
    body |= {key: source[key] for key in _KEPT_KEYS if key in source}
    if "project_routing" in search.params:  # an `_msearch` takes it as a parameter, and a `_search` in its body
        body.setdefault("project_routing", search.params["project_routing"])
    if ext := side_effects.without_logging(source.get("ext")):
        body["ext"] = ext
    if search.only_counts and "min_score" in search.params:
        body["min_score"] = search.params["min_score"]
    if isinstance(source.get("collapse"), dict):
        body["collapse"] = {"field": source["collapse"].get("field")}
    if rescorers := [kept for one in listed(source.get("rescore")) if (kept := _rescorer(one, virtual))]:
        body["rescore"] = rescorers
    if "knn" in source:  # Elasticsearch's, which stands beside the query
        body["knn"] = dsl.map_slot(
            source["knn"], lambda one: retrievers.with_k(unselect({"knn": one}, facet_fields, virtual)["knn"], size)
        )
    found = text_of(unselect(query, (), FIELDS), body)  # a key's text is not the query's text
    if not found.ranks or "collapse" in body:  # the sort decides which hit stands for each collapsed group
        body |= {"sort": source["sort"]} if "sort" in source else {}
        params |= {"sort": search.params["sort"]} if "sort" in search.params else {}
    # A pipeline's processors may read the source. We ask only for the fields that we read.
    body["_source"] = source.get("_source", True) if "search_pipeline" in {*params, *body} else False
    return Window(search.indices, params, body, found, options)


def text_of(query: Json, body: Object) -> text.Text:
    """What a search with this query and body searches for."""
    return text.find(*([] if query is None else [query]), *retrievers.queries(body))


def _strings(node: Json) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _strings(inner)


def _rescorer(rescorer: Json, virtual: Sequence[str]) -> Json:
    inner = rescorer.get("query") if isinstance(rescorer, dict) else None
    if not isinstance(inner, dict) or "rescore_query" not in inner:
        return rescorer
    query = unselect(inner["rescore_query"], (), virtual)
    return query and {**rescorer, "query": {**inner, "rescore_query": query}}
