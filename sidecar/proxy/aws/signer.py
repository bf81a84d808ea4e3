"""Signature Version 4, as the last change to a request."""

import hashlib
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import IO
from urllib.parse import urlsplit

import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from sidecar.proxy.aws.credentials import Renewed
from sidecar.proxy.aws.unsigned import ready_to_sign
from sidecar.proxy.body import CHUNK, Payload
from sidecar.proxy.call import ABOUT_THE_BODY, Call
from sidecar.proxy.pool import Node
from sidecar.wire.errors import ApiError

_HELD_BYTES = 1 << 20  # a larger body waits on disk
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

_credentials = cache(Renewed)  # `check` makes several signers


class Signer:
    def __init__(self, region: str, service: str) -> None:
        self._region, self._service = region, service
        self.credentials = _credentials(region)

    def sender(self, call: Call, payload: Payload, timeout: float | None) -> Callable[[Node], urllib3.BaseHTTPResponse]:
        """Reads the body to its end, to hash it. The signature is made later, as it names the node that gets it."""
        call = ready_to_sign(call)
        if isinstance(payload, bytes | None):
            sha256 = hashlib.sha256(payload or b"").hexdigest()
        else:
            file, sha256 = _spooled(payload)
            call, payload = call.with_headers({"content-length": str(file.tell())}), _replayed(file)

        def send_to(node: Node) -> urllib3.BaseHTTPResponse:
            signed = self._signed(call, sha256, node.url)
            return _without_token(node.open(signed, payload, timeout), signed)

        return send_to

    def _signed(self, call: Call, sha256: str, url: str) -> Call:
        """Only `host` and our own headers are signed, as a load balancer may change the others."""
        parts = urlsplit(url)
        host = parts.netloc.lower().removesuffix(_DEFAULT_PORTS[parts.scheme])
        request = AWSRequest(call.method, url + call.target, {"host": host, "x-amz-content-sha256": sha256})
        SigV4Auth(self.credentials.current(), self._service, self._region).add_auth(request)
        return call.with_headers({name.lower(): value for name, value in request.headers.items()})


def _without_token(response: urllib3.BaseHTTPResponse, signed: Call) -> urllib3.BaseHTTPResponse:
    """When AWS refuses a signature, it quotes the signed headers. The caller must not see our session token."""
    token = signed.header("x-amz-security-token").encode()
    if response.status != 403 or not token:
        return response
    content = response.read(decode_content=True).replace(token, b"(hidden)")
    response.release_conn()
    headers = {name: value for name, value in response.headers.items() if name.lower() not in ABOUT_THE_BODY}
    return urllib3.HTTPResponse(io.BytesIO(content), headers, 403, reason=response.reason, preload_content=False)


def _spooled(chunks: Iterable[bytes]) -> tuple[IO[bytes], str]:
    file, digest = tempfile.SpooledTemporaryFile(_HELD_BYTES), hashlib.sha256()  # noqa: SIM115
    try:
        for chunk in chunks:
            file.write(chunk)
            digest.update(chunk)
        file.flush()
    except OSError as error:
        reason = f"the body must be stored before it is signed, and the sidecar's disk refused it: {error.strerror}"
        raise ApiError(503, "spool_exception", reason) from None
    return file, digest.hexdigest()


def _replayed(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, CHUNK), b"")
