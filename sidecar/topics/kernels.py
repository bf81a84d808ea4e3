"""Whether this process can cluster yet. After an install it serves searches while the kernels are compiled."""

import os
import subprocess
import threading

import clustering
from sidecar import log

NOT_READY = "the sidecar is compiling its kernels, as it does once after an install"

_compiling = threading.Event()


def are_ready() -> bool:
    return not _compiling.is_set()


class Kernels:
    """Made in the master. Kernels that are on disk are loaded at once, and the workers share them.

    Otherwise one child process compiles them, and each worker loads them when that has ended.
    """

    def __init__(self, model: str | None) -> None:
        from clustering import precompile, rehearsal

        self._model = model
        self._child: subprocess.Popen[bytes] | None = None
        if not precompile.runs_without_compiling(lambda: rehearsal.prepare_all(model)):
            _compiling.set()
            self._child = precompile.start_compiling(stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def load_in_a_worker(self) -> None:
        if not are_ready():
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
            clustering.warm_up(self._model)
        except Exception as error:
            log.failure("kernels not loaded", error)
        else:
            _compiling.clear()
            log.notice("kernels loaded")
