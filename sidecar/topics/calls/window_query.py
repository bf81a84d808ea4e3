"""Sends the searches that read a window, each in a form that the cluster and the index accept."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sidecar.config.settings import Settings
from sidecar.facet.queries import for_hits
from sidecar.monitoring import metrics
from sidecar.outcome import HitId
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.topics.calls import past_reranker
from sidecar.topics.calls.forms import CAP_NAMES, Forms, refuses_cap
from sidecar.topics.calls.own_calls import Rejected, ask, parse_hits, path
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object

STATS_GROUP = "antfacets"  # `_stats/search?groups=antfacets` gives what the windows cost

_TRIES = 8
_TOO_MANY_CLAUSES = re.compile(rb"too_many_(?:nested_)?clauses")
_BYTES_FOR_AN_ID = 10_000  # with the names of the queries that it matches
_NEEDED_BY_ANY_QUERY = ("pit", "derived", "runtime_mappings", "project_routing", "_source")
_ALL_BUT_THE_SOURCE = "took,timed_out,_shards,_clusters,hits.total," + ",".join(
    f"hits.hits.{key}" for key in ("_index", "_id", "_score", "fields", "highlight", "inner_hits", "matched_queries")
)


class NoSource(Exception):
    """An index keeps no `_source`."""


class TooManyClauses(Rejected):
    """The query passed the cluster's limit, once its words were analyzed."""


@dataclass(frozen=True)
class Page:
    hits: Mapping[HitId, Object]
    gap: str | None  # why hits may be missing


