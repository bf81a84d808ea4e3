"""Whether this process can cluster yet. After an install it serves searches while the kernels are compiled."""

import os
import subprocess
import threading
import time
from functools import partial
from pathlib import Path
from typing import ClassVar

import clustering
from sidecar.config.settings import Settings
from sidecar.monitoring import log
from sidecar.topics import process

NOT_READY = "the sidecar is compiling its kernels, as it does once after an install"
_LONGEST_LOAD = 3600  # seconds. Where kernels cannot be kept on disk, each process compiles its own


def are_ready() -> bool:
    return Kernels.awaited is None or Kernels.awaited.are_loaded


def are_ready_in_every_worker() -> bool:
    """Whoever is told that the sidecar is ready may reach any of its workers next."""
    return Kernels.awaited is None or (Kernels.awaited.are_loaded and Kernels.awaited.are_loaded_by_all)


class Kernels:
    """Made in the master. Kernels that are on disk are loaded at once, and the workers share them.

    Otherwise one child process compiles them, and each worker loads them when that has ended.
    """

    awaited: ClassVar["Kernels | None"] = None  # those that were not on disk when this server started

    def __init__(self, settings: Settings, folder: Path) -> None:
        """`folder` is private to this server."""
        from clustering import loading, precompile

        self._settings = settings
        self._tally = folder / "kernels-loaded"  # each worker adds a byte
        self._child: subprocess.Popen[bytes] | None = None
        self.are_loaded = precompile.runs_without_compiling(lambda: loading.prepare_all(settings.model))
        if not self.are_loaded:
            Kernels.awaited = self
            self._tally.touch()
            self._child = precompile.start_compiling(stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    @property
    def are_loaded_by_all(self) -> bool:
        return self._tally.stat().st_size >= self._settings.workers

    def load_in_a_worker(self) -> None:
        if not self.are_loaded:
            log.notice("kernels are being compiled")
            threading.Thread(target=self._load, name="kernels", daemon=True).start()

    def stop_compiling(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()

    def _load(self) -> None:
        # Only its parent can wait for a process, but anyone who holds its output sees that end.
        while self._child and self._child.stdout and os.read(self._child.stdout.fileno(), 4096):
            pass
        try:
            warm_up = partial(clustering.warm_up, self._settings.model)
            warm_up()
            process.run(warm_up, start_by=time.monotonic() + _LONGEST_LOAD)
            self.are_loaded = True
            with self._tally.open("ab") as tally:
                tally.write(b".")
        except Exception as error:
            log.failure("kernels not loaded", error)
        else:
            log.notice("kernels loaded")
