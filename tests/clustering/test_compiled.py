"""Compiled kernels are kept on disk, and must never outlive the source that they were made from."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import clustering

CALLED = "from clustering.compiled import step\n\nN = {}\n\n@step\ndef value():\n    return N + {}\n\nOTHER = {}\n"
CALLER = "from clustering.called import step, value\n\n@step\ndef ask():\n    return value()\n"


def test_an_edit_in_another_file_reaches_a_cached_kernel(tmp_path):
    package = tmp_path / "clustering"
    shutil.copytree(Path(clustering.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "caller.py").write_text(CALLER)

    def ask(*values):
        """What the kernel returns, and whether it came from the cache."""
        (package / "called.py").write_text(CALLED.format(*values))
        code = "from clustering.caller import ask; print(ask(), bool(ask.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True).split()

    assert ask(1, 10, 0) == ["11", "False"]
    assert ask(1, 10, 5) == ["11", "True"]  # nothing that the kernel uses has changed
    assert ask(2, 10, 5) == ["12", "False"]
    assert ask(2, 20, 5) == ["22", "False"]
