"""The search as it was before the click: a query without its selections and facet filters."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from sidecar.search import dsl, selection
from sidecar.search.dsl import Role
from sidecar.search.text import MATCHES
from sidecar.wire.jsontext import Json, Object, listed

_FILTERS = ("term", "terms", "terms_set", "range", "prefix", "geo_distance", "geo_bounding_box", "geo_shape")


def unselect(
    query: Json, facet_fields: Sequence[str], virtual: Sequence[str] = (selection.FIELD,), *, scores: bool = True
) -> Json:
    """The query without its selections on the `virtual` fields and its filters on `facet_fields`.

    None if nothing is left. Equal searches come out equal, however their frontend wrapped them.
    """
    kind, body = dsl.split(query)
    chosen = selection.read(kind, body)
    if (chosen and chosen.field in virtual) or _is_facet_filter(kind, body, facet_fields, scores=scores):
        return None
    if not dsl.slots(kind):
        return query

    def change(child: Json, role: Role) -> Json:
        filtered = () if role is Role.WEIGHS else facet_fields
        return unselect(child, filtered, virtual, scores=scores and role is Role.SCORES)

    rest = dsl.map_children(kind, body, change)
    rest.pop("inner_hits", None)
    if kind == "bool":
        return _tidy_bool(body, rest)
    emptied = [key for key in dsl.slots(kind) if dsl.count(body, key) and not dsl.count(rest, key)]
    if not emptied or kind in dsl.VECTORS or (kind, emptied) == ("hybrid", ["filter"]):
        return {kind: rest}
    if kind == "boosting":
        return rest.get("positive")
    if kind in ("function_score", "script_score"):  # these still decide the order
        return {kind: {**rest, "query": {"match_all": {}}}}
    return None


def real_filters(post_filter: Json, facet_fields: Sequence[str]) -> Json:
    """What a `post_filter` hides from the caller: its clauses that are no facet's. None if it has none."""
    rest = unselect(post_filter, facet_fields, selection.FIELDS, scores=False)
    return None if rest is None or _matches_all(rest) else rest


def _matches_all(query: Json) -> bool:
    """Such as the `match_all` that opensearch-py sends while nothing is ticked."""
    kind, body = dsl.split(query)
    if kind == "bool":
        required = [*listed(body.get("must")), *listed(body.get("filter"))]
        return not dsl.count(body, "should", "must_not") and all(map(_matches_all, required))
    return kind == "match_all"


def _tidy_bool(before: Object, after: Object) -> Json:
    occurs = dsl.slots("bool")
    if not dsl.count(after, *occurs):
        return None if dsl.count(before, *occurs) else {"bool": after}
    tidy = {key: listed(value) if key in occurs else value for key, value in after.items() if value != []}
    left = dsl.count(tidy, "should")
    if left < dsl.count(before, "should"):
        needed = str(tidy.get("minimum_should_match", ""))
        if not left:
            tidy.pop("minimum_should_match", None)
        elif needed.isdecimal():
            tidy["minimum_should_match"] = min(int(needed), left)
    return tidy["must"][0] if tidy.keys() == {"must"} and len(tidy["must"]) == 1 else {"bool": tidy}


def _is_facet_filter(kind: str, body: Object, facet_fields: Sequence[str], *, scores: bool) -> bool:
    if kind == "exists":
        names = [str(body.get("field"))]
    elif kind in _FILTERS or (kind in MATCHES and not scores):
        names = list(body)
    else:
        return False
    return any(fnmatchcase(name, field) or name == f"{field}.keyword" for name in names for field in facet_fields)
