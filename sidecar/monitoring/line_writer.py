"""Writes lines from a thread of its own, so that a reader or a disk that stalls holds up no search."""

import atexit
import os
import queue
import threading
from collections.abc import Callable

_LAST_WAIT = 1.0  # seconds that a process that ends gives to the lines that are left


class LineWriter:
    """Lives as long as its process. `on_loss` is called for each line that finds no room, or whose `write` fails."""

    def __init__(self, write: Callable[[bytes], object], on_loss: Callable[[], object], most_waiting: int) -> None:
        self._write, self._on_loss, self._most_waiting = write, on_loss, most_waiting
        self._reset()
        os.register_at_fork(after_in_child=self._reset)
        atexit.register(self._wait, _LAST_WAIT)

    def append(self, line: bytes, patience: float = 0) -> None:
        """Waits up to `patience` seconds for the line to be written, unless earlier lines are still waiting."""
        with self._starting:
            keeps_up = not self._lines.unfinished_tasks
            try:
                if not self._has_thread:
                    threading.Thread(target=self._run, name="lines", daemon=True).start()
                    self._has_thread: bool = True
            except RuntimeError:  # the process may have no more threads. The line waits for a later try
                keeps_up = False
            try:
                self._lines.put_nowait(line)
            except queue.Full:
                self._on_loss()
        if keeps_up:
            self._wait(patience)

    def _reset(self) -> None:
        self._lines: queue.Queue[bytes] = queue.Queue(self._most_waiting)
        self._starting = threading.Lock()
        self._has_thread = False

    def _run(self) -> None:
        while True:
            line = self._lines.get()
            try:
                self._write(line)
            except OSError:
                self._on_loss()
            self._lines.task_done()

    def _wait(self, seconds: float) -> None:
        with self._lines.all_tasks_done:
            self._lines.all_tasks_done.wait_for(lambda: not self._lines.unfinished_tasks, seconds)
