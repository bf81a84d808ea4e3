"""A request as the caller sent it, and the requests that we derive from it."""

import hashlib
import re
import select
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from socket import socket
from typing import TYPE_CHECKING, Self
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

from sidecar.proxy import wsgi
from sidecar.proxy.params import foreign_in, name_of
from sidecar.wire.errors import BadRequest

if TYPE_CHECKING:
    from sidecar.proxy.logins import Login

Headers = tuple[tuple[str, str], ...]

_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade", "expect"}
)
ABOUT_THE_BODY = ("content-length", "content-encoding", "content-md5", "digest", "content-digest", "etag")
_OTHER_FORMATS = re.compile("x-ndjson|yaml|cbor|smile", re.IGNORECASE)

# Headers that say nothing of what a caller may see. Any other may be a credential, as a cookie or a tenant's name is.
_HARMLESS = frozenset(
    {
        *ABOUT_THE_BODY,
        *("content-type", "accept", "accept-encoding", "cache-control", "pragma", "priority"),
        *("x-opaque-id", "x-request-id", "request-id", "x-correlation-id", "x-request-start"),
        *("x-envoy-attempt-count", "x-envoy-expected-rq-timeout-ms"),
        *("traceparent", "tracestate", "elastic-apm-traceparent", "sentry-trace", "newrelic", "uber-trace-id"),
        *("x-amzn-trace-id", "x-amz-cf-id", "x-cloud-trace-context", "cf-ray"),
        *("b3", "x-b3-traceid", "x-b3-spanid", "x-b3-parentspanid", "x-b3-sampled", "x-b3-flags"),
        *("x-datadog-trace-id", "x-datadog-parent-id", "x-datadog-sampling-priority"),
        *("x-datadog-origin", "x-datadog-tags"),
    }
)


@dataclass(frozen=True)
class Call:
    method: str
    target: str  # path and query, byte for byte, as Latin-1
    headers: Headers = ()  # names in lower case
    caller: socket | None = None
    login: "Login | None" = field(default=None, compare=False)  # shared by a search and the calls made for it

    @classmethod
    def from_environ(cls, environ: WSGIEnvironment) -> Self:
        target = wsgi.target(environ)
        if not target.startswith("/"):
            raise BadRequest("the request line must hold a path that starts with /")
        received = end_to_end((name.lower(), value) for name, value in wsgi.headers(environ))
        chain = [value for name, value in received if name == "x-forwarded-for"]
        chain.append(environ.get("REMOTE_ADDR", "unknown"))
        call = cls(environ["REQUEST_METHOD"], target, received, wsgi.caller(environ))
        changes = {"host": None, "x-forwarded-for": ", ".join(chain)}
        # A cluster with CORS lets in a page whose origin is the `Host`. Under its own `Host` it would refuse that page.
        if call.header("origin").partition("://")[2] == call.header("host") != "":
            changes["origin"] = None
        return call.with_headers(changes)

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> str:
        return self.target.partition("?")[2]

    @cached_property
    def params(self) -> dict[str, str]:
        return dict(parse_qsl(self.query.encode("latin-1").decode(errors="replace"), keep_blank_values=True))

    @property
    def wants_json(self) -> bool:
        first_choice = self.params.get("format") or self.header("accept").partition(",")[0]
        return "json" in first_choice or not _OTHER_FORMATS.search(first_choice)

    @property
    def is_pretty(self) -> bool:
        return asks_for_pretty(self.params)

    @cached_property
    def identity(self) -> bytes:
        """Equal only for the same caller. Whatever is remembered of the cluster's answers has this in its key."""
        kept = []
        for name, value in sorted(self.headers, key=lambda header: header[0]):
            if name == "baggage":  # Sentry puts its trace here, beside members that could name a tenant
                kept += [(name, one) for one in map(str.strip, value.split(",")) if not one.startswith("sentry-")]
            elif name not in _HARMLESS:
                kept.append((name, value))
        return hashlib.sha256(ascii([kept, foreign_in(self.query)]).encode()).digest()

    def key_for(self, question: bytes) -> bytes:
        """Under which to remember an answer that only this caller may get."""
        return hashlib.sha256(self.identity + question).digest()

    def header(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key == name)

    def caller_is_gone(self) -> bool:
        if self.caller is None:
            return False
        poll = select.poll()
        try:
            poll.register(self.caller, getattr(select, "POLLRDHUP", select.POLLHUP))
        except ValueError:  # we have closed it: a window can outlast its request
            return True
        return bool(poll.poll(0))

    def with_headers(self, changes: Mapping[str, str | None]) -> Self:
        """Set headers, and remove those given as None."""
        kept = [(name, value) for name, value in self.headers if name not in changes]
        return replace(self, headers=(*kept, *((name, value) for name, value in changes.items() if value is not None)))

    def without_params(self, unwanted: Callable[[str], bool]) -> Self:
        """Remove parameters, and leave the others' bytes alone."""
        if not any(map(unwanted, self.params)):
            return self
        pairs: list[str] = []
        for pair in self.query.split("&"):
            pairs += foreign_in(pair) if unwanted(name_of(pair)) else [pair]  # `size=1;tenant=a` keeps its tenant
        kept = "&".join(pair for pair in pairs if not unwanted(name_of(pair)))
        return replace(self, target=f"{self.path}?{kept}" if kept else self.path)

    def with_own_body(self) -> Self:
        """For sending plain JSON of ours in place of the caller's body."""
        content_type, accept = self.header("content-type"), self.header("accept")
        # Elasticsearch wants a versioned media type in both headers or in neither.
        if "compatible-with" in accept and "compatible-with" not in content_type and "," not in accept:
            content_type = _OTHER_FORMATS.sub("json", accept)
        elif "json" not in content_type:
            content_type = "application/json"
        return self.with_headers({**dict.fromkeys(ABOUT_THE_BODY), "content-type": content_type})

    def as_json(self) -> Self:
        """For sending one JSON document of ours, and reading one."""
        call = self.with_own_body()
        names = ("content-type", "accept")
        return call.with_headers({name: _OTHER_FORMATS.sub("json", call.header(name)) or None for name in names})

    def aside(self, method: str, target: str) -> Self:
        """A request of our own, with the caller's credentials, other headers and foreign parameters."""
        if foreign := foreign_in(self.query):
            target += ("&" if "?" in target else "?") + "&".join(foreign)
        return replace(self.as_json(), method=method, target=target, caller=None).with_headers(
            {"accept-encoding": None}
        )


def asks_for_pretty(params: Mapping[str, str]) -> bool:
    return params.get("pretty", "false") != "false"


def end_to_end(headers: Iterable[tuple[str, str]]) -> Headers:
    """Leave out the headers that describe one connection (RFC 9110, 7.6.1)."""
    pairs = list(headers)
    named = {part.strip() for name, value in pairs if name.lower() == "connection" for part in value.lower().split(",")}
    dropped = _HOP_BY_HOP | (named - {"content-length"})
    return tuple((name, value) for name, value in pairs if name.lower() not in dropped)
