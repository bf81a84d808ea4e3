"""What a search needs of us, worked out before any I/O."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from sidecar.errors import ApiError, BadRequest
from sidecar.facet import mentions
from sidecar.facet.rewrite import Rewriter
from sidecar.facet.terms_facet import TermsFacet
from sidecar.jsontext import Object
from sidecar.search import filter_path, text, topic_params
from sidecar.search.endpoints import names_indices
from sidecar.search.request import Search
from sidecar.search.selection import FIELD, Selection
from sidecar.search.topic_params import TopicParams
from sidecar.search.window import Window, window_of
from sidecar.settings import Settings

MAX_KEYS = 256


class TopicsKey(Enum):
    """Whether the reply gets the top-level key `topics`."""

    NO = auto()
    UNASKED = auto()
    ASKED = auto()


@dataclass(frozen=True)
class Plan:
    """With no window and no refusal, the search passes untouched."""

    search: Search
    window: Window | None = None
    key: TopicsKey = TopicsKey.NO
    selections: tuple[Selection, ...] = ()
    has_facets: bool = False
    refusal: ApiError | None = None

    @property
    def rewrites(self) -> bool:
        return bool(self.selections or self.has_facets or self.refusal)

    @property
    def selected_keys(self) -> set[str]:
        return {key for chosen in self.selections for key in chosen.keys or ()}


def plan(search: Search, settings: Settings, *, may_use_field: bool = True, json_reply: bool = True) -> Plan:
    """`may_use_field` is False if the bytes cannot hold `_topics`, which saves a walk through the body."""
    asked = topic_params.parse(search.params)
    try:
        return _plan(search, settings, asked, may_use_field=may_use_field, json_reply=json_reply)
    except BadRequest as refusal:
        return Plan(search, refusal=refusal)


def _plan(search: Search, settings: Settings, asked: TopicParams, *, may_use_field: bool, json_reply: bool) -> Plan:
    selections, has_facets = _uses(search.body) if may_use_field else ((), False)
    if has_facets and not json_reply:
        raise BadRequest(f"an aggregation on [{FIELD}] needs a reply in JSON")
    # A point in time names no index. Whether it is outside is found out later, and it gets the general `facet_fields`.
    scoped = settings.for_indices(search.indices)
    outside = scoped is None and "pit" not in search.body
    if outside and selections:
        raise BadRequest(f"[{FIELD}] cannot be selected outside the setting `indices`")

    key = _key(search, asked, settings) if json_reply and not search.only_counts else TopicsKey.NO
    if key is TopicsKey.UNASKED and (outside or is_hidden(search.indices) or not text.find(search.query).words):
        key = TopicsKey.NO
    is_needed = key is not TopicsKey.NO or selections or has_facets
    if not is_needed or not all(map(names_indices, search.indices)):  # the cluster refuses such a name
        return Plan(search)
    return Plan(search, window_of(search, asked, (scoped or settings).facet_fields), key, selections, has_facets)


def is_hidden(indices: tuple[str, ...]) -> bool:
    return any(name.removeprefix(".ds-").startswith(".") for name in indices)  # a data stream's own indices begin so


def _uses(body: Object) -> tuple[tuple[Selection, ...], bool]:
    """Rewrite with stand-ins, to learn what the body uses and whether any use is left over."""
    selections: list[Selection] = []
    facets: list[TermsFacet] = []
    rewritten = Rewriter(lambda one: _note(selections, one), lambda one: _note(facets, one)).search(body)
    if where := mentions.find(rewritten):
        raise BadRequest(
            f"[{FIELD}] cannot be used in this [{where}]. It supports the [terms] aggregation, and [term], [terms], "
            "[match], [match_phrase] and [exists] queries, outside [nested] and other joins"
        )
    if len({key for chosen in selections for key in chosen.keys or ()}) > MAX_KEYS:
        raise BadRequest(f"a search can select at most {MAX_KEYS} keys of [{FIELD}]")
    return tuple(selections), bool(facets)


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
