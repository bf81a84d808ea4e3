"""Fill numba's cache from another process. A process that compiles the kernels itself keeps 180 MB for good."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from numba.core import event

from clustering import compiled

_CHILD = "from clustering import loading; loading.prepare_all(None)"


class _NotCachedError(Exception):
    pass


class _RefuseToCompile(event.Listener):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def on_start(self, event: Any) -> None:
        if threading.get_ident() == self._thread:
            raise _NotCachedError

    def on_end(self, event: Any) -> None:
        pass


def load_kernels(use_them: Callable[[], object]) -> None:
    """Call `use_them`. If that would compile anything, have a child do so first."""
    if not runs_without_compiling(use_them):
        if child := start_compiling():
            child.wait()  # if it fails, we compile
        use_them()


def runs_without_compiling(use_them: Callable[[], object]) -> bool:
    """Call `use_them`, but stop it at the first kernel that is not on disk."""
    try:
        with event.install_listener("numba:compile", _RefuseToCompile()):
            use_them()
    except _NotCachedError:
        return False
    return True


def start_compiling(**streams: Any) -> subprocess.Popen[bytes] | None:
    """The child, or None if there is no folder in which it could leave the kernels."""
    if not compiled.can_cache():
        return None
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-c", _CHILD]  # -P: a `clustering/` in the current folder is not ours
    return subprocess.Popen(command, env=environment, **streams)
