"""Runs the application under gunicorn."""

import logging
import math
import os
import resource
import signal
import ssl
import sys
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from prometheus_client import multiprocess

from sidecar.config.settings import Settings
from sidecar.monitoring import log
from sidecar.proxy.upstream import load_certificate
from sidecar.server.reload import ReloadingApp
from sidecar.server.worker import hold_signals_over_forks

_CONNECTIONS = 2000  # of a worker


class Server(BaseApplication):  # type: ignore[misc]
    """Everything is checked and loaded before the port opens, so workers share it and a new one is ready at once."""

    def __init__(self, settings: Settings, read_settings: Callable[[], Settings], folder: Path) -> None:
        self.settings = settings
        self._tls = _listener_context(settings)
        self._app = ReloadingApp(settings, read_settings, folder)
        # A thread that passes a request on waits this long for the GIL after each read or write.
        sys.setswitchinterval(0.0005)
        logging.captureWarnings(True)  # or they would be written past the log, and could block
        hold_signals_over_forks()
        _allow_enough_files()
        super().__init__()

    def run(self) -> None:
        master = os.getpid()
        try:
            _Master(self).run()
        finally:
            if os.getpid() == master:  # a worker leaves through here too
                self._app.kernels.stop_compiling()

    def load(self) -> ReloadingApp:
        return self._app

    def load_config(self) -> None:
        settings = self.settings
        host = f"[{settings.host.strip('[]')}]" if ":" in settings.host else settings.host
        options: dict[str, Any] = {
            "bind": f"{host}:{settings.port}",
            "workers": settings.workers,
            "worker_class": "sidecar.server.worker.Worker",
            "threads": settings.threads,
            "worker_connections": _CONNECTIONS,
            "keepalive": 75,  # longer than the 60 s for which load balancers keep a connection
            "graceful_timeout": math.ceil(settings.drain_timeout),
            # The cluster has its own limits on these.
            "limit_request_line": 0,
            "limit_request_fields": 1000,
            "limit_request_field_size": 1 << 16,
            "header_map": "dangerous",  # keeps names with underscores; the worker makes that safe
            "secure_scheme_headers": {},
            "control_socket_disable": True,
            "logger_class": "sidecar.server.worker.Logger",
            "logconfig_dict": log.CONFIG,
            "post_fork": lambda _arbiter, worker: self._app.begin(worker.sockets),
            "when_ready": lambda _arbiter: signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP]),
            "child_exit": lambda _arbiter, worker: multiprocess.mark_process_dead(worker.pid),  # type: ignore[no-untyped-call]
        }
        if settings.tls_cert:
            options |= {"certfile": str(settings.tls_cert), "ssl_context": lambda _config, _default: self._tls}
        for name, value in options.items():
            self.cfg.set(name, value)


class _Master(Arbiter):  # type: ignore[misc]
    _reading: Future[Settings] | None = None

    def handle_hup(self) -> None:
        """A thread reads the files, so dead workers are replaced while a disk is slow. The last read counts."""
        self._reading = self.app.load().begin_reading()
        self._reading.add_done_callback(lambda _: self.wakeup())

    def manage_workers(self) -> None:
        if self._reading and self._reading.done():
            read, self._reading = self._reading, None
            if self.app.load().accept(read):
                self.kill_workers(signal.SIGHUP)
        super().manage_workers()


def _allow_enough_files() -> None:
    """A connection in use takes up to three, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 4 * _CONNECTIONS if hard == resource.RLIM_INFINITY else min(4 * _CONNECTIONS, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listener_context(settings: Settings) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if settings.tls_cert:
        load_certificate(context, settings, "tls_cert", "tls_key")
    return context
