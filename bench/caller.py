"""Sends timed requests, and weighs the workers that answer them."""

import contextlib
import http.client
import json
import time

import psutil

from tests.support.searches import JSON


class Caller:
    """One kept-alive connection, with as little cost of its own as Python allows."""

    def __init__(self, server):
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)

    def send(self, method, path, body=None, headers=JSON):
        """The milliseconds taken, and the reply."""
        started = time.perf_counter()
        self._connection.request(method, path, body, headers)
        reply = self._connection.getresponse()
        content = reply.read()
        took = (time.perf_counter() - started) * 1000
        if reply.status != 200:
            raise RuntimeError(f"{path} got {reply.status}: {content[:300]}")
        return took, content

    def close(self):
        self._connection.close()

    def ms(self, *request):
        return self.send(*request)[0]


def status_of(server, path, body):
    """Of a search's topics, on a connection of its own. "lost" if the search itself failed."""
    try:
        with contextlib.closing(Caller(server)) as caller:
            return json.loads(caller.send("POST", path, body)[1]).get("topics", {}).get("status")
    except (OSError, RuntimeError, http.client.HTTPException):
        return "lost"


def cpu_seconds(sidecar):
    """Of all its processes."""
    return sum(sum(process.cpu_times()[:2]) for process in _processes(sidecar))


def workers_cpu_seconds(sidecar):
    return sum(sum(worker.cpu_times()[:2]) for worker in psutil.Process(sidecar.process.pid).children())


def memory_mb(sidecar):
    """Of all its processes, with each shared page counted once: what a container's limit applies to."""
    return sum(process.memory_full_info().pss for process in _processes(sidecar)) / 1e6


def _processes(sidecar):
    master = psutil.Process(sidecar.process.pid)
    return [master, *master.children(recursive=True)]


def resident_mb(sidecar):
    return max(worker.memory_info().rss for worker in psutil.Process(sidecar.process.pid).children()) / 1e6
