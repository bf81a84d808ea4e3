"""Finds the events of one request, counts them and writes them."""

import itertools
from collections.abc import Iterator

from sidecar.config.settings import Settings
from sidecar.facet import ordering, other_facets
from sidecar.facet.aggregations import reading
from sidecar.facet.resolution import Resolution
from sidecar.monitoring import log, metrics
from sidecar.proxy.call import Call
from sidecar.routes import rollout
from sidecar.routes.events import file, ubi
from sidecar.routes.events.ubi import Event
from sidecar.search import dsl, selection
from sidecar.search.request import Search
from sidecar.search.selection import FIELDS, Selection
from sidecar.wire.jsontext import Json, Object, listed

_COUNTERS = {"topics_shown": metrics.TOPICS_SHOWN, "topic_selected": metrics.TOPICS_SELECTED}
_OFFERED = ("complete", "capped")  # under another status, a facet only repeats the keys that the caller sent


def export_zeros(settings: Settings) -> None:
    """So that a rate sees the first event of each kind."""
    for pattern in settings.indices or "*":
        metrics.TOPICS_SHOWN.labels("topics", pattern)
        for counter, field in itertools.product(_COUNTERS.values(), FIELDS):
            counter.labels(field, pattern)


class Recorder:
    def __init__(self, settings: Settings, call: Call) -> None:
        self._settings, self._call = settings, call
        self._seen: set[Event] = set()  # a frontend may send an `_msearch` of several searches for one page

    def answered(self, answer: Resolution, aggregations: Object, reply: bytes) -> None:
        """For each search that succeeded. `aggregations` are as the caller gets them. `reply` may be only its end."""
        try:
            for event in _events(answer, aggregations) if _is_first_page(answer.plan.search) else ():
                if event not in self._seen:
                    self._seen.add(event)
                    self._record(event, answer.plan.search.body, reply)
        except Exception as error:
            log.failure("events not recorded", error)  # a fault of ours never costs a search

    def _record(self, event: Event, body: Object, reply: bytes) -> None:
        _COUNTERS[event.action].labels(event.field, self._settings.pattern_of(event.indices)).inc()
        if self._settings.events:
            file.append(self._settings.events, ubi.line(event, body, reply, self._caller()))

    def _caller(self) -> str:
        """Returns what `share_by` tells callers apart by, unless even a hash of that could give away a password."""
        share_by = self._settings.share_by or ""
        return "" if share_by.lower().endswith("authorization") else rollout.caller(self._call, share_by or None)


def _is_first_page(search: Search) -> bool:
    start = str(search.params.get("from", search.body.get("from") or 0))
    is_later = bool(start.strip("+0.")) or bool(search.body.get("search_after"))
    return not (is_later or search.only_counts or "scroll" in search.params)


def _events(answer: Resolution, aggregations: Object) -> Iterator[Event]:
    plan = answer.plan
    if plan.passes_untouched:
        return
    indices, words = answer.indices, plan.words
    clicks = list(_clicks(plan.search.body)) if plan.top.selections or plan.all.selections else []
    for field in FIELDS:
        if clicked := {key for one in clicks if one.field == field for key in one.keys or ()}:
            yield Event("topic_selected", indices, field, tuple(sorted(clicked)), words)
    shown: dict[str, dict[str, None]] = {}
    for field, key in _bucket_keys(plan.search.body, aggregations):
        if key is not None:  # as in the bucket that `composite` has for documents without text
            shown.setdefault(field, {})[key] = None
    in_the_key = answer.in_the_key
    if in_the_key and in_the_key.top.topics and not plan.withheld:
        shown["topics"] = dict.fromkeys(topic.label for topic in in_the_key.top.topics)
    for field, keys in shown.items():
        yield Event("topics_shown", indices, field, tuple(keys), words)


def _clicks(body: Object) -> Iterator[Selection]:
    """The selections that narrow the hits to their keys: not those that exclude, only weigh, or are only counted."""

    def visit(query: Json, *, is_excluded: bool) -> Iterator[Selection]:
        kind, inner = dsl.split(query)
        if not is_excluded and (chosen := selection.read(kind, inner)):
            yield chosen
        for child, role in dsl.children(kind, inner):
            if role is not dsl.Role.WEIGHS:
                yield from visit(child, is_excluded=is_excluded != (role is dsl.Role.EXCLUDES))

    for query in (body.get("query"), body.get("post_filter"), *({"knn": one} for one in listed(body.get("knn")))):
        yield from visit(query, is_excluded=False)


def _bucket_keys(holder: Json, results: Object) -> Iterator[tuple[str, str]]:
    """The field and key of each bucket of a facet, at any depth, in the order of the reply."""
    for name, asked in dsl.sub_aggregations(holder).items():
        result = results.get(ordering.result_key(results, name))
        if not isinstance(result, dict):
            continue
        if (field := reading.field_of(asked)) and _offers_a_first_page(asked, result):
            for key in (bucket["key"] for bucket in result.get("buckets", ())):
                yield field, next(iter(key.values())) if isinstance(key, dict) else key  # as `composite` has it
        for bucket in other_facets.buckets_of(result) if dsl.sub_aggregations(asked) else ():
            if isinstance(bucket, dict) and bucket.get("doc_count") != 0:  # a histogram may have thousands of those
                yield from _bucket_keys(asked, bucket)


def _offers_a_first_page(asked: Object, result: Object) -> bool:
    return result["meta"]["topics"]["status"] in _OFFERED and not asked.get("composite", {}).get("after")