class WindowQuery:
    """For one window. Every search goes as the caller, through the caller's pipeline."""

    def __init__(
        self,
        upstream: Upstream,
        forms: Forms,
        call: Call,
        window: Window,
        indices: Sequence[str],
        settings: Settings,
        deadline: float,
    ) -> None:
        self._upstream, self._forms, self._call, self._window = upstream, forms, call, window
        self._settings, self.deadline = settings, deadline
        self._params = window.params_with(settings.preference)
        pipeline = self._params.get("search_pipeline", window.body.get("search_pipeline"))
        self._has_pipeline = pipeline is not None or "ext" in window.body
        self._is_reranked = window.is_of_all_matches and past_reranker.has_reranker(window.body)
        self._key = hash((tuple(indices), str(pipeline)))
        self._form = forms.get(self._key)
        self._reads_source = False  # in the search that is being sent
        # Of the last `top`:
        self.scores: dict[HitId, Json] = {}
        self.found_every_match = False
        self.shards = 1

    @property
    def size(self) -> int:
        reranked = past_reranker.MOST_HITS if self._is_reranked else None
        return min(filter(None, (self._settings.window, self._window.max_size, self._form.max_size, reranked)))

    @property
    def _keeps_the_query(self) -> bool:
        """Whether a search for some of the hits must still hold the caller's query, as a pipeline may read it."""
        return self._has_pipeline or self._form.pipeline_reads_query

    def top(self, asked: Object, limit: int) -> Page:
        """The window's hits, with what is `asked` of each, in at most `limit` bytes."""
        if (only := self._window.only) is not None:
            page = self.some(only, asked, (), limit) if asked and only else Page({hit: {} for hit in only}, None)
            return Page({hit: page.hits[hit] for hit in only if hit in page.hits}, page.gap)
        reply = self._send(asked, None, {}, limit)
        hits = _hits(reply)
        self.scores = {hit: found.get("_score") for hit, found in hits.items()}
        self.shards = reply.get("_shards", {}).get("total") or 1
        self.found_every_match = max(len(hits), self._expected(reply)) < self.size
        return Page(dict(list(hits.items())[: self.size]), why_incomplete(reply) or self._cut_short(reply, len(hits)))

    def ids(self) -> Page:
        return self.top({}, self.size * _BYTES_FOR_AN_ID)

    def some(self, ids: Sequence[HitId], asked: Object, joins: Sequence[Object], limit: int) -> Page:
        """What is `asked` of these hits only. `joins` ask for their inner hits."""
        reply = self._send(asked, ids, {"should": list(joins)}, limit)
        return Page(_hits(reply), why_incomplete(reply))

    def matched(self, ids: Sequence[HitId], named: Sequence[Object]) -> dict[HitId, Sequence[str]]:
        """The names of the queries that each of these hits matches. Raises TooManyClauses."""
        # Beside `match_all` they need not be run to find the hits, but only once for each hit that is returned.
        beside = {"must": {"constant_score": {"filter": {"bool": {"should": [{"match_all": {}}, *named]}}}}}
        found: dict[HitId, Object] = {}
        for start in range(0, len(ids), size := self.size):
            found |= _hits(self._send({}, ids[start : start + size], beside, size * _BYTES_FOR_AN_ID, "trial"))
        return {hit: one.get("matched_queries", ()) for hit, one in found.items()}

    def _send(
        self, asked: Object, ids: Sequence[HitId] | None, beside: Object, limit: int, purpose: str = "window"
    ) -> Json:
        """`beside` has more clauses for the `bool` query that holds the `ids`."""
        self._reads_source = "_source" in asked
        # The aggregation that gets past a reranker has neither inner hits nor source.
        needs_plain_hits = not self._is_reranked or beside.get("should") or self._reads_source
        send = self._ask if needs_plain_hits else self._ask_past_reranker
        cap_names = sorted(CAP_NAMES, key=lambda name: name != self._forms.cap_name)
        for tries_left in reversed(range(_TRIES)):
            if self._form.lacks_source and "fields" in asked:
                raise NoSource
            body = self._form.fitted(self._body(asked, ids, beside), self._settings.highlight_chars, cap_names[0])
            try:
                reply = send(body, limit, purpose)
            except TooManyClauses:
                raise
            except Rejected as error:
                if tries_left and len(cap_names) > 1 and "highlight" in body and refuses_cap(error, cap_names[0]):
                    cap_names.pop(0)
                elif not tries_left or not (self._learn(error.content) or self._guess(error, body, ids)):
                    raise
            else:
                # Of several indices, only some may have refused.
                failures = reply.get("_shards", {}).get("failures")
                has_learnt = bool(failures and tries_left) and self._learn(jsontext.dumps(failures))
                if not (has_learnt or (tries_left and self._were_folded(reply, body, ids))):
                    break
        self._forms.cap_name = cap_names[0]
        if self._form != self._forms.get(self._key):
            self._forms.put(self._key, self._form)
        return reply

    def _ask_past_reranker(self, body: Object, limit: int, purpose: str) -> Json:
        if self._form.reranker_needs_hits:
            return self._ask(body, limit, purpose)
        try:
            return past_reranker.as_hits(self._ask(past_reranker.request(body), limit, purpose))
        except Rejected as error:
            if error.cluster_status not in (400, 500):
                raise
        reply = self._ask(body, limit, purpose)  # an old reranker fails on a reply without hits
        self._form = replace(self._form, reranker_needs_hits=True)
        return reply

    def _ask(self, body: Object, limit: int, purpose: str) -> Json:
        # A pipeline's processors still see the source that is filtered out of the reply.
        is_for_a_pipeline = body["_source"] is not False and not self._reads_source
        params = {**self._params, "filter_path": _ALL_BUT_THE_SOURCE} if is_for_a_pipeline else self._params
        search = self._call.aside("POST", path(self._window.indices, "_search", params))
        try:
            content = ask(self._upstream, search, body, purpose, self.deadline, limit)
        except Rejected as error:
            if _TOO_MANY_CLAUSES.search(error.content):
                raise TooManyClauses(error.cluster_status, error.content) from None
            raise
        reply = parse_hits(content)
        if purpose == "window":
            metrics.WINDOW_BYTES.inc(len(content))
            metrics.WINDOW_TOOK.observe(reply.get("took", 0) / 1000)
        elif _TOO_MANY_CLAUSES.search(failures := jsontext.dumps(reply.get("_shards"))):  # in some of the indices
            raise TooManyClauses(400, failures)
        return reply

    def _body(self, asked: Object, ids: Sequence[HitId] | None, beside: Object) -> Object:
        body = {**self._window.body, **asked, "stats": [STATS_GROUP]}
        if self._form.pipeline_reads_source or (self._has_pipeline and "_source" in asked):
            body["_source"] = True
        if ids is None:
            return {**body, "size": self.size, "track_total_hits": self.size}
        chosen = {"bool": {"filter": [for_hits(ids)], **beside}}
        if self._keeps_the_query:
            return {**body, "post_filter": chosen, "size": len(ids), "track_total_hits": False}
        kept = {key: body[key] for key in (*_NEEDED_BY_ANY_QUERY, *asked, "stats") if key in body}
        kept |= {"size": len(ids), "track_total_hits": False}
        if "must" in beside:  # document-level security drops the names of queries in `query`, but not of these
            return {**kept, "query": {"bool": {"filter": [for_hits(ids)]}}, "post_filter": beside["must"]}
        return {**kept, "query": chosen}

    def _learn(self, refusal: bytes) -> bool:
        """False if the refusal tells nothing new."""
        before, self._form = self._form, self._form.after(refusal, self.size)
        return self._form != before

    def _guess(self, error: Rejected, body: Object, ids: Sequence[HitId] | None) -> bool:
        """An index's default pipeline cannot be seen, and may need the source or the query. False if both were sent."""
        lacks_source = body["_source"] is False or (self._reads_source and body["_source"] is not True)
        if lacks_source and error.kind == "illegal_argument_exception":
            self._form = replace(self._form, pipeline_reads_source=True)
        elif ids is not None and not self._keeps_the_query and error.cluster_status in (400, 500):
            self._form = replace(self._form, pipeline_reads_query=True)
        else:
            return False
        return True

    def _were_folded(self, reply: Json, body: Object, ids: Sequence[HitId] | None) -> bool:
        """A `collapse` processor makes one hit of all that lack its field. So the next try gives it their source."""
        expected = self._expected(reply) if ids is None else len(ids)
        if are_folded := body["_source"] is not True and len(_hits(reply)) == 1 < expected:
            self._form = replace(self._form, pipeline_reads_source=True, pipeline_collapses=True)
        return are_folded

    def _cut_short(self, reply: Json, count: int) -> str | None:
        if count < self._expected(reply) and not (self._form.pipeline_collapses and count > 1):
            return f"a search pipeline cut the window to {count} hits, as truncate_hits and collapse processors do"
        return None

    def _expected(self, reply: Json) -> int:
        """How many top hits the cluster found before its pipeline ran. 0 if the total does not tell."""
        total = reply.get("hits", {}).get("total")
        counts_hits = isinstance(total, dict) and self._window.body.keys().isdisjoint(("collapse", "retriever", "rank"))
        # Elasticsearch's total can count the matches past `terminate_after`.
        stops_early = "terminate_after" in self._window.body or "terminate_after" in self._params
        return min(total["value"], self.size) if counts_hits and not stops_early else 0


def _hits(reply: Json) -> dict[HitId, Object]:
    # `filter_path` drops an empty `hits`. A reply that has no `took` either is not a search's.
    hits = (reply.get("hits", {}) if "took" in reply else reply["hits"]).get("hits", ())
    return {HitId(hit["_index"], hit["_id"]): hit for hit in hits}


def why_incomplete(reply: Json) -> str | None:
    shards, clusters = reply.get("_shards", {}), reply.get("_clusters", {})
    if lost := shards.get("failed") or shards.get("total", 0) - shards.get("successful", 0):
        return f"the window lacks the hits of {lost} of {shards.get('total')} shards"
    if lost := sum(clusters.get(state, 0) for state in ("skipped", "partial", "failed")):
        return f"the window lacks the hits of {lost} of {clusters.get('total')} clusters, which were skipped or failed"
    return "the cluster cut the window query short" if reply.get("timed_out") else None
