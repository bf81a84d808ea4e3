"""The one path of a search: parse, plan, window, cluster, rewrite, forward, attach."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import flask

from sidecar import jsontext, log
from sidecar.errors import ApiError
from sidecar.proxy import responses
from sidecar.proxy.body import Body, Payload
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Reply, Upstream
from sidecar.search import answer, guard, options, report, request, uses
from sidecar.search.answer import Answer
from sidecar.search.plan import Plan, plan
from sidecar.search.request import Batch
from sidecar.search.routes import Route
from sidecar.settings import Settings
from sidecar.topics.finder import Finder, Pending

_NOT_JSON = re.compile("yaml|cbor|smile", re.IGNORECASE)
_BODY_IN_THE_URL = ("source", "source_content_type")


@dataclass(frozen=True)
class Exchange:
    """The cluster's reply. `content` takes the place of its body, unless it is None."""

    reply: Reply
    content: bytes | None = None

    def response(self) -> flask.Response:
        return responses.relay(self.reply) if self.content is None else responses.edited(self.reply, self.content)


@dataclass(frozen=True)
class Searches:
    settings: Settings
    upstream: Upstream
    finder: Finder

    def run(self, call: Call, route: Route, body: Body) -> Exchange:
        started = time.monotonic()
        options.parse(call.params)
        guard.check_url(call)
        params, call = call.params, call.without_params(options.is_ours)
        if body.too_large:
            return Exchange(self._send(call, guard.screen_large_search(body)))
        content = _json_content(call, body)
        batch = None if content is None else _parse(route, params, content)
        if content is None or batch is None:
            return Exchange(self._send(call, body.payload()))
        plans = self._plan(call, batch, may_use_field=uses.may_name_it(content))
        if not any(one.window or one.refusal for one in plans):
            return Exchange(self._send(call, body.payload()))
        return self._with_topics(call, batch, body, plans, started)

    def _plan(self, call: Call, batch: Batch, *, may_use_field: bool) -> list[Plan]:
        try:
            json_reply = _wants_json(call)
            return [plan(s, self.settings, may_use_field=may_use_field, json_reply=json_reply) for s in batch.searches]
        except ApiError:
            raise
        except Exception as error:
            if may_use_field:
                raise
            log.failure("search not planned", error)  # a fault of ours never costs a search
            return []

    def _with_topics(self, call: Call, batch: Batch, body: Body, plans: Sequence[Plan], started: float) -> Exchange:
        pending = self.finder.start(call, plans, started)

        # A search that uses the field needs its topics first. Any other runs beside its window.
        early = {at: _answer(one, pending[at]) for at, one in enumerate(plans) if one.rewrites}
        can_refuse_one = batch.is_multi and _wants_json(call)
        for one in early.values():
            if one.refusal and not can_refuse_one and (batch.is_multi or not one.needs_the_cluster):
                report.searches([one], time.monotonic() - started)
                raise one.refusal
        bodies = {at: one.body() for at, one in early.items()}
        outgoing, payload = _outgoing(call, batch, body, bodies)

        sent = time.monotonic()
        reply = self._send(outgoing, payload)
        if reply.status != 200:
            return Exchange(reply)
        is_json = "json" in reply.header("content-type")
        content = reply.content() if is_json else None
        in_the_cluster = time.monotonic() - sent

        answers = [early.get(at) or _answer(one, pending[at]) for at, one in enumerate(plans)]
        try:
            if not batch.is_multi and answers[0].refusal:
                raise answers[0].refusal
            added = time.monotonic() - started - in_the_cluster
            return Exchange(reply, content and _attach(call, batch, answers, content, added))
        finally:
            report.searches(answers, time.monotonic() - started - in_the_cluster)

    def _send(self, call: Call, payload: Payload) -> Reply:
        return self.upstream.send(call, payload, "search", self.settings.upstream_timeout)


def _json_content(call: Call, body: Body) -> bytes | None:
    """The search's JSON, from the body or from `?source=`. None if it is in another format."""
    if body.content == b"" and "source" in call.params:
        return call.params["source"].encode() if "json" in call.params.get("source_content_type", "") else None
    return body.content if not body.content or "json" in call.header("content-type").lower() else None


def _parse(route: Route, params: dict[str, str], content: bytes) -> Batch | None:
    try:
        return request.parse(route, params, content)
    except jsontext.TooDeep:
        guard.check_deep_search(content)
    except ValueError:
        pass  # the cluster gives its own answer
    return None


def _answer(planned: Plan, pending: Pending | None) -> Answer:
    return Answer(planned, pending.outcome() if pending else None)


def _outgoing(call: Call, batch: Batch, body: Body, bodies: dict[int, jsontext.Object]) -> tuple[Call, Payload]:
    call = responses.for_editing(call)
    if _is_cut_here(call):
        call = call.without_params("filter_path".__eq__)
    if not bodies:
        return call, body.payload()
    return call.with_own_body().without_params(_BODY_IN_THE_URL.__contains__), batch.encode(bodies)


def _is_cut_here(call: Call) -> bool:
    """The cluster's `filter_path` could cut away the buckets and the items that we need to see."""
    return bool(call.params.get("filter_path")) and _wants_json(call)


def _wants_json(call: Call) -> bool:
    return not _NOT_JSON.search(call.params.get("format") or call.header("accept"))


def _attach(call: Call, batch: Batch, answers: Sequence[Answer], content: bytes, added: float) -> bytes:
    pretty = call.params.get("pretty", "false") != "false"
    try:
        if not content.lstrip().startswith(b"{") or not content.rstrip().endswith(b"}"):
            raise ValueError("the reply is not a JSON object")
        if batch.is_multi:
            content = answer.attach_each(answers, content, added, pretty=pretty)
        else:
            content = answers[0].attach(content, added, pretty=pretty)
        if _is_cut_here(call):
            content = answer.cut(content, call.params["filter_path"], multi=batch.is_multi, pretty=pretty)
    except Exception as error:
        if any(one.plan.rewrites for one in answers):
            raise
        log.failure("topics not attached", error)
    return content
