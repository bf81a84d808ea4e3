"""A window that stands for all of a search's matches: its top hits, and a random sample of the rest."""

from collections.abc import Callable
from dataclasses import replace

from sidecar.jsontext import Json, Object
from sidecar.search import dsl
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.topics.hits import Fetched

# Top hits give the more telling keys, but only a sample finds those that most of the matches hold.
_TOP_SHARE = 0.4  # as many top hits as this share of the sample

# Replicas agree on `_seq_no`, so every replica draws the same sample.
_AT_RANDOM = {"random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
_CHOOSE_THEIR_OWN_HITS = {"knn", "retriever", "sub_searches", "rank"}


def fetch_mixed(fetch: Callable[[Window, int], Fetched], window: Window, settings: Settings) -> Fetched:
    """`fetch` gets a number of a window's hits."""
    size = min(settings.window, round(settings.max_window / (1 + _TOP_SHARE)))
    sample = shuffled(window)
    parts = [fetch(sample, size)]
    top = min(round(size * _TOP_SHARE), settings.max_window - size)
    if top and window.text.ranks and sample is not window and len(parts[0].ids) == size:
        parts.append(fetch(window, top))
    hits = {hit: text for part in parts for hit, text in zip(part.ids, part.texts, strict=True)}
    gap = next((part.gap for part in parts if part.gap), None)
    return replace(parts[0], ids=list(hits), texts=list(hits.values()), gap=gap)


def shuffled(window: Window) -> Window:
    """The same matches in a seeded random order. A search that cannot be reordered is given back as it is."""
    body = window.body
    kind, inner = dsl.split(query := body.get("query", {"match_all": {}}))
    if body.keys() & _CHOOSE_THEIR_OWN_HITS or (kind == "hybrid" and "min_score" in body):
        return window
    if kind == "hybrid":  # it must stand at the top, so it cannot be wrapped
        query = _as_bool(inner)
    if "min_score" in body:  # it speaks of the query's own score
        query = {"function_score": {"query": query, "min_score": body["min_score"]}}
    rest = {key: value for key, value in body.items() if key not in ("min_score", "rescore", "indices_boost")}
    return replace(window, body={**rest, "query": {"function_score": {"query": query, **_AT_RANDOM}}})


def _as_bool(hybrid: Object) -> Json:
    return {"bool": {"should": hybrid.get("queries"), "minimum_should_match": 1, "filter": hybrid.get("filter", [])}}
