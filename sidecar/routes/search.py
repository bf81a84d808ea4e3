"""The one path of a search: parse, plan, window, cluster, rewrite, forward, attach."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import flask

from sidecar.config.settings import Settings
from sidecar.facet import guard
from sidecar.facet.plan import Plan, TopicsKey
from sidecar.facet.resolution import Resolution
from sidecar.outcome import Outcome, TopicsError
from sidecar.proxy import params, responses
from sidecar.proxy.body import Body, Payload
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Reply, Upstream
from sidecar.routes import attach, facet_failures, planning, point_in_time, report
from sidecar.routes.events import recorder
from sidecar.routes.planning import Planned
from sidecar.routes.stopwatch import Stopwatch
from sidecar.routes.templates import Templates, as_search
from sidecar.search import topic_params
from sidecar.search.endpoints import Route
from sidecar.topics.resolver import Resolver
from sidecar.topics.scheduler import Scheduler
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError

_BODY_IN_THE_URL = ("source", "source_content_type")
_HELD_BYTES = 1 << 20  # a reply up to this size is edited whole, so that one that breaks off can still become a 502


@dataclass(frozen=True)
class Exchange:
    """The cluster's reply. `content` takes the place of its body, unless it is None."""

    reply: Reply
    content: bytes | Iterator[bytes] | None = None

    def whole(self) -> bytes:
        if self.content is None:
            return self.reply.content()
        return self.content if isinstance(self.content, bytes) else b"".join(self.content)

    def response(self) -> flask.Response:
        return responses.relay(self.reply) if self.content is None else responses.edited(self.reply, self.content)


