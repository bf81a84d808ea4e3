"""The insides of gunicorn and urllib3 on which `sidecar/server/` and `sidecar/proxy/pool.py` depend.

A method that we override and the library no longer calls would fail silently. So each patch names here what it counts
on. If one of these tests fails after an upgrade, read the library's new code, and mend the patch before the table.
What each patch is for is tested in `tests/e2e`: test_proxy, test_faults, test_slow_callers, test_reload, test_limits.
"""

import http.client
import inspect
import re

import pytest
from gunicorn import util
from gunicorn.arbiter import Arbiter
from gunicorn.http import body, message, wsgi
from gunicorn.workers.base import Worker as BaseWorker
from gunicorn.workers.gthread import TConn, ThreadWorker
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from sidecar.proxy import pool
from sidecar.server import master, worker

# For each patch: the library's code that it counts on, and what that code must say.
PATCHES = {
    "RFC9112_TARGET_INVALID": [(message.Request.parse_request_line, "RFC9112_TARGET_INVALID.search(")],
    "Logger.access": [(ThreadWorker.handle_request, "self.log.access(")],
    "Worker.get_thread_pool": [(ThreadWorker.init_process, "self.tpool = self.get_thread_pool()")],
    "Worker.enqueue_req": [
        (ThreadWorker.accept, "self.enqueue_req(conn)"),
        (ThreadWorker.on_client_socket_readable, "self.enqueue_req(conn)"),
        (ThreadWorker.enqueue_req, "self.tpool.submit(self.handle, conn)"),
        (ThreadWorker.enqueue_req, "self.method_queue.defer(self.finish_request, conn, fut)"),
    ],
    "Worker.init_signals": [
        (BaseWorker.init_process, "self.init_signals()"),
        (ThreadWorker.init_process, "self.method_queue.init() super().init_process()"),
    ],
    "Worker.handle_quit": [(BaseWorker.init_signals, "signal.signal(signal.SIGINT, self.handle_quit)")],
    "Worker.handle": [
        (ThreadWorker.handle, "req = next(conn.parser)"),
        (ThreadWorker.finish_request, "conn.close(graceful=True)"),
        (TConn.close, "util.close_graceful(self.sock)"),
        (util.close_graceful, "sock.shutdown(socket.SHUT_WR)"),
    ],
    "Worker.handle_request": [
        (ThreadWorker.handle, "self.handle_request(req, conn)"),
        (wsgi.default_environ, '"wsgi.input": req.body'),
        (wsgi.create, "in req.headers:"),
        (wsgi.Response.should_close, "self.req.should_close()"),
        (message.Message.should_close, "self.must_close"),
        (body.Body.__init__, "self.reader = reader"),
        (body.LengthReader.read, "self.length -= size"),
        (body.ChunkedReader.read, "self.parser = None"),
    ],
    "Worker.notify": [
        (ThreadWorker.run, "while self.alive: self.notify()"),
        (ThreadWorker.run, "break self.notify() timeout = 1.0"),  # while it stops, too
        (ThreadWorker.murder_pending, "conn = self.pending_conns[0] delta = conn.timeout - now"),
    ],
    "_Master.handle_hup": [(Arbiter.run, 'getattr(self, "handle_%s" % signame')],
    "_Master.manage_workers": [
        (Arbiter.run, "handler() self.murder_workers() self.manage_workers()"),
        (Arbiter.wakeup, "self.SIG_QUEUE.put_nowait("),
    ],
    "_Connection.connect": [(HTTPConnectionPool._new_conn, "self.ConnectionCls(")],
    "_Connection.putrequest": [(HTTPConnection.request, "self.putrequest(")],
    "_Connection._encode_request": [(http.client.HTTPConnection.putrequest, "self._encode_request(request)")],
    "_Connection.getresponse": [(HTTPConnectionPool._make_request, "conn.getresponse()")],
    "_Connection.response_class": [
        (HTTPConnection.getresponse, "super().getresponse()"),
        (http.client.HTTPConnection.getresponse, "self.response_class(self.sock"),
        (http.client.HTTPResponse.__init__, 'self.fp = sock.makefile("rb")'),
    ],
}
SUBCLASSES = (worker.Logger, worker.Worker, master._Master, pool._Connection)


def code_of(function):
    """On one line, and without comments."""
    return " ".join(re.sub(r"#.*", "", inspect.getsource(function)).split())


@pytest.mark.parametrize("patch", PATCHES)
def test_the_library_still_does_what_the_patch_counts_on(patch):
    for function, expected in PATCHES[patch]:
        assert expected in code_of(function)


def test_each_override_is_listed_and_still_overrides_something():
    overrides = {
        f"{ours.__name__}.{name}"
        for ours in SUBCLASSES
        for name in vars(ours)
        if not name.startswith("__") and hasattr(ours.__base__, name)
    }
    assert overrides == {patch for patch in PATCHES if "." in patch}
