"""The sidecar's credentials for AWS. botocore can block while it renews them, so a thread does that, never a search."""

import os
import threading
import time

import botocore.session
from botocore.credentials import Credentials, ReadOnlyCredentials
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from sidecar.config.settings import SettingsError
from sidecar.monitoring import log

_LOOK_EVERY = 5.0  # seconds. botocore renews credentials some minutes before they end, and otherwise answers at once
_SURELY_VALID = 60.0  # seconds after botocore gave them
_FIRST_WAIT = 15.0  # under the 30 s after which gunicorn kills a silent worker


class Renewed:
    def __init__(self, region: str) -> None:
        """Starts no thread, so it may precede a fork. Raises SettingsError if there are no credentials."""
        self._region = region
        self._lock = threading.Lock()
        self._were_refused = threading.Event()
        self._renewing_in: int | None = None  # a process id
        try:
            source = self._find()
            self._method = source.method
            self._keep(source)
        except Exception as error:
            raise SettingsError(
                f"aws_region: no credentials for AWS: {_describe(error)}. "
                "Give this process a role, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            ) from None

    def current(self) -> ReadOnlyCredentials:
        self.keep_fresh()
        return self._latest

    def refused(self) -> None:
        """AWS has refused a signature. botocore reads a file only once, so the next look begins anew."""
        self._were_refused.set()

    def keep_fresh(self) -> None:
        """Start this process's thread. A worker that is forked hours after the start also waits for its first look."""
        with self._lock:
            if self._renewing_in == os.getpid():
                return
            has_looked = threading.Event()
            threading.Thread(target=self._renew, args=(has_looked,), name="aws", daemon=True).start()
            self._renewing_in = os.getpid()
            if time.monotonic() - self._since > _SURELY_VALID:
                has_looked.wait(_FIRST_WAIT)

    def _renew(self, has_looked: threading.Event) -> None:
        source = None  # found again in each process, as it holds connections that two must not share
        while True:
            try:
                if source is None or self._were_refused.is_set():
                    self._were_refused.clear()
                    source = self._find_again()
                self._keep(source)
            except Exception as error:
                log.failure("AWS credentials not renewed", reason=_describe(error))
            has_looked.set()
            time.sleep(_LOOK_EVERY)

    def _find(self) -> Credentials:
        session = botocore.session.get_session()
        session.set_config_variable("region", self._region)  # where a role is assumed
        if found := session.get_credentials():
            return found
        raise NoCredentialsError

    def _find_again(self) -> Credentials:
        """While a file is being replaced, botocore would go on to the next source, which may be another role."""
        source = self._find()
        if source.method != self._method:
            raise NoCredentialsError
        return source

    def _keep(self, source: Credentials) -> None:
        self._latest = source.get_frozen_credentials()
        self._since = time.monotonic()


def _describe(error: Exception) -> str:
    """Another library's message could quote the credentials that it failed to read."""
    return " ".join(str(error).split()) if isinstance(error, BotoCoreError | ClientError) else type(error).__name__
