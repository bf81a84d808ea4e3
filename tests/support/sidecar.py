"""`antfacets serve`, as a process of its own."""

import contextlib
import json
import os
import socket
import sys
import tempfile
import time
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from sidecar.commands.demo.process import free_port, running
from tests.support.http import Server

ANTFACETS = [sys.executable, "-m", "sidecar"]


class Sidecar(Server):
    def __init__(self, url, process, log, **pool_options):
        super().__init__(url, **pool_options)
        self.process = process
        self.log = log

    def events(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def metric(self, name, **labels):
        """The sum of a metric's samples that have these labels."""
        families = text_string_to_metric_families(self.get("/_antfacets/metrics").data.decode())
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@contextlib.contextmanager
def serving(upstream, *flags, env=None, ca=None, cold=False):
    """With `ca`, the sidecar is expected to serve HTTPS. Unless `cold`, this waits until it can cluster."""
    port = free_port()
    command = [*ANTFACETS, "serve", "--upstream", upstream, "--port", str(port), *map(str, flags)]
    with (
        tempfile.NamedTemporaryFile() as log,
        running(command, stderr=log, env={**os.environ, **(env or {})}) as process,
    ):
        url = f"{'https' if ca else 'http'}://127.0.0.1:{port}"
        sidecar = Sidecar(url, process, Path(log.name), **({"ca_certs": ca} if ca else {}))
        eventually(lambda: process.poll() is not None or _listens(port), seconds=300)
        assert process.poll() is None, sidecar.log.read_text()
        assert sidecar.get("/_antfacets/health").status == 200
        eventually(lambda: cold or not _is_compiling(sidecar), seconds=900)
        try:
            yield sidecar
        finally:
            sidecar.pool.clear()  # a stopping worker would wait for idle connections


def eventually(condition, seconds=30):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never became true"
        time.sleep(0.05)
    return result


def _is_compiling(sidecar):
    """By the log, as `ready` needs a cluster and speaks for one worker only."""
    log = sidecar.log.read_text()
    return log.count("kernels are being compiled") > log.count("kernels loaded")


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
