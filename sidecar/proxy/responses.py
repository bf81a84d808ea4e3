"""Answers to the caller: the cluster's reply relayed or edited, or JSON of our own."""

import errno
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import flask
from werkzeug.datastructures import Headers
from werkzeug.http import parse_accept_header

from sidecar.monitoring import log
from sidecar.proxy.call import ABOUT_THE_BODY, Call, asks_for_pretty
from sidecar.proxy.upstream import Reply
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError


class _Verbatim(flask.Response):
    """A response to which Werkzeug adds no header, and in which it corrects none."""

    default_mimetype = None

    def get_wsgi_headers(self, environ: Any) -> Headers:
        return self.headers


def relay(reply: Reply) -> flask.Response:
    """The reply byte for byte, streamed."""
    chunks = reply.chunks()
    first = next(chunks, b"")  # a reply that breaks before this can still become a 502
    return _Verbatim(_rest(first, chunks), _status_line(reply), list(reply.headers), direct_passthrough=True)


def for_editing(call: Call) -> Call:
    """Ask only for an encoding that `edited` can write again."""
    accepted = call.header("accept-encoding")
    if not accepted:
        return call
    return call.with_headers({"accept-encoding": "gzip" if parse_accept_header(accepted)["gzip"] else "identity"})


def edited(reply: Reply, content: bytes | Iterator[bytes]) -> flask.Response:
    """The reply's status and headers around another body, which is streamed if it comes in pieces."""
    headers = [(name, value) for name, value in reply.headers if name.lower() not in ABOUT_THE_BODY]
    if reply.header("content-encoding") == "gzip":
        content = b"".join(_gzipped([content])) if isinstance(content, bytes) else _gzipped(content)
        headers.append(("content-encoding", "gzip"))
    if isinstance(content, bytes):
        return _Verbatim(content, _status_line(reply), headers)
    return _Verbatim(_rest(b"", filter(None, content)), _status_line(reply), headers, direct_passthrough=True)


def own(value: jsontext.Json, status: int = 200) -> flask.Response:
    content = jsontext.dumps(value, pretty=asks_for_pretty(flask.request.args))
    return flask.Response(content, status, {"X-Content-Type-Options": "nosniff"}, mimetype="application/json")


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    stream = zlib.compressobj(level=1, wbits=16 + zlib.MAX_WBITS)
    yield from map(stream.compress, pieces)
    yield stream.flush()


def _status_line(reply: Reply) -> str:
    return f"{reply.status} {reply.response.reason or ''}"


def _rest(first: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield first
        yield from chunks
    except ApiError as error:
        log.failure("reply cut", reason=error.reason)
        # On this error gunicorn drops the connection without ending the body, so the caller sees the cut.
        raise ConnectionResetError(errno.ECONNRESET, error.reason) from None
