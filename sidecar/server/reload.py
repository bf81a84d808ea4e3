"""SIGHUP: new settings in every worker.

gunicorn would replace the workers, and cut off any request that outlasts `drain_timeout`. Here they live on. The master
reads and checks the settings, and each worker then builds a new application from them, which remembers nothing.
A request under way ends in the application in which it began.
"""

import contextlib
import ctypes
import fcntl
import gc
import os
import pickle
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

import clustering
from sidecar.config.settings import Settings, SettingsError
from sidecar.monitoring import log, metrics
from sidecar.outcome import TopicsError
from sidecar.proxy.upstream import Upstream
from sidecar.routes.events import file as events_file
from sidecar.server.app import assemble, check_options
from sidecar.topics import process
from sidecar.topics.kernels import Kernels

NEED_A_RESTART = (
    *("host", "port", "workers", "threads", "client_timeout", "drain_timeout", "model", "upstream"),
    *("upstream_ca", "upstream_cert", "upstream_key", "lend_upstream_cert", "tls_cert", "tls_key"),
    *("aws_region", "aws_service", "lend_aws_role"),
)
_LONGEST_WAIT = 60  # seconds, for the clustering process


class ReloadingApp:
    def __init__(self, settings: Settings, read_settings: Callable[[], Settings], folder: Path) -> None:
        """`folder` is private to this server. The master leaves the new settings there for its workers."""
        self._read_settings = read_settings
        self._handover = folder / "settings.pickle"
        self._following = threading.Lock()
        self._upstream = Upstream(settings)
        events_file.create(settings.events)
        in_use = settings.model_copy()  # only this copy reads the profile, so that a reload can let it go
        check_options(in_use)
        self.kernels = Kernels(settings, folder)
        # Or collections would copy the shared pages into each worker. What is frozen is never collected, and an
        # application has cycles, so it is built afterwards.
        gc.freeze()
        self._use(in_use)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    def begin(self, listeners: Iterable[socket.socket]) -> None:
        """In a new worker, before it takes a request."""
        # Without its fork server a worker has no topics. It then drains, and the master replaces it.
        process.start(listeners, on_loss=lambda: os.kill(os.getpid(), signal.SIGTERM))
        metrics.start(self.settings.budget)
        self.kernels.load_in_a_worker()
        if self._upstream.signer:
            self._upstream.signer.credentials.keep_fresh()

    def begin_reading(self) -> Future[Settings]:
        """In the master: the settings, with their profile. The thread only reads files, so the master may fork."""
        future: Future[Settings] = Future()

        def read() -> None:
            try:
                settings = self._read_settings()
                _ = settings.profile_file
                future.set_result(settings)
            except Exception as error:
                future.set_exception(error)

        try:
            threading.Thread(target=read, name="reload", daemon=True).start()
        except RuntimeError:  # the off switch must work in a process that may have no more threads
            read()
        return future

    def accept(self, read: Future[Settings]) -> bool:
        """In the master. Returns whether there are new settings for the workers to follow."""
        try:
            wanted = read.result()
            kept = {name: getattr(self.settings, name) for name in NEED_A_RESTART}
            settings = wanted.model_copy(update=kept)
            events_file.create(settings.events, self.settings.events)
            check_options(settings)
            draft = self._handover.with_suffix(".new")
            draft.write_bytes(pickle.dumps(settings))
            draft.replace(self._handover)
            self._use(settings)  # for the workers that are started later
        except Exception as error:
            _report(error)
            return False
        if waiting := [name for name, value in kept.items() if getattr(wanted, name) != value]:
            log.failure("settings need a restart", settings=waiting)
        log.notice("settings reloaded")
        metrics.RELOADS.labels("applied").inc()
        metrics.RELOAD_FAILED.set(0)
        return True

    def follow(self) -> None:
        """In a worker: take up the settings that the master has accepted."""
        try:
            with self._following, self._handover.with_suffix(".lock").open("w") as lock:
                fcntl.lockf(lock, fcntl.LOCK_EX)  # reading a profile briefly takes five times its size, so in turn
                if self._handover.exists():
                    self._use(pickle.loads(self._handover.read_bytes()))
                    metrics.start(self.settings.budget)
                    log.notice("worker reloaded")
        except Exception as error:
            _report(error)
        with contextlib.suppress(TopicsError):  # the first search then loads what it needs
            self._prepare_the_clustering_process()

    def _use(self, settings: Settings) -> None:
        self._app = assemble(settings, self._upstream)
        self.settings = settings
        gc.collect()  # the old application with its threads and its profile, unless a request still uses it
        _return_free_memory()

    def _prepare_the_clustering_process(self) -> None:
        settings, start_by = self.settings, time.monotonic() + _LONGEST_WAIT
        process.run(partial(process.keep_only_parts, {part.digest for part in settings.profile_file.parts}), start_by)
        for language in {scope.language for scope in settings.scopes()}:
            process.run(partial(clustering.check_options, settings.algorithm, settings.model, language), start_by)


def _return_free_memory() -> None:
    """glibc would keep what reading a profile took for a moment. Other C libraries lack this function."""
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _report(error: Exception) -> None:
    if isinstance(error, SettingsError):
        log.failure("reload failed", reason=f"{error}; the old settings stay")
    else:
        log.failure("reload failed", error, reason="internal error; the old settings stay")
    metrics.RELOADS.labels("failed").inc()
    metrics.RELOAD_FAILED.set(1)
