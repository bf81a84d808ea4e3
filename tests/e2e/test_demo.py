"""`antfacets demo`, from start to Ctrl-C."""

import contextlib
import signal
import socket
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner

from sidecar.commands.cli import main
from sidecar.commands.demo import opensearch, wikipedia
from sidecar.commands.demo.process import free_port, running
from tests.support.gate import Gate
from tests.support.sidecar import Sidecar, eventually


def test_it_serves_topics_from_any_folder_and_leaves_nothing_running(tmp_path):
    for name in ("sidecar", "clustering", "pip"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('a folder of the user was imported')")
    port, printed = free_port(), tmp_path / "printed"
    demo = [sys.executable, "-P", "-m", "sidecar", "demo", "--port", str(port)]
    with printed.open("w") as output, running(demo, cwd=tmp_path, stdout=output, stderr=subprocess.STDOUT) as process:
        eventually(lambda: process.poll() is not None or "Ctrl-C" in printed.read_text(), seconds=600)
        assert process.poll() is None, printed.read_text()
        sidecar = Sidecar(f"http://127.0.0.1:{port}", process, printed)
        search = printed.read_text().partition(f"curl '{sidecar.url}")[2].partition("'")[0]
        eventually(lambda: sidecar.get(search).json()["topics"]["buckets"])  # a cold JVM can miss the budget
        assert sidecar.metric("antfacets_profile_total", result="served")
        assert sidecar.get("/_antfacets/ui").status == 200
        sidecar.pool.clear()
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert len(children) >= 2
    assert psutil.wait_procs(children, timeout=10)[1] == []


def test_a_port_in_use_is_refused_at_once():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["demo", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1
    assert "choose another with --port" in result.stderr
    assert "Starting" not in result.stderr


@pytest.mark.parametrize("status", [200, 404])
def test_a_server_that_takes_the_port_meanwhile_is_not_called_ready(status, cluster, web, monkeypatch):
    port = free_port()

    @contextlib.contextmanager
    def slow_start():
        with Gate(cluster, port) as other:
            other.fault = lambda seen: seen.answer(status, {"status": "ready"})
            yield cluster.url

    monkeypatch.setattr(opensearch, "opensearch", slow_start)
    monkeypatch.setattr(wikipedia, "load", lambda _: 0)
    monkeypatch.setattr(wikipedia, "INDEX", web)
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # the handlers would outlive the test
    result = CliRunner().invoke(main, ["demo", "--port", str(port)])
    assert (result.exit_code, "are ready" in result.stdout) == (1, False)
    assert f"port {port}" in result.stderr
    assert "choose another with --port" in result.stderr


def test_without_its_extra_the_demo_says_what_to_install_and_the_other_commands_load():
    without = "import sys; sys.modules.update(rattler=None, platformdirs=None); from sidecar.commands.cli import main"
    done = subprocess.run([sys.executable, "-c", f"{without}; main()", "demo"], capture_output=True, text=True)
    assert (done.returncode, "'.[demo]'" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
