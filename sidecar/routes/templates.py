"""Search templates. The cluster renders each as the caller, and what comes out is planned like any other search."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from cachetools import LRUCache, TTLCache

from sidecar import jsontext
from sidecar.errors import ApiError
from sidecar.facet import mentions
from sidecar.jsontext import Object
from sidecar.outcome import Trouble
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search import request
from sidecar.search.endpoints import Route
from sidecar.search.request import Batch
from sidecar.topics.calls import own_calls
from sidecar.topics.calls.own_calls import Rejected

_REMEMBER_SECONDS = 5
_RENDERED_FROM = ("id", "source", "params")
_BESIDE_THE_TEMPLATE = ("explain", "profile", "search_pipeline")
# The cluster takes these parameters with a template and then ignores them, as the template is the whole body.
_IGNORED_PARAMS = frozenset(
    {
        *("q", "df", "analyzer", "analyze_wildcard", "default_operator", "lenient", "from", "size", "sort", "explain"),
        *("version", "seq_no_primary_term", "timeout", "terminate_after", "track_scores", "track_total_hits", "stats"),
        *("stored_fields", "docvalue_fields", "_source", "_source_includes", "_source_excludes"),
        *("suggest_field", "suggest_text", "suggest_size", "suggest_mode", "source", "source_content_type"),
    }
)


@dataclass(frozen=True)
class Rendered:
    """The request as it would be without templates."""

    call: Call
    content: bytes
    failures: Mapping[int, ApiError]  # by the search's number. It has an empty body in `content`


class Templates:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._use_a_field: LRUCache[str, bool] = LRUCache(1024)  # ids of stored templates
        self._may_not_render: TTLCache[bytes, bool] = TTLCache(1024, _REMEMBER_SECONDS)  # callers
        self._lock = threading.Lock()

    def render(self, call: Call, route: Route, content: bytes, deadline: float) -> Rendered:
        """Raises ApiError if a template that is known to use a virtual field cannot be rendered."""
        templates = request.parse(route, {}, content)
        bodies: dict[int, Object] = {}
        failures: dict[int, ApiError] = {}
        ask = cache(lambda template: self._ask(call, jsontext.loads(template), deadline))
        for number, search in enumerate(templates.searches):
            try:
                bodies[number] = ask(jsontext.dumps(search.body))
            except Trouble as trouble:
                bodies[number], failures[number] = {}, _as_error(trouble)
                with self._lock:
                    is_needed = str(search.body.get("id")) in self._use_a_field
                if is_needed and failures[number].status == 503:  # sent as it is, its selection would be dropped
                    raise failures[number] from None
        return Rendered(_without_template(call), _encoded(templates, bodies), failures)

    def _ask(self, call: Call, template: Object, deadline: float) -> Object:
        if not template or template.keys() - {*_RENDERED_FROM, *_BESIDE_THE_TEMPLATE}:
            raise Rejected(400, b"")
        asked = {key: template[key] for key in _RENDERED_FROM if key in template}
        with self._lock:
            if call.identity in self._may_not_render:
                raise Rejected(403, b"")
        try:
            reply = own_calls.ask(self._upstream, call.aside("POST", "/_render/template"), asked, "lookup", deadline)
        except Rejected as error:
            if error.cluster_status == 403:
                with self._lock:
                    self._may_not_render[call.identity] = True
            raise
        body = own_calls.parse(reply)
        if not isinstance(body, dict) or not isinstance(body := body.get("template_output"), dict):
            raise Trouble("failed", "the reply is not a search")
        if "id" in template and mentions.may_name_it(reply) and mentions.find(body):
            with self._lock:
                self._use_a_field[str(template["id"])] = True
        kept = {key: value for key, value in body.items() if key not in ("explain", "profile")}  # as the cluster does
        return kept | {key: template[key] for key in _BESIDE_THE_TEMPLATE if template.get(key)}


def _without_template(call: Call) -> Call:
    plain = call.without_params(_IGNORED_PARAMS.__contains__).with_own_body()
    path = plain.path.rstrip("/").rpartition("/")[0]
    return replace(plain, method="POST", target=f"{path}?{plain.query}" if plain.query else path)


def _encoded(templates: Batch, bodies: Mapping[int, Object]) -> bytes:
    return templates.encode(bodies) if bodies else b""


def _as_error(trouble: Trouble) -> ApiError:
    reason = "the search template could not be rendered"
    if not isinstance(trouble, Rejected):
        return ApiError(503, "topics_unavailable_exception", f"{reason}: `_render/template` gave no answer")
    reason = f"{reason}: `_render/template` got {trouble.cluster_status}"
    if trouble.cluster_status in (400, 401, 404):  # the search itself would get the same
        return ApiError(trouble.cluster_status, trouble.kind or "illegal_argument_exception", reason)
    return ApiError(503, "topics_unavailable_exception", reason)
