"""Signature Version 4, as the last change to a request."""

import contextlib
import hashlib
import io
from collections.abc import Callable, Iterator
from functools import cache
from urllib.parse import urlsplit

import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from sidecar.monitoring import log, metrics
from sidecar.proxy.aws import refusals
from sidecar.proxy.aws.credentials import Renewed
from sidecar.proxy.aws.spool import spooled
from sidecar.proxy.aws.unsigned import ready_to_sign
from sidecar.proxy.body import Payload
from sidecar.proxy.call import ABOUT_THE_BODY, Call
from sidecar.proxy.pool import Node

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

_credentials = cache(Renewed)  # `check` makes several signers


class Signer:
    def __init__(self, region: str, service: str) -> None:
        self._region, self._service = region, service
        self.credentials = _credentials(region)

    @contextlib.contextmanager
    def sender(
        self, call: Call, payload: Payload, timeout: float | None
    ) -> Iterator[Callable[[Node], urllib3.BaseHTTPResponse]]:
        """Reads the body to its end, to hash it. The signature is made later, as it names the node that gets it."""
        call = ready_to_sign(call)
        with contextlib.ExitStack() as held:
            if isinstance(payload, bytes | None):
                sha256 = hashlib.sha256(payload or b"").hexdigest()
            else:
                payload, size, sha256 = held.enter_context(spooled(payload))
                call = call.with_headers({"content-length": str(size)})

            def send_to(node: Node) -> urllib3.BaseHTTPResponse:
                signed = self._signed(call, sha256, node.url)
                response = node.open(signed, payload, timeout)
                return self._refusal(response, signed) if response.status in (401, 403) else response

            yield send_to

    def _signed(self, call: Call, sha256: str, url: str) -> Call:
        """Only `host` and our own headers are signed, as a load balancer may change the others."""
        parts = urlsplit(url)
        host = parts.netloc.lower().removesuffix(_DEFAULT_PORTS[parts.scheme])
        request = AWSRequest(call.method, url + call.target, {"host": host, "x-amz-content-sha256": sha256})
        SigV4Auth(self.credentials.current(), self._service, self._region).add_auth(request)
        return call.with_headers({name.lower(): value for name, value in request.headers.items()})

    def _refusal(self, response: urllib3.BaseHTTPResponse, signed: Call) -> urllib3.BaseHTTPResponse:
        """The same reply without our session token, which AWS quotes among the signed headers."""
        content = response.read(decode_content=True)
        response.release_conn()
        if refusals.is_of_the_signature(response.status, content):
            metrics.UPSTREAM_ERRORS.labels("signature").inc()
            log.failure("refused by AWS", reason=refusals.SIGNATURE_REFUSED)  # its own words quote the request
            self.credentials.refused()
        if token := signed.header("x-amz-security-token").encode():
            content = content.replace(token, b"(hidden)")
        headers = {name: value for name, value in response.headers.items() if name.lower() not in ABOUT_THE_BODY}
        return urllib3.HTTPResponse(
            io.BytesIO(content), headers, response.status, reason=response.reason, preload_content=False
        )
