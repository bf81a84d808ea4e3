"""Keeps a search with wrong credentials to one failed login, however many calls the sidecar makes for it.

A cluster may lock an account, or block an address, after a few failed logins. So calls run side by side only for
credentials that it has lately accepted. With any others, one call goes first, and its 401 answers all the rest.
"""

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cachetools import TTLCache

from sidecar.proxy.call import Call
from sidecar.wire.errors import Silent

if TYPE_CHECKING:
    from sidecar.proxy.upstream import Reply

_ACCEPTED_SECONDS = 60
_MOST_CALLERS = 10_000
_CLUSTERS_CHALLENGE = re.compile(r'realm="(OpenSearch Security|security)"')  # the second is Elasticsearch's


@dataclass(eq=False)
class Login:
    """What the calls for one request know of its credentials."""

    credentials: bytes  # their hash
    is_tried: bool = False
    refusal: "Callable[[], Reply] | None" = None  # returns a copy of the cluster's 401
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, request: Call) -> "Login":
        # The caller's address is no credential, and would only make more calls wait.
        return cls(request.with_headers({"x-forwarded-for": None}).identity)

    @contextlib.contextmanager
    def alone(self, timeout: float | None) -> Iterator[None]:
        """Waits until no other call is trying the credentials."""
        if not self._lock.acquire(timeout=timeout or -1):
            raise Silent("the cluster did not answer in time")
        try:
            yield
        finally:
            self._lock.release()


class Logins:
    """The credentials that the cluster has lately accepted."""

    def __init__(self) -> None:
        self._accepted: TTLCache[bytes, bool] = TTLCache(_MOST_CALLERS, _ACCEPTED_SECONDS)
        self._lock = threading.Lock()

    def is_in_doubt(self, login: Login | None) -> bool:
        """True if the credentials have been neither tried for this request, nor lately accepted."""
        with self._lock:
            return login is not None and not login.is_tried and login.credentials not in self._accepted

    def send(self, call: Call, send: Callable[[], "Reply"], timeout: float | None, *, is_own: bool) -> "Reply":
        """The reply that `send` gets, or the 401 that an earlier call for the same request got."""
        login = call.login
        if login is None:
            reply = send()
            if reply.status == 401:
                self._forget(Login.of(call))
            return reply
        if self.is_in_doubt(login):
            with login.alone(timeout):
                if not login.is_tried:
                    try:
                        return self._noted(call, login, send(), is_own=is_own, is_first=True)
                    finally:
                        login.is_tried = True
        if login.refusal:
            return login.refusal()
        return self._noted(call, login, send(), is_own=is_own, is_first=False)

    def _noted(self, call: Call, login: Login, reply: "Reply", *, is_own: bool, is_first: bool) -> "Reply":
        """The reply, once we have learnt from it whether the credentials work."""
        if reply.status == 401:
            self._forget(login)
            # A gateway may want a login for `_field_caps`, and yet let anyone search. The cluster's own 401 is the
            # same for every path, and a password that fails at its first use is most likely wrong.
            is_clusters = _CLUSTERS_CHALLENGE.search(reply.header("www-authenticate"))
            if not is_own or is_clusters or (is_first and call.header("authorization")):
                login.refusal = reply.kept()
                return login.refusal()
        elif reply.status == 403 and not is_own:
            self._forget(login)  # so that the next search goes first, and no window query is refused beside it
        elif reply.status == 200 and (is_first or not is_own):
            with self._lock:
                self._accepted[login.credentials] = True
        return reply

    def _forget(self, login: Login) -> None:
        with self._lock:
            self._accepted.pop(login.credentials, None)
