"""`/shop/_doc/_search` and its like: a search on Elasticsearch 7, and a document with an odd id everywhere else.

Passed on as a document, a search's `must_not` on a virtual field would exclude nothing. Rewritten as a search, a
document would be stored with other content than was sent. So the cluster is asked which of the two it takes it for.
"""

import time
from dataclasses import replace

from sidecar.facet import mentions
from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy.body import Body
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.endpoints import Route
from sidecar.search.window import INDEX_PARAMS
from sidecar.topics.calls import own_calls
from sidecar.wire.errors import ApiError


def as_search(upstream: Upstream, call: Call, route: Route, body: Body, timeout: float) -> Route | None:
    """The request's route as a search, if it may use a virtual field and the cluster will run it as one."""
    may_use_field = body.content is None or mentions.may_name_it(body.content + ascii(call.params).encode())
    if route.if_typed and may_use_field and _has_types(upstream, call, route, timeout):
        return replace(route, kind=route.if_typed)
    return None


def _has_types(upstream: Upstream, call: Call, route: Route, timeout: float) -> bool:
    """Whether `GET /shop/_doc/_count` counts. On any other cluster it reads a document, so it changes nothing."""
    index_params = {name: call.params[name] for name in INDEX_PARAMS if name in call.params}
    probe = call.aside("GET", own_calls.path(route.indices, "_doc/_count", index_params))
    try:
        reply = own_calls.parse(own_calls.ask(upstream, probe, None, "lookup", time.monotonic() + timeout))
    except TopicsError as error:
        if error.unresolved is not Unresolved.REJECTED:
            reason = "the cluster did not say whether this path is a search; for a search, leave `_doc` out"
            raise ApiError(503, "topics_unavailable_exception", reason) from None
        # There is no such document or index, or the caller may not read it.
        return False
    return "count" in reply
