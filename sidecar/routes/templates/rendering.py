"""Has the cluster render a request's templates, and decides what a failure to render costs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sidecar.facet import mentions
from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Reply, Upstream
from sidecar.routes.templates import as_search, invalid_items
from sidecar.routes.templates.unrendered import SOURCE_KEYS, Unrendered
from sidecar.search import request
from sidecar.search.endpoints import Route
from sidecar.search.request import Batch
from sidecar.search.selection import ALL_FIELD
from sidecar.threads import Helpers
from sidecar.topics.calls import own_calls
from sidecar.topics.calls.own_calls import ANSWER_SECONDS, REFUSAL_SECONDS, Rejected
from sidecar.topics.memo import Memo
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError, Forbidden
from sidecar.wire.jsontext import Object

RENDER = "indices:data/read/search/template/render"
_MAY_NOT_RENDER = f"the caller lacks the cluster permission `{RENDER}`"

# A template that renders to no valid search. The cluster checks the right to run templates, and then runs nothing.
_IDLE_TEMPLATE = b'{"source":{"antfacets_is_only_asking":0}}\n'
_RENDERED_FROM = ("id", *SOURCE_KEYS, "params")

Outputs = dict[bytes, Object | TopicsError]  # by the template's JSON


@dataclass(frozen=True)
class Rendered:
    """The request as it would be without templates."""

    call: Call
    content: bytes
    failures: Mapping[int, ApiError]  # by the search's number. It has an empty body in `content`
    may_drop_a_selection: bool  # if the templates that failed are sent as they are
    is_rejected: bool  # for some template, so that nothing is known of what it selects


class Templates:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._unrendered = Unrendered(upstream)
        self._helpers = Helpers("templates")
        self._may_not_render: Memo[bool] = Memo(1024, REFUSAL_SECONDS)
        self._may_run: Memo[bool] = Memo(1024, ANSWER_SECONDS)

    def render(self, call: Call, route: Route, content: bytes, deadline: float, timeout: float) -> Rendered:
        """`deadline` is the budget's. Calls without which the request would be lost get `timeout` seconds more."""
        batch = request.parse(route, {}, content)
        templates = [jsontext.dumps(search.body) for search in batch.searches]
        outputs = self._render_each(call, list(dict.fromkeys(templates)), deadline)
        forbidden = [template for template, output in outputs.items() if _is_forbidden(output)]
        if forbidden and self._unrendered.show_a_field(call, forbidden, time.monotonic() + timeout):
            raise Forbidden(f"a search template that names a virtual field must be rendered, but {_MAY_NOT_RENDER}")
        may_drop_a_selection = self._make_up_for_failures(call, outputs, time.monotonic() + timeout)
        bodies: dict[int, Object] = {}
        failures: dict[int, ApiError] = {}
        for number, output in enumerate(map(outputs.__getitem__, templates)):
            if isinstance(output, TopicsError):
                bodies[number], failures[number] = {}, _as_error(output)
            else:
                bodies[number] = output
        plain = as_search.call(call, {} if batch.is_multi else bodies[0])
        is_rejected = len(_unavailable(outputs)) < sum(isinstance(output, TopicsError) for output in outputs.values())
        return Rendered(plain, batch.encode(bodies) if bodies else b"", failures, may_drop_a_selection, is_rejected)

    def refusal_to_run(self, call: Call, *, is_multi: bool, timeout: float) -> Reply | None:
        """The cluster's 403, if the caller may not run templates. A plain search in their place would get in."""
        if self._may_run.get(call, call.path):
            return None
        body = b"{}\n" + _IDLE_TEMPLATE if is_multi else _IDLE_TEMPLATE
        reply = self._upstream.send(call.aside(call.method, call.path), body, "lookup", timeout)
        if reply.status in (401, 403):
            return reply
        reply.content()
        self._may_run.put(call, call.path, True)
        return None

    def invalid(self, msearch: Call, batch: Batch, timeout: float) -> dict[int, ApiError]:
        """By their numbers, the rendered items for which the cluster refuses a whole `_msearch`."""
        errors = self._helpers.each(
            lambda item: invalid_items.error_in(self._upstream, msearch, item, timeout), batch.items()
        )
        return {number: error for number, error in enumerate(errors) if error}

    def _make_up_for_failures(self, call: Call, outputs: Outputs, deadline: float) -> bool:
        """Renders the late templates again if that saves a search. True if one that still fails may select."""
        if not (failed := _unavailable(outputs)):
            return False
        may_select = self._unrendered.may_select(call, failed, deadline)
        # A selection on `_topics` needs a window, for which the budget is spent by now. But one rewritten search
        # makes a plain `_msearch` of the request, and that needs every item.
        is_rewritten = any(mentions.find(output) for output in outputs.values() if not isinstance(output, TopicsError))
        if is_rewritten or any(ALL_FIELD in fields for fields in may_select.values()):
            late = [template for template, error in failed.items() if error.unresolved is Unresolved.LATE]
            outputs |= self._render_each(call, late, deadline)
        return any(may_select[template] for template in _unavailable(outputs))

    def _render_each(self, call: Call, templates: Sequence[bytes], deadline: float) -> Outputs:
        def output(template: bytes) -> Object | TopicsError:
            try:
                return self._ask(call, jsontext.loads(template), deadline)
            except TopicsError as error:
                return error

        return dict(zip(templates, self._helpers.each(output, templates), strict=True))

    def _ask(self, call: Call, template: Object, deadline: float) -> Object:
        if not template or template.keys() - {*_RENDERED_FROM, *as_search.BESIDE_THE_TEMPLATE}:
            raise Rejected(400, b"")
        asked = {key: template[key] for key in _RENDERED_FROM if key in template}
        if self._may_not_render.get(call, RENDER):
            raise Rejected(403, b"")
        try:
            reply = own_calls.ask(self._upstream, call.aside("POST", "/_render/template"), asked, "lookup", deadline)
        except Rejected as error:
            if error.cluster_status == 403:
                self._may_not_render.put(call, RENDER, True)
            raise
        body = own_calls.parse(reply)
        if not isinstance(body, dict) or not isinstance(body := body.get("template_output"), dict):
            raise TopicsError("failed", "the reply is not a search")
        return as_search.body(template, body)


def _is_forbidden(output: Object | TopicsError) -> bool:
    return isinstance(output, Rejected) and output.cluster_status in (401, 403)  # a gateway may say either


def _unavailable(outputs: Outputs) -> dict[bytes, TopicsError]:
    """Not those that were rejected: then the caller may not render, or the search itself is refused in the same way."""
    failed = {template: output for template, output in outputs.items() if isinstance(output, TopicsError)}
    return {template: one for template, one in failed.items() if one.unresolved is not Unresolved.REJECTED}


def _as_error(error: TopicsError) -> ApiError:
    reason = "the search template could not be rendered"
    if not isinstance(error, Rejected):
        return ApiError(503, "topics_unavailable_exception", f"{reason}: `_render/template` gave no answer")
    if error.cluster_status == 403:
        return Forbidden(f"{reason}: `_render/template` got 403, as {_MAY_NOT_RENDER}")
    reason = f"{reason}: `_render/template` got {error.cluster_status}"
    if error.cluster_status in (400, 401, 404):  # the search itself would get the same
        return ApiError(error.cluster_status, error.kind or "illegal_argument_exception", reason)
    return ApiError(503, "topics_unavailable_exception", reason)
