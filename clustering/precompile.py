"""Fill numba's cache from another process. A process that compiles the kernels itself keeps 180 MB for good."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from numba.core import event

from clustering import compiled

_CHILD = "import clustering.rehearsal as rehearsal; rehearsal.prepare_all(None)"


class _NotCachedError(Exception):
    pass


class _RefuseToCompile(event.Listener):
    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def on_start(self, event: Any) -> None:
        if threading.get_ident() == self._thread:
            raise _NotCachedError

    def on_end(self, event: Any) -> None:
        pass


def load_kernels(use_them: Callable[[], object]) -> None:
    """Call `use_them`. If that would compile anything, have a child do so first."""
    if compiled.can_cache():
        try:
            with event.install_listener("numba:compile", _RefuseToCompile()):
                use_them()
            return
        except _NotCachedError:
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            command = [sys.executable, "-P", "-c", _CHILD]  # -P: a `clustering/` in the current folder is not ours
            subprocess.run(command, env=environment, check=False)  # if it fails, we compile
    use_them()
