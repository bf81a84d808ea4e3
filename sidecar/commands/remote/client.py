"""Asks the cluster, and turns a call that failed into advice."""

import json
import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from sidecar.commands.remote import credentials
from sidecar.commands.remote.findings import Failure
from sidecar.config.settings import Settings
from sidecar.proxy.aws import refusals
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError, Silent
from sidecar.wire.jsontext import Object

_WRONG_HOST = (62, 64)  # OpenSSL's codes for a certificate that lacks the host's name, or its address
_OUT_OF_DATE = (9, 10)
_FOR_AWS = "Check --aws-region, --aws-service, this machine's clock, and that the access policy lets this role in."
_FOR_SERVERLESS = (
    "Give this role `aoss:ReadDocument` on the index in the collection's data access policy, and `aoss:APIAccessAll` "
    "in IAM. A wrong --aws-region or clock, or expired credentials, get the same answer."
)
_TO_RESOLVE = "the data access policy must grant `aoss:DescribeIndex`"


class Unreachable(Failure):
    """No call can succeed, whatever index it is for."""


class ClusterReply(NamedTuple):
    status: int
    body: Object  # empty unless it is a JSON object

    @classmethod
    def of(cls, status: int, content: bytes) -> "ClusterReply":
        try:
            body = json.loads(content)  # as plain numbers: nothing here is passed on
        except ValueError:
            body = None
        return cls(status, body if isinstance(body, dict) else {})

    def __str__(self) -> str:
        error = self.body.get("error")
        cause = (error.get("root_cause") or [error])[0] if isinstance(error, dict) else {}
        # The reason for a 401 may quote the credentials.
        reason = cause.get("reason") if self.status != 401 else None
        return f"{self.status} ({str(reason)[:300]})" if reason else str(self.status)


@dataclass
class Client:
    settings: Settings
    authorization: str | None

    def __post_init__(self) -> None:
        self.upstream = Upstream(self.settings)

    @property
    def caller(self) -> Call:
        """Stands for a frontend's request."""
        return Call("GET", "/").with_headers({"authorization": self.authorization})

    def ask(self, path: str, body: Object | None = None, /, **params: str) -> ClusterReply:
        call = self.caller.aside("POST" if body else "GET", f"{path}?{urlencode(params)}" if params else path)
        try:
            reply = self.upstream.send(
                call, jsontext.dumps(body) if body else None, "check", self.settings.upstream_timeout
            )
            answer = ClusterReply.of(reply.status, reply.content())
        except ApiError as error:
            raise Unreachable("Cluster", f"{', '.join(self.settings.upstream)}: {error.reason}", _cure(error)) from None
        if self.upstream.signer and refusals.is_of_serverless(answer.body):
            if path.startswith("/_resolve/"):  # `learn` can do without it
                return ClusterReply(answer.status, {"error": {"reason": _TO_RESOLVE}})
            raise Failure("Access", "OpenSearch Serverless refused the call (403 Forbidden)", _FOR_SERVERLESS)
        # The cluster's own refusals have an `error`. These come from AWS, which stands before it.
        if self.upstream.signer and answer.status in (401, 403) and "error" not in answer.body:
            said = str(answer.body.get("message") or answer.body.get("Message") or "no reason given")
            raise Unreachable(
                "Access", f"AWS refused the call ({answer.status}): {' '.join(said.split())[:200]}", _FOR_AWS
            )
        if answer.status != 401 or self.upstream.signer:
            return answer
        if self.authorization:
            raise Unreachable("Access", "the cluster refused the credentials (401)", f"Correct them. {credentials.HOW}")
        self.authorization = credentials.prompted()
        if not self.authorization:
            raise Unreachable("Access", "the cluster asks for credentials (401)", credentials.HOW)
        return self.ask(path, body, **params)


def _cure(error: ApiError) -> str:
    if isinstance(error, Silent):
        return "See to the cluster's health and load, or raise --upstream-timeout."
    for cause in _causes(error):
        match cause:
            case ssl.SSLCertVerificationError() if cause.verify_code in _WRONG_HOST:
                return "Use a host name that the cluster's certificate lists, or reissue it with this one."
            case ssl.SSLCertVerificationError() if cause.verify_code in _OUT_OF_DATE:
                return "Renew the cluster's certificate, or correct this machine's clock."
            case ssl.SSLCertVerificationError():
                return "Give the CA that signed the cluster's certificate with --upstream-ca FILE."
            case ssl.SSLError() if "CERTIFICATE" in (getattr(cause, "reason", None) or ""):
                return "The cluster wants a client certificate that it trusts: see --upstream-cert."
            case ssl.SSLError():
                return "This port may not speak TLS. Try http:// in --upstream."
            case socket.gaierror():
                return "The host name is not known here. Correct it in --upstream."
            case ConnectionRefusedError():
                return "Nothing listens there. Start the cluster, or correct the host and port in --upstream."
            case TimeoutError():
                return "Correct the host in --upstream, or open the firewall between this machine and it."
    return "If the port speaks TLS, use https:// in --upstream. It must be the HTTP port, usually 9200, not 9300."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
