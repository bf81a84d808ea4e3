"""Runs the CPU-bound work on windows, one task at a time, in a process of lower priority beside each worker.

A search that is only passed on then waits neither for Python's lock nor for a core, and a crash in native code costs
no connection. The clustering process is forked, so it shares the model and the kernels with the master. A process
that has threads cannot fork safely, so each worker first forks a *fork server*, which does nothing else.

Outside `antfacets serve`, as in `check` or under another WSGI server, a task runs in the thread that asks for it.
"""

import contextlib
import copyreg
import io
import os
import pickle
import signal
import socket
import threading
import time
from collections.abc import Callable, Container, Iterable
from multiprocessing.connection import Connection
from typing import Any, NoReturn, TypeVar

from cachetools import LRUCache

from clustering import Profile
from sidecar.monitoring import log, metrics
from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy import watch
from sidecar.topics.admission.job import shed

T = TypeVar("T")

_NICENESS = 2  # beside a busy process of the worker's priority, it still gets two fifths of a core
_SECONDS_TO_HANG = 30  # past a task's deadline. A language's dictionary may take some seconds to load
# The parts of the profile that are kept unpacked, by their packed size. That is about 100 MB, and four parts at least.
_PART_BYTES_KEPT = 3_000_000
_FEWEST_PARTS_KEPT = 4

_one_at_a_time = threading.Lock()
_process: "ClusteringProcess | None" = None


def run(task: Callable[[], T], start_by: float) -> T:
    """The result of a task, which must be picklable, as a `partial` of a module's function is.

    Raises TopicsError if it cannot begin by `start_by`, if its callers have left, or if it crashes.
    """
    with metrics.STAGE.labels("queue").time():
        has_its_turn = _one_at_a_time.acquire(timeout=max(0, start_by - time.monotonic()))
    if not has_its_turn:
        raise shed_as_late()
    try:
        watch.stop_if_unwanted()
        return _process.run(task, start_by) if _process else task()
    finally:
        _one_at_a_time.release()


def shed_as_late() -> TopicsError:
    return shed("wait", "shed under load: no CPU came free within the budget", Unresolved.LATE)


def start(listeners: Iterable[socket.socket], on_loss: Callable[[], object]) -> None:
    """In a new worker. From now on its tasks run in a process of their own."""
    global _process
    _process = ClusteringProcess(listeners, on_loss)


class ClusteringProcess:
    """A worker's end of it."""

    def __init__(self, listeners: Iterable[socket.socket], on_loss: Callable[[], object]) -> None:
        """`listeners` are closed in the new processes. `on_loss` is called if the fork server has been killed."""
        self._on_loss = on_loss
        self._fork_server, theirs = socket.socketpair()
        if os.fork() == 0:
            for inherited in (self._fork_server, *listeners):
                inherited.close()
            _run_and_exit(_serve_forks, theirs)
        theirs.close()
        self._connection = self._fork()

    def run(self, task: Callable[[], T], start_by: float) -> T:
        request, parts = _pickled(task)
        if self._connection.poll():  # it says nothing unasked, so it has died while idle
            self._replace("crashed")
        try:
            self._connection.send_bytes(request)
            kind, value = self._receive(start_by)
            while kind == "needs part":
                self._connection.send(parts[value])
                kind, value = self._receive(start_by)
        except (EOFError, OSError) as error:
            how = "hung" if isinstance(error, TimeoutError) else "crashed"
            self._replace(how)
            raise TopicsError("failed", f"internal error: the clustering process {how}") from None
        if kind == "error":
            raise value
        result: T = value
        return result

    def _receive(self, start_by: float) -> Any:
        if not self._connection.poll(max(0, start_by - time.monotonic()) + _SECONDS_TO_HANG):
            raise TimeoutError
        return self._connection.recv()

    def _replace(self, how: str) -> None:
        log.failure(f"the clustering process {how}")
        old, self._connection = self._connection, self._fork()
        old.close()

    def _fork(self) -> Connection:
        """The connection to a new process. The fork server kills the last one."""
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(self._fork_server, [b"."], [theirs.fileno()])
            except OSError:
                self._on_loss()
        return Connection(ours.detach())


def _pickled(task: object) -> tuple[bytes, dict[bytes, Profile]]:
    """The task's bytes, with only the digest of any part of the profile, and those parts by their digests.

    The process asks for a part only if it lacks it.
    """
    parts: dict[bytes, Profile] = {}

    def by_digest(part: Profile) -> Any:
        parts[part.digest] = part
        return _part, (part.digest,)

    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {**copyreg.dispatch_table, Profile: by_digest}
    pickler.dump(task)
    return buffer.getvalue(), parts


# The rest runs in the fork server and in the clustering process.

_worker: Connection
_parts: LRUCache[bytes, tuple[Profile, int]] = LRUCache(_PART_BYTES_KEPT, getsizeof=lambda kept: kept[1])


def _run_and_exit(serve: Callable[[T], object], connection: T) -> NoReturn:
    """A forked process must never return into the code of its parent."""
    try:
        serve(connection)
    finally:
        os._exit(0)


def _serve_forks(worker: socket.socket) -> None:
    """Forks a clustering process for each socket that the worker sends, until the worker ends."""
    # A signal to the whole group must leave them to the requests that are being drained.
    for ignored in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(ignored, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.nice(_NICENESS)
    child = None
    while True:
        _, received, _, _ = socket.recv_fds(worker, 1, 1)
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            child = None
        if not received:
            return
        with Connection(received[0]) as connection, contextlib.suppress(OSError):  # a failed fork looks like a crash
            child = os.fork()
            if child == 0:
                worker.close()
                _run_and_exit(_serve_tasks, connection)


def _serve_tasks(worker: Connection) -> None:
    global _worker
    _worker = worker
    while True:
        request = worker.recv_bytes()  # raises once the worker has ended
        try:
            worker.send(("result", pickle.loads(request)()))
        except Exception as error:
            worker.send(("error", log.with_frames(error)))


def keep_only_parts(digests: Container[bytes]) -> None:
    """A task for after a reload."""
    for digest in [digest for digest in _parts if digest not in digests]:
        del _parts[digest]


def _part(digest: bytes) -> Profile:
    if digest not in _parts:
        _worker.send(("needs part", digest))
        packed = _worker.recv_bytes()
        _parts[digest] = pickle.loads(packed), min(len(packed), _PART_BYTES_KEPT // _FEWEST_PARTS_KEPT)
    return _parts[digest][0]
