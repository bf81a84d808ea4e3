"""urllib3's connection pool, changed where a proxy needs more of it.

The target goes out as it came, a wait ends with its caller, and a call can have a deadline.
`tests/sidecar/test_patches.py` names the insides of urllib3 on which this depends.
"""

import contextlib
import http.client
import io
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from socket import SHUT_WR, socket
from ssl import SSLContext
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import SKIP_HEADER, wait_for_read

from sidecar.proxy import watch
from sidecar.proxy.body import Payload
from sidecar.proxy.call import Call
from sidecar.wire.errors import BadRequest, CallerGone

_CONNECT_TIMEOUT = 3.0
_CLOSE_TIMEOUT = 0.5
_LOOK_FOR_THE_CALLER = 0.1  # seconds between looks
_HALF_CLOSED_WAIT = 1.0  # a caller who closed only its sending side looks gone too, and gets a reply that is this quick


class _Exchange(NamedTuple):
    target: str
    timeout: float | None
    caller_is_gone: Callable[[], bool]


# urllib3 has no way to hand this from `urlopen` to the connection.
_exchange: ContextVar[_Exchange] = ContextVar("exchange")
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextlib.contextmanager
def ending_by(deadline: float) -> Iterator[None]:
    """For calls that must be over by then. A timeout begins again with each node tried, and each byte of the reply."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def _time_until(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


class _ReaderWithDeadline(io.RawIOBase):
    def __init__(self, sock: socket, deadline: float) -> None:
        self._sock, self._reader, self._deadline = sock, sock.makefile("rb", buffering=0), deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._sock.settimeout(_time_until(self._deadline))
        with watch.waiting_for_the_cluster():
            return self._reader.readinto(buffer)

    def close(self) -> None:
        self._reader.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        if deadline := _deadline.get():
            self.fp.close()
            self.fp = io.BufferedReader(_ReaderWithDeadline(sock, deadline))


class NotConnected(Exception):
    """No byte of the request was sent, so another node may have it."""


class _Connection(HTTPConnection):
    response_class = _Response

    def connect(self) -> None:
        try:
            with watch.waiting_for_the_cluster():
                super().connect()
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise NotConnected(str(error.__cause__ or error)) from error

    def putrequest(self, method: str, url: str, *args: Any, **options: Any) -> None:
        # The connect timeout would otherwise also limit each write of a long body.
        if self.sock is None:
            self.connect()
        self.sock.settimeout(_exchange.get().timeout)
        super().putrequest(method, _exchange.get().target, *args, **options)  # `url` has been normalised

    def _encode_request(self, request: str) -> bytes:
        return request.encode("latin-1")

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        exchange = _exchange.get()
        started = time.monotonic()
        deadline = started + (exchange.timeout or float("inf"))
        with watch.waiting_for_the_cluster():
            while not wait_for_read(self.sock, max(0, min(_LOOK_FOR_THE_CALLER, deadline - time.monotonic()))):
                if time.monotonic() >= deadline:
                    raise TimeoutError
                watch.stop_if_unwanted()
                if time.monotonic() - started > _HALF_CLOSED_WAIT and exchange.caller_is_gone():
                    raise CallerGone("the caller left before the cluster answered")
        return super().getresponse()


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class Node:
    """One upstream URL."""

    def __init__(self, url: str, tls: SSLContext, size: int) -> None:
        parts = urlsplit(url)
        secure = parts.scheme == "https"
        self.url = url
        self._prefix = parts.path
        self._options: dict[str, Any] = {"ssl_context": tls} if secure else {}
        self._pool = urllib3.connection_from_url(url, maxsize=size, **self._options)
        self._pool.ConnectionCls = _SecureConnection if secure else _Connection

    def connect(self, timeout: float) -> None:
        """Open a new connection, and close it with no request sent. Raises NotConnected."""
        pool = self._pool
        connection = pool.ConnectionCls(pool.host, pool.port, timeout=timeout, **self._options)
        assert isinstance(connection, _Connection)
        with contextlib.closing(connection):
            connection.connect()
            # To close with TLS's session tickets unread would reset the connection, which the security plugin audits.
            with contextlib.suppress(OSError):
                connection.sock.settimeout(_CLOSE_TIMEOUT)
                connection.sock.shutdown(SHUT_WR)
                while connection.sock.recv(4096):
                    pass

    def open(self, call: Call, payload: Payload, timeout: float | None) -> urllib3.BaseHTTPResponse:
        """Send a request once, and return when the reply's headers are in."""
        if self._prefix and ".." in call.path.lower().replace("%2e", ".").replace("%2f", "/").split("/"):
            raise BadRequest("a path with `..` could leave the upstream's prefix")
        watch.stop_if_unwanted()
        headers = urllib3.HTTPHeaderDict()
        for name, value in call.headers:
            headers.add(name if "_" in name else name.title(), value)
        for added_by_urllib3 in ("Accept-Encoding", "User-Agent"):
            headers.setdefault(added_by_urllib3, SKIP_HEADER)
        if deadline := _deadline.get():
            timeout = max(0.001, deadline - time.monotonic())
        _exchange.set(_Exchange(self._prefix + call.target, timeout, call.caller_is_gone))
        return self._pool.urlopen(
            call.method,
            "/",
            payload,
            headers,
            retries=False,
            redirect=False,
            timeout=urllib3.Timeout(connect=min(_CONNECT_TIMEOUT, timeout or _CONNECT_TIMEOUT), read=timeout),
            preload_content=False,
            decode_content=False,
        )
