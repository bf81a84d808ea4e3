"""One call of our own to the cluster, which ends by a deadline. Every way in which it can fail is a `TopicsError`."""

import re
import time
from collections.abc import Mapping, Sequence
from urllib.parse import quote, urlencode

import pydantic_core

from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.pool import ending_by
from sidecar.proxy.upstream import Upstream
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError, Silent
from sidecar.wire.jsontext import Json, Object

# For how long a lookup's answer is remembered. A refusal lasts longer, as each one goes into the audit log.
ANSWER_SECONDS = 5
REFUSAL_SECONDS = 180

_MAX_BYTES = 64_000_000


class Rejected(TopicsError):
    """The cluster answered with an error."""

    def __init__(self, status: int, content: bytes) -> None:
        # Its message can quote the query, so only its type is repeated.
        found = re.search(rb'"type"\s*:\s*"([a-z_]{1,60})"', content)
        self.kind = found[1].decode() if found else None
        self.cluster_status = status
        self.content = content
        reason = f"the window query got {status}" + (f" ({self.kind})" if self.kind else "")
        super().__init__(
            "failed", reason, Unresolved.REJECTED if status < 500 and status != 429 else Unresolved.UNAVAILABLE
        )


class Oversized(TopicsError):
    """The reply passed its limit, and the rest of it was not read."""

    def __init__(self, limit: int) -> None:
        super().__init__("skipped", f"the hits' text is over the limit of {limit / 1e6:.0f} MB for a window")


def ask(
    upstream: Upstream, call: Call, body: Object | None, purpose: str, deadline: float, limit: int = _MAX_BYTES
) -> bytes:
    chunks, size = [], 0
    try:
        with ending_by(deadline):
            reply = upstream.send(call, None if body is None else jsontext.dumps(body), purpose, _time_left(deadline))
        for chunk in reply.chunks(inflated=True):
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                raise Oversized(limit)
    except Silent:
        raise TopicsError("failed", "the window query did not finish within the budget", Unresolved.LATE) from None
    except ApiError as error:
        raise TopicsError("failed", f"the window query failed: {error.reason}") from None
    if reply.status != 200:
        raise Rejected(reply.status, b"".join(chunks))
    return b"".join(chunks)


def parse(content: bytes) -> Json:
    try:
        return jsontext.loads(content)
    except ValueError:
        raise TopicsError("failed", "the reply to the window query is not JSON") from None


def parse_hits(content: bytes) -> Json:
    """The same as `parse` in a third of the time, for a reply whose numbers need not keep their spelling."""
    try:
        return pydantic_core.from_json(content, cache_strings="keys")
    except ValueError:  # such as a comment or a lone surrogate, which the cluster gives back as it was indexed
        return parse(content)


def path(indices: Sequence[str], endpoint: str, params: Mapping[str, str]) -> str:
    prefix = f"/{quote(','.join(indices), safe=',*', errors='replace')}" if indices else ""
    return f"{prefix}/{endpoint}?{urlencode(params, errors='replace')}".removesuffix("?")


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise Silent("no time is left")
    return left
