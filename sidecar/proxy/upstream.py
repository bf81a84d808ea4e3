"""The cluster: its nodes, failing over between them, and what a failed call means."""

import contextlib
import io
import itertools
import ssl
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import urllib3
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError

from sidecar.config.settings import Settings, SettingsError
from sidecar.monitoring import log, metrics
from sidecar.proxy.aws import refusals
from sidecar.proxy.body import CHUNK, Payload
from sidecar.proxy.call import Call, Headers, end_to_end
from sidecar.proxy.logins import Login, Logins
from sidecar.proxy.pool import Node, NotConnected
from sidecar.wire.errors import ApiError, Silent, Unreachable

if TYPE_CHECKING:
    from sidecar.proxy.aws.signer import Signer

T = TypeVar("T")

# Our own calls get little time, so their timeout says more of the query than of the node.
_OWN_PURPOSES = ("window", "lookup", "trial")


@dataclass(frozen=True)
class Reply:
    """A reply whose body is still to be read, once, by one of its methods."""

    response: urllib3.BaseHTTPResponse

    @property
    def status(self) -> int:
        return self.response.status

    @property
    def headers(self) -> Headers:
        return end_to_end(self.response.headers.items())

    def header(self, name: str) -> str:
        return self.response.headers.get(name, "")

    def chunks(self, *, inflated: bool = False) -> Iterator[bytes]:
        """The body as it arrives."""
        with self._reading():
            while chunk := self.response.read1(CHUNK, decode_content=inflated):
                yield chunk
            self.response.read(decode_content=inflated)  # a reply with no body is only over once it has been read

    def content(self) -> bytes:
        """The whole body, inflated."""
        with self._reading():
            return self.response.read(decode_content=True)

    def content_or_chunks(self, limit: int) -> bytes | Iterator[bytes]:
        """The whole body if it ends within `limit` bytes, or else all of it as it arrives. Both are inflated."""
        chunks, head, size = self.chunks(inflated=True), [], 0
        for chunk in chunks:
            head.append(chunk)
            if (size := size + len(chunk)) > limit:
                return itertools.chain(head, chunks)
        return b"".join(head)

    def kept(self) -> Callable[[], "Reply"]:
        """A function that returns a new copy of this reply each time. The whole body is held."""
        content, headers = b"".join(self.chunks()), urllib3.HTTPHeaderDict(self.headers)
        status, reason = self.status, self.response.reason
        return lambda: Reply(
            urllib3.HTTPResponse(io.BytesIO(content), headers, status, reason=reason, preload_content=False)
        )

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except HTTPError as error:
            raise _failure(error) from error
        finally:
            self.response.close()  # closes the connection, unless it went back to the pool at the body's end
            self.response.release_conn()


