"""From a request to a plan for each of its searches. Only a template needs the cluster for that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sidecar.config.settings import Settings
from sidecar.facet import guard, mentions
from sidecar.facet.plan import Plan, plan
from sidecar.monitoring import log
from sidecar.proxy import clients
from sidecar.proxy.body import Body
from sidecar.proxy.call import Call
from sidecar.routes import rollout
from sidecar.routes.templates import Templates
from sidecar.search import request, topic_params
from sidecar.search.endpoints import Route
from sidecar.search.request import Batch
from sidecar.topics.admission.job import deadline
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError


@dataclass(frozen=True)
class Planned:
    """The request to send on, and a plan for each of its searches. One that cannot be read has no plans."""

    call: Call
    body: Body
    batch: Batch = field(default_factory=lambda: Batch(()))
    plans: Sequence[Plan] = ()
    failed: Mapping[int, str] = field(default_factory=dict)  # why a template that asked for topics gets none
    replaces_a_template: bool = False


def of_search(call: Call, route: Route, body: Body, settings: Settings) -> Planned:
    content = _json_content(call, body)
    if content is None:
        guard.check_other_format(call, body)
        return Planned(call, body)
    may_use_field = mentions.may_name_it(content)
    try:
        batch = request.parse(route, call.params, content)
        json_reply, must_ask = call.wants_json, clients.must_ask_for_topics(call)
        plans = [
            plan(s, settings, may_use_field=may_use_field, json_reply=json_reply, must_ask=must_ask)
            for s in batch.searches
        ]
        return Planned(call, body, batch, [rollout.applied(one, call, settings) for one in plans])
    except jsontext.TooDeep:
        guard.check_deep_search(content)
    except Exception as error:
        if may_use_field or isinstance(error, ApiError):
            raise
        log.failure("search not planned", error)  # a fault of ours never costs a search
    return Planned(call, body)


def of_template(
    call: Call, route: Route, body: Body, settings: Settings, templates: Templates, started: float
) -> Planned:
    """Plans the rendered search. The cluster still gets the template, unless the search uses a virtual field."""
    assert route.renders_to
    route, content, rendered = replace(route, kind=route.renders_to), _json_content(call, body), None
    if content:
        try:
            limits = deadline(settings, started), settings.upstream_timeout
            rendered = templates.render(call, route, content, *limits)
        except jsontext.TooDeep:
            guard.check_deep_search(content)
    if rendered is None:
        guard.screen_query(call, body, writes=False)
        return Planned(call, body)

    planned = of_search(rendered.call, route, Body.of(rendered.content), settings)
    failures = rendered.failures if planned.plans else {}
    plans = [Plan(one.search) if at in failures else one for at, one in enumerate(planned.plans)]
    if rendered.may_drop_a_selection and len(failures) == len(plans):  # nothing is left to send
        raise next(error for error in rendered.failures.values() if error.status == 503)
    if rendered.may_drop_a_selection or any(one.rewrites for one in plans):
        # The request goes as plain searches, so an item that was not rendered is refused in its place.
        plans = [replace(one, refusal=failures.get(at, one.refusal)) for at, one in enumerate(plans)]
        return replace(planned, plans=plans, replaces_a_template=True)
    if rendered.is_rejected:
        guard.screen_query(call, body, writes=False)
    is_asked = topic_params.parse(call.params).topics in ("true", "")
    failed = {at: error.reason for at, error in failures.items() if is_asked}
    return Planned(call, body, planned.batch, plans, failed)


def _json_content(call: Call, body: Body) -> bytes | None:
    """The search's JSON, from the body or from `?source=`. None if it is in another format."""
    if body.content == b"" and "source" in call.params:
        return call.params["source"].encode() if "json" in call.params.get("source_content_type", "") else None
    return body.content if not body.content or "json" in call.header("content-type").lower() else None
