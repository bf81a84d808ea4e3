"""What the window queries cost the cluster."""

import io
import re
from typing import NamedTuple

import urllib3

from sidecar.proxy.body import Payload
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Reply, Upstream

_TOOK = re.compile(rb'"took"\s*:\s*(\d+)')


class Cost(NamedTuple):
    ms: int = 0  # by the cluster's own `took`
    size: int = 0  # bytes of the replies


class Meter(Upstream):
    _cost = Cost()

    def send(self, call: Call, payload: Payload, purpose: str, timeout: float | None = None) -> Reply:
        reply = super().send(call, payload, purpose, timeout)
        if purpose != "window":
            return reply
        content = reply.content()
        took = _TOOK.search(content)
        self._cost = Cost(self._cost.ms + (int(took[1]) if took else 0), self._cost.size + len(content))
        return Reply(urllib3.HTTPResponse(io.BytesIO(content), status=reply.status, preload_content=False))

    def take(self) -> Cost:
        """The cost since the last call."""
        cost, self._cost = self._cost, Cost()
        return cost
