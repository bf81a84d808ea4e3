"""A request's body: streamed when it is only passed on, and read up to a limit when it is inspected."""

import contextlib
import itertools
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from wsgiref.types import WSGIEnvironment

from gunicorn.http.errors import ParseException
from werkzeug.wsgi import get_input_stream

from sidecar.proxy.allowance import Allowance
from sidecar.wire import jsontext
from sidecar.wire.errors import BadRequest, CallerGone, TooLarge

MAX_INSPECTED = 10 * 1024 * 1024
CHUNK = 64 * 1024

# For bodies over a CHUNK. Those that are still arriving have an allowance of their own, as a caller can be slow.
_ARRIVING = Allowance(100 << 20)
_WORKED_ON = Allowance(200 << 20)
_GROWTH = 16  # bytes of memory for a byte of JSON, once it is parsed and rewritten

Payload = bytes | Iterable[bytes] | None


@dataclass(frozen=True)
class Body:
    head: bytes  # as it came
    rest: Iterator[bytes] | None  # what follows `head`, if the body is past the limit
    encoding: str
    content: bytes | None  # inflated; None if it is past the limit or cannot be inflated
    too_large: bool

    @classmethod
    def of(cls, content: bytes) -> "Body":
        """A body that the sidecar wrote itself."""
        return cls(content, None, "", content, too_large=False)

    def payload(self) -> Payload:
        """The bytes as they came."""
        return (self.head or None) if self.rest is None else itertools.chain([self.head], self.rest)

    def document(self) -> jsontext.Object:
        """The parsed body, for our own routes. Elsewhere a bad body is passed on, and the cluster reports it."""
        if self.too_large:
            raise TooLarge(f"the body is over the limit of {MAX_INSPECTED >> 20} MB")
        if self.content is None:
            raise BadRequest("the body cannot be inflated; send it plain, or as gzip or deflate")
        try:
            return jsontext.loads_request(self.content)
        except ValueError as error:
            raise BadRequest(f"the body is not valid JSON in UTF-8: {error}", "parse_exception") from None


class Inflater:
    """Undoes a Content-Encoding piece by piece, so that a bomb is never held whole. Raises zlib.error."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding.strip().lower()
        self._stream = zlib.decompressobj(32 + zlib.MAX_WBITS)  # gzip or zlib, by its header

    def feed(self, data: bytes) -> Iterator[bytes]:
        if self._encoding in ("", "identity"):
            yield data
            return
        if self._encoding.removeprefix("x-") not in ("gzip", "deflate"):
            raise zlib.error("unknown encoding")
        for offset in range(0, len(data), CHUNK):
            pending = data[offset : offset + CHUNK]
            while pending:
                if self._stream.eof:  # gzip allows one member after another
                    self._stream = zlib.decompressobj(32 + zlib.MAX_WBITS)
                yield self._stream.decompress(pending, 16 * CHUNK)
                pending = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail


def stream(environ: WSGIEnvironment) -> Iterator[bytes] | None:
    """The body in chunks, or None if there is none. A cut body raises, so that it is never sent on as whole."""
    length = int(environ.get("CONTENT_LENGTH") or 0)
    has_body = length or "HTTP_TRANSFER_ENCODING" in environ
    return _chunks(get_input_stream(environ), length) if has_body else None


@contextlib.contextmanager
def inspected(environ: WSGIEnvironment) -> Iterator[Body]:
    """The body, for as long as it is worked on. A large one first waits for its share of the worker's memory."""
    encoding = environ.get("HTTP_CONTENT_ENCODING", "")
    chunks = stream(environ) or iter(())
    body = _read(chunks, encoding, CHUNK)
    with contextlib.ExitStack() as held:
        if body.too_large:
            sent = min(int(environ.get("CONTENT_LENGTH") or MAX_INSPECTED), MAX_INSPECTED)
            with _ARRIVING.take(sent + (MAX_INSPECTED if encoding else 0)):
                body = _read(itertools.chain([body.head], chunks), encoding, MAX_INSPECTED)
                held.enter_context(_WORKED_ON.take(len(body.head) + _GROWTH * len(body.content or b"")))
        yield body


def _read(chunks: Iterator[bytes], encoding: str, limit: int) -> Body:
    head = _take(chunks, limit)
    if len(head) > limit:
        return Body(head, chunks, encoding, None, too_large=True)
    try:
        content = _take(Inflater(encoding).feed(head), limit) if head else b""
    except zlib.error:
        return Body(head, None, encoding, None, too_large=False)
    too_large = len(content) > limit
    return Body(head, None, encoding, None if too_large else content, too_large)


def _take(chunks: Iterator[bytes], limit: int) -> bytes:
    taken, size = [], 0
    for chunk in chunks:
        taken.append(chunk)
        if (size := size + len(chunk)) > limit:
            break
    return b"".join(taken)


def _chunks(source: Any, missing: int) -> Iterator[bytes]:
    try:
        while chunk := source.read(CHUNK):
            missing -= len(chunk)
            yield chunk
    except (OSError, ParseException):
        raise BadRequest("the request's body stalled, or its chunks are malformed") from None
    if missing > 0:
        raise CallerGone("the request's body ended before its Content-Length")
