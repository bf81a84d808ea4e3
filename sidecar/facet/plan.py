"""What a search needs of us, worked out before any I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from sidecar.config.settings import Settings
from sidecar.facet import mentions
from sidecar.facet.aggregations.base import Facet
from sidecar.facet.rewrite import Rewriter
from sidecar.facet.source import Source
from sidecar.outcome import Outcome
from sidecar.search import filter_path, selection, topic_params
from sidecar.search.endpoints import names_indices
from sidecar.search.request import Search
from sidecar.search.selection import ALL_FIELD, FIELD, FIELDS, Selection
from sidecar.search.topic_params import TopicParams
from sidecar.search.unselect import real_filters
from sidecar.search.window import Window, all_matches_of, text_of, window_of
from sidecar.wire.errors import ApiError, BadRequest
from sidecar.wire.jsontext import Object

MAX_KEYS = 256


class TopicsKey(Enum):
    """Whether the reply gets the top-level key `topics`."""

    NO = auto()
    UNASKED = auto()
    ASKED = auto()
    REFUSED = auto()  # it was asked for, but would show hits that `post_filter` leaves out


@dataclass(frozen=True)
class FieldUse:
    """What a search does with one virtual field."""

    selections: tuple[Selection, ...] = ()
    sources: tuple[Source, ...] = ()  # of its facets' keys, each once

    @property
    def is_aggregated(self) -> bool:
        return bool(self.sources)

    def __bool__(self) -> bool:
        return bool(self.selections) or self.is_aggregated

    @property
    def selected_keys(self) -> set[str]:
        return {key for chosen in self.selections for key in chosen.keys or ()}


_UNUSED = FieldUse()


@dataclass(frozen=True)
class Plan:
    search: Search
    window: Window | None = None  # for `_topics` and the `topics` key
    all_matches: Window | None = None  # for `_topics.all`
    key: TopicsKey = TopicsKey.NO
    top: FieldUse = _UNUSED
    all: FieldUse = _UNUSED
    refusal: ApiError | None = None
    withheld: Outcome | None = None  # takes the place of the topics, if this caller gets none
    filtered_window: Window | None = None  # for the `topics` key, if `window` has hits that `post_filter` leaves out

    @property
    def words(self) -> str:
        """What is searched for, without the selected keys."""
        window = self.all_matches or self.window
        return window.text.words if window else ""

    @property
    def passes_untouched(self) -> bool:
        return not (self.window or self.all_matches or self.refusal)

    @property
    def rewrites(self) -> bool:
        return bool(self.top or self.all or self.refusal)

    @property
    def has_facets(self) -> bool:
        return self.top.is_aggregated or self.all.is_aggregated


def plan(
    search: Search,
    settings: Settings,
    *,
    may_use_field: bool = True,
    json_reply: bool = True,
    must_ask: bool = False,
) -> Plan:
    """`may_use_field` is False if the bytes cannot hold `_topics`, which saves a walk through the body.

    With `must_ask`, the client gets the `topics` key only if it asks for it.
    """
    asked = topic_params.parse(search.params)
    if must_ask:
        settings = settings.model_copy(update={"mode": "opt-in"})
    try:
        return _plan(search, settings, asked, may_use_field=may_use_field, json_reply=json_reply)
    except BadRequest as refusal:
        return Plan(search, refusal=refusal)


def _plan(search: Search, settings: Settings, asked: TopicParams, *, may_use_field: bool, json_reply: bool) -> Plan:
    uses = _uses(search.body) if may_use_field else {}
    # A point in time names no index, so it is checked against `indices` later, and gets the general `facet_fields`.
    scoped = settings.for_indices(search.indices)
    outside = scoped is None and "pit" not in search.body
    for field, use in uses.items():
        if use.is_aggregated and not json_reply:
            raise BadRequest(f"an aggregation on [{field}] needs a reply in JSON")
        if use.selections and outside:
            raise BadRequest(
                f"[{field}] cannot be selected here: the sidecar's setting `indices` leaves this index out"
            )
    if not all(map(names_indices, search.indices)):  # the cluster refuses such a name
        return Plan(search)

    top, every = uses.get(FIELD, _UNUSED), uses.get(ALL_FIELD, _UNUSED)
    key = _key(search, asked, settings) if json_reply and not search.only_counts else TopicsKey.NO
    if key is TopicsKey.UNASKED and (every or outside or is_hidden(search.indices) or not _has_text(search)):
        key = TopicsKey.NO
    facet_fields = (scoped or settings).facet_fields
    window = window_of(search, asked, facet_fields) if top or key is not TopicsKey.NO else None
    planned = Plan(search, window, all_matches_of(search, asked) if every else None, key, top, every)
    return _behind_post_filter(planned, facet_fields) if "post_filter" in search.body else planned


def _behind_post_filter(planned: Plan, facet_fields: Sequence[str]) -> Plan:
    """The plan with a `topics` key that holds nothing of the documents that `post_filter` leaves out.

    A facet on `_topics` counts those documents, as any aggregation does. So its window stays whole, and so does that
    of a selection, which may be a click on such a facet.
    """
    filters = real_filters(planned.search.body["post_filter"], facet_fields)
    if planned.window is None or filters is None:
        return planned
    if planned.top.is_aggregated:  # the key's topics would not be the facet's
        return replace(planned, key=TopicsKey.REFUSED if planned.key is TopicsKey.ASKED else TopicsKey.NO)
    filtered = replace(planned.window, body={**planned.window.body, "post_filter": filters})
    return replace(planned, filtered_window=filtered) if planned.top else replace(planned, window=filtered)


def _has_text(search: Search) -> bool:
    return bool(text_of(search.query, search.body).words)


def is_hidden(indices: tuple[str, ...]) -> bool:
    return any(name.removeprefix(".ds-").startswith(".") for name in indices)  # a data stream's own indices begin so


def _uses(body: Object) -> dict[str, FieldUse]:
    """Rewrite with stand-ins, to learn what the body uses and whether any use is left over."""
    selections: list[Selection] = []
    facets: list[Facet] = []
    rewritten = Rewriter(lambda one: _note(selections, one), lambda one: _note(facets, one)).search(body)
    if found := mentions.find(rewritten):
        raise BadRequest(_why_refused(found))
    uses = {
        field: FieldUse(
            tuple(one for one in selections if one.field == field),
            tuple({one.source.key: one.source for one in facets if one.field == field}.values()),
        )
        for field in FIELDS
    }
    for field, use in uses.items():
        if len(use.selected_keys) > MAX_KEYS:
            raise BadRequest(f"a search can select at most {MAX_KEYS} keys of [{field}]")
    return uses


def _why_refused(found: mentions.Mention) -> str:
    refusal = f"[{found.field}] cannot be used in this [{found.construct}]"
    if found.field not in FIELDS:
        return f"{refusal}. The virtual fields are [{FIELD}] and [{ALL_FIELD}], with no other suffix such as [.keyword]"
    if found.construct in selection.QUERIES:  # the query is one that selects, so its place is at fault
        place = f"inside [{found.place}]" if found.place else "where it stands"
        return f"{refusal} {place}. Put the selection in [post_filter], or in a [bool] filter of [query]"
    aggregations = "[terms]" if found.field == FIELD else "[terms], [significant_terms], [cardinality] or [composite]"
    in_a_string = "" if found.field == FIELD else ", or whole keys in a [query_string] with no other default field"
    return (
        f"{refusal}. Aggregate on it with {aggregations}. "
        f"Select with [term], [terms], [match], [match_phrase] or [exists]{in_a_string}"
    )


def _note(seen: list[Any], use: object) -> Object:
    seen.append(use)
    return {}


def _key(search: Search, asked: TopicParams, settings: Settings) -> TopicsKey:
    if asked.topics is not None:
        return TopicsKey.NO if asked.topics == "false" else TopicsKey.ASKED
    if cut := search.params.get("filter_path"):
        return TopicsKey.ASKED if filter_path.names_topics(cut) else TopicsKey.NO
    wants_no_hits = str(search.params.get("size", search.body.get("size"))) == "0"
    return (
        TopicsKey.NO if settings.mode == "opt-in" or wants_no_hits or "scroll" in search.params else TopicsKey.UNASKED
    )
