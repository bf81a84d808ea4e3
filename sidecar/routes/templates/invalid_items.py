"""An item that the cluster cannot parse fails alone in an `_msearch/template`, but fails the whole of an `_msearch`.

The error does not say which item it is about. So each is sent again, followed by one that is sure to be invalid. The
cluster reports the first of the two that it cannot parse, and runs neither.
"""

from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError, BadRequest

_UNKNOWN_KEY = b"antfacets_is_only_parsing"
_INVALID_ITEM = b'{}\n{"%b":0}\n' % _UNKNOWN_KEY


def error_in(upstream: Upstream, msearch: Call, item: bytes, timeout: float) -> ApiError | None:
    """What the cluster says against the item's two lines, if anything."""
    call = msearch.without_params("filter_path".__eq__)
    reply = upstream.send(call, item + _INVALID_ITEM, "lookup", timeout)
    content = reply.content()
    if reply.status != 400 or _UNKNOWN_KEY in content:
        return None
    try:
        error = jsontext.loads(content)["error"]
        return BadRequest(error["reason"], error["type"])
    except (ValueError, LookupError, TypeError):  # a gateway's own refusal
        return None
