"""gunicorn's threaded worker, changed where a proxy needs more of it.

`tests/sidecar/test_patches.py` names the insides of gunicorn on which this depends.
"""

import contextlib
import os
import re
import signal
import socket
import time
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any

from gunicorn import glogging, util
from gunicorn.http import message
from gunicorn.workers.gthread import ThreadWorker

from sidecar.monitoring import log
from sidecar.threads import Threads

# curl sends `?q=größe` without escapes, and the cluster accepts that. gunicorn would refuse it, and has no setting.
message.RFC9112_TARGET_INVALID = re.compile(r"[\x00-\x20\x7f]")


_HELD = {signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP}
_LAST_CHANCE = 1.0  # seconds in which a stopping worker still takes the request of a caller who has just connected


def hold_signals_over_forks() -> None:
    """A new worker has the master's handlers at first, and would lose a signal. It now waits for its own."""
    masks: list[Iterable[int]] = []
    os.register_at_fork(
        before=lambda: masks.append(signal.pthread_sigmask(signal.SIG_BLOCK, _HELD)),
        after_in_parent=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, masks.pop()),
    )


class Logger(glogging.Logger):  # type: ignore[misc]
    def access(self, *_: Any) -> None:
        """There is no access log, as it would hold query text. gunicorn would still prepare each line."""


class Worker(ThreadWorker):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._client_timeout = self.app.settings.client_timeout
        self._awaiting_headers: dict[Any, float] = {}

    def get_thread_pool(self) -> Threads:
        """Any connection can have a thread, so that slow callers never keep a health check or a search from one."""
        return Threads(self.worker_connections, "request")

    def enqueue_req(self, conn: Any) -> None:
        """If no thread can be started, the request waits for one that is running. gunicorn's worker would die."""
        handled, has_thread = self.tpool.start(lambda: self.handle(conn))
        if not has_thread:
            log.failure("no thread could be started")

        def finish(done: Future[Any]) -> None:
            self.method_queue.defer(self.finish_request, conn, done)

        handled.add_done_callback(finish)

    def init_signals(self) -> None:
        super().init_signals()
        signal.signal(signal.SIGHUP, lambda *_: self.method_queue.defer(self.tpool.start, self.app.load().follow))
        signal.siginterrupt(signal.SIGHUP, False)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _HELD)

    def handle_quit(self, *_: Any) -> None:
        """Ctrl-C arrives twice, from the terminal and from the master, and gunicorn's handler can deadlock on that."""
        os._exit(0)

    def handle(self, conn: Any) -> Any:
        self._awaiting_headers[conn] = time.monotonic()
        try:
            keep_open = super().handle(conn)
        finally:
            self._awaiting_headers.pop(conn, None)
        if not keep_open:
            # gunicorn waits for the caller to close in its main loop, where one slow caller would stall all others.
            with contextlib.suppress(OSError), _duplicate(conn.sock) as duplicate:
                util.close_graceful(duplicate.dup())
                duplicate.shutdown(socket.SHUT_RD)
        return keep_open

    def handle_request(self, req: Any, conn: Any) -> Any:
        self._awaiting_headers.pop(conn, None)
        conn.sock.settimeout(self._client_timeout)
        # WSGI would merge `a_b` with `a-b`. So the proxy gets the headers as they came, and WSGI only the safe ones.
        req.body.headers = req.headers
        req.headers = [(name, value) for name, value in req.headers if "_" not in name]
        # gunicorn drops a connection with much of a body unread, as after a 413, but would promise to keep it alive.
        asked_to_close = req.should_close()
        req.should_close = lambda: asked_to_close or req.must_close or _is_unread(req.body.reader)
        return super().handle_request(req, conn)

    def notify(self) -> None:
        """Called at least once a second. Drops the callers that never finish their headers, and at a stop the idle."""
        super().notify()
        patience = self._client_timeout if self.alive else _LAST_CHANCE
        for conn, since in self._awaiting_headers.copy().items():
            if time.monotonic() - since > patience:
                with contextlib.suppress(OSError):
                    socket.socket.shutdown(conn.sock, socket.SHUT_RDWR)  # not TLS's own, which its thread is using
        if not self.alive and self.pending_conns:  # they have sent nothing for seconds
            for conn in self.pending_conns:
                conn.timeout = 0
            self.method_queue.defer(lambda: None)  # wakes gunicorn's loop, which closes them


def _is_unread(reader: Any) -> bool:
    """Whether more of a request's body is to come, by its Content-Length or in chunks."""
    return bool(getattr(reader, "length", 0) or getattr(reader, "parser", None))


def _duplicate(sock: socket.socket) -> socket.socket:
    return socket.socket(fileno=os.dup(sock.fileno()))
