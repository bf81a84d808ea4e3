"""The setting `hide_nodes`: keeps a client that discovers the cluster's nodes from going round the sidecar."""

import re
from urllib.parse import unquote

import flask

from sidecar.proxy import responses
from sidecar.proxy.body import Payload
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.wire import jsontext

# `/_nodes/http`, `/_nodes/_all/http` or `/_nodes/_local/http,os`. Plain `/_nodes` and the statistics stay true.
_DISCOVERY = re.compile(r"/_nodes(/(?!(stats|usage)/)[^/]+)?/([^/]+,)?http(,[^/]+)?/?")
_ENDS_IN_A_PORT = re.compile(r":\d+$")


def is_discovery(call: Call) -> bool:
    return call.method == "GET" and call.wants_json and bool(_DISCOVERY.fullmatch(unquote(call.path)))


def answer(request: flask.Request, call: Call, payload: Payload, upstream: Upstream) -> flask.Response:
    """The cluster's reply, in which every node has the address by which the caller reached us."""
    reply = upstream.send(responses.for_editing(call), payload, "pass")
    if reply.status != 200 or "json" not in reply.header("content-type"):
        return responses.relay(reply)
    document = jsontext.loads(reply.content())
    for node in document.get("nodes", {}).values():
        if "publish_address" in node.get("http", {}):
            node["http"]["publish_address"] = _own_address(request)
    return responses.edited(reply, jsontext.dumps(document, pretty=call.is_pretty))


def _own_address(request: flask.Request) -> str:
    """The caller's `Host`, with a port, as clients cannot read an address without one."""
    host = request.headers.get("Host") or request.host
    if _ENDS_IN_A_PORT.search(host):
        return host
    scheme = request.headers.get("X-Forwarded-Proto", request.scheme).partition(",")[0].strip().lower()
    return f"{host}:{443 if scheme == 'https' else 80}"
