"""Child processes that serve HTTP on loopback, and that end with the block that started them."""

import contextlib
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import urllib3

# Without -P the current folder comes first on the path, and a user's own `sidecar/` or `pip.py` would be run.
PYTHON = (sys.executable, "-P")


class StartError(RuntimeError):
    """A server ended, or did not answer, while it was starting."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            process.kill()
            process.wait()


def wait_for(url: str, process: subprocess.Popen[bytes], seconds: float = 300) -> bytes:
    """Return the reply once `url` answers 200. It may be another server's, if that took the port first."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if process.poll() is not None:
            raise StartError(f"the server for {url} ended with code {process.returncode}")
        with contextlib.suppress(urllib3.exceptions.HTTPError):
            if (reply := urllib3.request("GET", url, retries=False, timeout=5)).status == 200:
                return reply.data
        time.sleep(0.1)
    raise StartError(f"{url} did not answer within {seconds:g} s")
