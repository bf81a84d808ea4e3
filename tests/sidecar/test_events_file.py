"""The file of events, on a disk that fills up or hangs."""

import os
import subprocess
import sys

from prometheus_client import REGISTRY

from sidecar.routes.events import file

# A limit on a file's size cuts a write short, as a disk does that fills up.
FILLING = """
import resource, sys
from sidecar.routes.events import file
resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
for line in (b"first\\n", b"x" * 30 + b"\\n", b"last\\n"):
    file.append(sys.argv[1], line)
"""


def written(path):
    return subprocess.run([sys.executable, "-B", "-c", FILLING, path], capture_output=True, check=True).stdout


def test_half_a_line_is_taken_back_and_the_last_lines_are_written_before_the_process_ends(tmp_path):
    written(tmp_path / "events")
    assert (tmp_path / "events").read_text() == "first\nlast\n"


def test_a_hyphen_is_standard_output():
    assert written("-").split() == [b"first", b"x" * 30, b"last"]


def test_only_so_many_lines_wait_and_the_rest_are_counted(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    before = REGISTRY.get_sample_value("antfacets_events_lost_total")
    for _ in range(3000):
        file.append(str(pipe), b"line\n")
    lost = int(REGISTRY.get_sample_value("antfacets_events_lost_total") - before)
    with os.fdopen(os.open(pipe, os.O_RDWR), "rb") as reader:
        assert {reader.readline() for _ in range(3000 - lost)} == {b"line\n"}
    assert lost in (999, 1000)  # the thread may have taken the first