class Upstream:
    def __init__(self, settings: Settings) -> None:
        tls = _tls_context(settings)
        self._nodes = [Node(url, tls, settings.threads) for url in settings.upstream]
        self._current = 0
        self._is_answering = True  # False from a call that got no reply, until one does
        self.signer = _signer(settings)
        self.logins = Logins()

    def with_login(self, request: Call) -> Call:
        """The request of a search, such that it and the calls made for it cause one failed login at most."""
        return request if self.signer else replace(request, login=Login.of(request))

    def check_reachable(self, timeout: float) -> None:
        """Raises ApiError if no node can be reached, or if AWS refuses our signature.

        A request without credentials would be a failed login, for which the cluster may block our address. So we only
        open a connection. A node that hangs accepts one too, so after a call that got no reply we send `OPTIONS`,
        for which neither OpenSearch nor Elasticsearch wants a login.
        """
        if self.signer:
            reply = self.send(Call("GET", "/"), None, "ready", timeout)
            if refusals.is_of_the_signature(reply.status, reply.content()):
                raise Unreachable(refusals.SIGNATURE_REFUSED)
            return
        if not self._is_answering:
            self.send(Call("OPTIONS", "/"), None, "ready", timeout).content()
            return
        started = time.monotonic()
        try:
            self._on_any_node(lambda node: node.connect(timeout), "ready")
        except NotConnected as error:
            raise _failure(error) from error
        metrics.UPSTREAM.labels("ready").observe(time.monotonic() - started)

    def send(self, call: Call, payload: Payload, purpose: str, timeout: float | None = None) -> Reply:
        """Send a request, and return when the reply begins. `purpose` labels the metrics.

        A call with a `timeout` only reads, so it is sent again if its connection breaks. No other call ever is.
        """
        send = partial(self._send, call, payload, purpose, timeout)
        return self.logins.send(call, send, timeout, is_own=purpose in _OWN_PURPOSES)

    def _send(self, call: Call, payload: Payload, purpose: str, timeout: float | None) -> Reply:
        started = time.monotonic()
        try:
            try:
                response = self._open(call, payload, purpose, timeout)
            except ProtocolError as error:
                if not timeout or not isinstance(payload, bytes | None) or _timed_out(error):
                    raise
                response = self._open(call, payload, purpose, timeout)
        except (NotConnected, HTTPError) as error:
            if purpose not in _OWN_PURPOSES and not isinstance(error, NotConnected):
                self._is_answering = False
            raise _failure(error) from error
        self._is_answering = True
        metrics.UPSTREAM.labels(purpose).observe(time.monotonic() - started)
        return Reply(response)

    def _open(self, call: Call, payload: Payload, purpose: str, timeout: float | None) -> urllib3.BaseHTTPResponse:
        if self.signer:
            with self.signer.sender(call, payload, timeout) as send_to:
                return self._on_any_node(send_to, purpose)
        return self._on_any_node(lambda node: node.open(call, payload, timeout), purpose)

    def _on_any_node(self, action: Callable[[Node], T], purpose: str) -> T:
        """The action's result on the first node that can be reached. We stay with a node until it fails."""
        count, first = len(self._nodes), self._current
        for tried in range(1, count + 1):
            node = self._nodes[(first + tried - 1) % count]
            try:
                return action(node)
            except (NotConnected, HTTPError) as error:
                if purpose not in _OWN_PURPOSES or not _timed_out(error):
                    self._current = (first + tried) % count
                if tried == count or not isinstance(error, NotConnected):
                    raise
                log.failure("failing over", upstream=node.url, reason=str(error))
        raise AssertionError("there is always a node")


def _timed_out(error: Exception) -> bool:
    return isinstance(error, ReadTimeoutError) or isinstance(error.args[-1], TimeoutError)


def _failure(error: Exception) -> ApiError:
    if isinstance(error, NotConnected):
        metrics.UPSTREAM_ERRORS.labels("unreachable").inc()
        return Unreachable(f"the cluster cannot be reached: {error}")
    if _timed_out(error):
        metrics.UPSTREAM_ERRORS.labels("timeout").inc()
        return Silent("the cluster did not answer in time")
    metrics.UPSTREAM_ERRORS.labels("cut").inc()
    cause = f": {error}" if isinstance(error, urllib3.exceptions.SSLError) else ""
    return Unreachable(f"the connection to the cluster broke before its reply was complete{cause}")


def _signer(settings: Settings) -> "Signer | None":
    if not settings.aws_region:
        return None
    try:
        from sidecar.proxy.aws.signer import Signer
    except ModuleNotFoundError:
        raise SettingsError("aws_region: signing needs botocore. Install the extra `antfacets[aws]`") from None
    return Signer(settings.aws_region, settings.aws_service)


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.upstream_ca)
    except OSError as error:
        raise SettingsError(f"upstream_ca: not a readable PEM file of certificates: {error}") from None
    if settings.upstream_ca:
        # Python 3.13 refuses a CA that states no key usage, and Elasticsearch generates such a one. The chain, the
        # dates and the host name are checked all the same.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if settings.upstream_cert:
        load_certificate(context, settings, "upstream_cert", "upstream_key")
    return context


def load_certificate(context: ssl.SSLContext, settings: Settings, certificate: str, key: str) -> None:
    """Load the files that two settings name."""
    try:
        context.load_cert_chain(getattr(settings, certificate), getattr(settings, key), password="")
    except OSError as error:
        raise SettingsError(f"{certificate}, {key}: not a PEM certificate with its unencrypted key: {error}") from None
