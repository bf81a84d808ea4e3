"""Appends lines to a file that several workers share. A thread does it, so a slow or full disk delays no search."""

import atexit
import fcntl
import os
import queue
import threading
from functools import cache
from pathlib import Path

from sidecar.config.settings import SettingsError
from sidecar.monitoring import log, metrics

STANDARD_OUTPUT = "-"

_MOST_WAITING = 2000  # lines
_LAST_WAIT = 1.0  # seconds that a stopping worker gives to the lines that are left

_starting = threading.Lock()


def create(path: str | None, path_in_use: str | None = None) -> None:
    """Raises SettingsError for a new path that cannot be written. A disk that has filled up must not stop a reload."""
    try:
        if path and not Path(path).is_fifo():  # opening a named pipe waits for a reader
            os.close(_open(path))
    except OSError as error:
        if path != path_in_use:
            raise SettingsError(f"events: cannot write to {path}: {error.strerror}") from None


def append(path: str, line: bytes) -> None:
    with _starting:
        writer = _writer(path)
    try:
        writer.lines.put_nowait(line)
    except queue.Full:
        metrics.EVENTS_LOST.inc()


class _Writer:
    def __init__(self, path: str) -> None:
        self.lines: queue.Queue[bytes] = queue.Queue(_MOST_WAITING)
        self._path = path
        self._is_failing = False
        threading.Thread(target=self._run, name="events", daemon=True).start()
        atexit.register(self._finish)

    def _run(self) -> None:
        while True:
            line = self.lines.get()
            try:
                _write(self._path, line)
                self._is_failing = False
            except OSError as error:
                metrics.EVENTS_LOST.inc()
                if not self._is_failing:
                    log.failure("events are being lost", reason=f"{self._path}: {error.strerror}")
                self._is_failing = True
            self.lines.task_done()

    def _finish(self) -> None:
        with self.lines.all_tasks_done:
            self.lines.all_tasks_done.wait_for(lambda: not self.lines.unfinished_tasks, _LAST_WAIT)


_writer = cache(_Writer)  # made at the first event, and so in a worker. It outlives a reload


def _write(path: str, line: bytes) -> None:
    """The file is opened for each line, so rotating it needs no care."""
    file, written = _open(path), 0
    try:
        fcntl.lockf(file, fcntl.LOCK_EX)  # a pipe would mix two workers' long lines
        while written < len(line):
            written += os.write(file, line[written:])
    except OSError:
        if written:  # the disk filled up. Half a line would spoil the next one too
            os.ftruncate(file, os.fstat(file).st_size - written)
        raise
    finally:
        os.close(file)


def _open(path: str) -> int:
    return os.dup(1) if path == STANDARD_OUTPUT else os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o640)