@dataclass(frozen=True)
class SearchHandler:
    settings: Settings
    upstream: Upstream
    scheduler: Scheduler
    resolver: Resolver
    templates: Templates
    exports: point_in_time.Exports = field(default_factory=point_in_time.Exports)

    def __post_init__(self) -> None:
        recorder.export_zeros(self.settings)

    def run(self, call: Call, route: Route, body: Body, started: float) -> Exchange:
        call = self.upstream.with_login(call)
        try:
            return self._run(call, route, body, started)
        except ApiError:
            if call.login and call.login.refusal:  # a caller who is not logged in needs the cluster's challenge
                return Exchange(call.login.refusal())
            raise

    def _run(self, call: Call, route: Route, body: Body, started: float) -> Exchange:
        topic_params.parse(call.params)  # a malformed parameter gets 400, whatever the body is
        guard.check_url(call)
        if body.too_large:
            return Exchange(self._send(call.without_params(params.is_ours), guard.screen_large_search(call, body)))
        if route.renders_to:
            planned = planning.of_template(call, route, body, self.settings, self.templates, started)
        else:
            planned = planning.of_search(call, route, body, self.settings)
        planned = replace(planned, call=planned.call.without_params(params.is_ours))
        if all(one.passes_untouched for one in planned.plans) and not planned.failed:
            return Exchange(self._send(planned.call, planned.body.payload()))
        if planned.replaces_a_template:
            timeout = self.settings.upstream_timeout
            if refusal := self.templates.refusal_to_run(call, is_multi=planned.batch.is_multi, timeout=timeout):
                return Exchange(refusal)
        exchange = self._with_topics(planned, started)
        is_one_template = planned.replaces_a_template and not planned.batch.is_multi
        if is_one_template and exchange.content and exchange.reply.status == 200:
            return replace(exchange, content=as_search.with_status(planned.call, exchange.reply, exchange.content))
        return exchange

    def _with_topics(self, planned: Planned, started: float) -> Exchange:
        call, batch = planned.call, planned.batch
        exports = self.exports.of(call, planned.plans)
        plans = point_in_time.in_exports(planned.plans, exports)
        stopwatch = Stopwatch(started)
        # With credentials that may be wrong, a search that can go first does. Its time is not taken from the budget.
        sent_first = None
        if self.upstream.logins.is_in_doubt(call.login) and not any(one.rewrites for one in plans):
            sent_first = self._forward(planned, {}, stopwatch)
            if sent_first.reply.status != 200:
                return sent_first
            started = time.monotonic() - stopwatch.added()
        resolve = self.resolver.start(call, plans, started)
        for at, reason in planned.failed.items():
            outcome = Outcome.of(TopicsError("failed", reason), self.settings.algorithm)
            resolve[at] = partial(Resolution, replace(plans[at], key=TopicsKey.ASKED), outcome)

        # A search that uses a virtual field needs its topics first. Any other runs beside its window.
        early = {at: resolve[at]() for at, one in enumerate(plans) if one.rewrites}
        for one in early.values():
            # An item is refused in its place in the reply, if that is JSON.
            if one.refusal and not (call.wants_json if batch.is_multi else one.cluster_may_know_better):
                report.searches([one], stopwatch.added())
                raise one.refusal
        exchange = sent_first or self._forward(planned, early, stopwatch)
        exchange, early = self._retried(planned, early, exchange, stopwatch)
        if exchange.reply.status != 200:
            return exchange
        if exports and exchange.content:
            with stopwatch.paused():
                head, content = point_in_time.peeked(exchange.content, whole=batch.is_multi)
            if self.exports.are_outdated(exports, head, is_multi=batch.is_multi):
                return self._with_topics(planned, time.monotonic() - stopwatch.added())
            exchange = replace(exchange, content=content)

        answers = [early.get(at) or resolve[at]() for at in range(len(plans))]
        return self._attached(planned, answers, exchange, stopwatch)

    def _retried(
        self, planned: Planned, sent: dict[int, Resolution], exchange: Exchange, stopwatch: Stopwatch
    ) -> tuple[Exchange, dict[int, Resolution]]:
        """The last reply and what was sent for it, after trying again wherever our rewriting may have failed it."""
        call, batch = planned.call, planned.batch
        # One invalid item fails a whole `_msearch`, where it would have failed alone as a template.
        if planned.replaces_a_template and batch.is_multi and call.wants_json and exchange.reply.status == 400:
            exchange = Exchange(exchange.reply, exchange.whole())
            with stopwatch.paused():
                invalid = self.templates.invalid(call, batch, self.settings.upstream_timeout)
            if invalid:
                refused = {at: Plan(planned.plans[at].search, refusal=why) for at, why in invalid.items()}
                sent = sent | {at: Resolution(plan, None) for at, plan in refused.items()}
                exchange = self._forward(planned, sent, stopwatch)
        lighter = facet_failures.without_keys(sent, exchange.content, is_multi=batch.is_multi)
        if lighter:
            sent = sent | lighter
            exchange = self._forward(planned, sent, stopwatch)
        return exchange, sent

    def _attached(
        self, planned: Planned, answers: Sequence[Resolution], exchange: Exchange, stopwatch: Stopwatch
    ) -> Exchange:
        """The reply with its topics. The searches are counted in the metrics once the last byte is edited."""
        call, batch, reply, content = planned.call, planned.batch, exchange.reply, exchange.content
        with contextlib.ExitStack() as at_the_end:
            at_the_end.callback(lambda: report.searches(answers, stopwatch.added()))
            if not batch.is_multi and answers[0].refusal:  # the cluster accepted the search, so our refusal stands
                raise answers[0].refusal
            watch = attach.Watch(stopwatch.added, recorder.Recorder(self.settings, call).answered)
            is_elasticsearch = bool(reply.header("x-elastic-product"))
            if not isinstance(content, Iterator):
                whole = content and attach.attach(
                    call, batch, answers, content, watch, is_elasticsearch=is_elasticsearch
                )
                return Exchange(reply, whole)
            chunks = stopwatch.from_the_cluster(content)
            edited = attach.attach_to_stream(call, batch, answers, chunks, watch, is_elasticsearch=is_elasticsearch)
            if isinstance(edited, Iterator):  # it is edited as it is sent, and that counts too
                edited = stopwatch.to_the_caller(edited, at_the_end.pop_all().close)
            return Exchange(reply, edited)

    def _forward(self, planned: Planned, early: Mapping[int, Resolution], stopwatch: Stopwatch) -> Exchange:
        """The reply, with its body if we may have to read that."""
        outgoing = _outgoing(planned, {at: one.body() for at, one in early.items()})
        has_facets = any(one.has_facets for one in planned.plans)
        with stopwatch.paused():
            reply = self._send(*outgoing)
            if "json" not in reply.header("content-type") or not (reply.status == 200 or has_facets):
                return Exchange(reply)
            # The items of an `_msearch` fail one by one, and one that a facet has failed is sent again.
            is_held = planned.batch.is_multi and any(one.all.is_aggregated for one in planned.plans)
            return Exchange(reply, reply.content() if is_held else reply.content_or_chunks(_HELD_BYTES))

    def _send(self, call: Call, payload: Payload) -> Reply:
        return self.upstream.send(call, payload, "search", self.settings.upstream_timeout)


def _outgoing(planned: Planned, bodies: Mapping[int, jsontext.Object]) -> tuple[Call, Payload]:
    """`bodies` holds the rewritten searches, by their position in the request."""
    call = responses.for_editing(planned.call)
    if attach.needs_whole_reply(call, planned.batch, planned.plans):
        call = call.without_params("filter_path".__eq__)
    if not bodies:
        return call, planned.body.payload()
    return call.with_own_body().without_params(_BODY_IN_THE_URL.__contains__), planned.batch.encode(bodies)
