"""Standard error that nobody reads holds up no search."""

import json
import subprocess
import threading

from sidecar.commands.demo.process import free_port, running, wait_for
from tests.support.sidecar import ANTFACETS, Sidecar, eventually

LOST = "antfacets_log_lines_lost_total"


def test_lines_are_dropped_and_counted_and_the_log_goes_on_once_it_is_read():
    port, nowhere = free_port(), f"http://127.0.0.1:{free_port()}"
    command = [*ANTFACETS, "serve", "--upstream", nowhere, "--port", str(port), "--workers", "1"]
    with running(command, stderr=subprocess.PIPE, pipesize=4096) as process:
        sidecar = Sidecar(f"http://127.0.0.1:{port}", process, None)
        wait_for(f"{sidecar.url}/_antfacets/health", process)
        assert {sidecar.get("/web/_count").status for _ in range(600)} == {502}  # each is logged
        lost = sidecar.metric(LOST)
        assert lost > 0

        lines = []
        threading.Thread(target=lambda: lines.extend(map(json.loads, process.stderr)), daemon=True).start()
        eventually(lambda: sum(line["event"] == "request failed" for line in lines) == 600 - lost)
        sidecar.get("/web/_count")
        eventually(lambda: sum(line["event"] == "request failed" for line in lines) == 601 - lost)
        sidecar.pool.clear()
