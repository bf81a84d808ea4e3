"""Appends lines to a file that several workers share. A thread does it, so a slow or full disk delays no search."""

import fcntl
import os
import threading
from functools import cache
from pathlib import Path

from sidecar.config.settings import SettingsError
from sidecar.monitoring import log, metrics
from sidecar.monitoring.line_writer import LineWriter

STANDARD_OUTPUT = "-"

_MOST_WAITING = 2000  # lines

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
    writer.append(line)


@cache
def _writer(path: str) -> LineWriter:
    """Made at the first event, and so in a worker. It outlives a reload."""
    is_failing = False

    def write(line: bytes) -> None:
        nonlocal is_failing
        try:
            _write(path, line)
        except OSError as error:
            if not is_failing:
                log.failure("events are being lost", reason=f"{path}: {error.strerror}")
            is_failing = True
            raise
        is_failing = False

    return LineWriter(write, metrics.EVENTS_LOST.inc, _MOST_WAITING)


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
