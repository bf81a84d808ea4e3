"""The unit, checked by systemd's own analyser, and its command run without systemd."""

import os
import re
import shlex
import socket
import sys

import pytest

from sidecar.commands.demo.process import free_port, running
from tests.deploy.tools import DEPLOY, run
from tests.support.http import Server


@pytest.fixture
def unit(tmp_path):
    """The unit, with this checkout's paths for the install's."""
    text = (DEPLOY / "systemd" / "antfacets.service").read_text()
    path = tmp_path / "antfacets.service"
    path.write_text(text.replace("/opt/antfacets", sys.prefix).replace("/etc/antfacets", str(DEPLOY / "systemd")))
    return path


def test_systemd_knows_every_line(unit):
    # An unknown key is only a warning, which names the file.
    assert unit.name not in run("systemd-analyze", "verify", unit).stderr


def test_the_sandbox_is_tight(unit):
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)  # an exposure of 2.0 out of 10


def test_the_command_tells_systemd_when_it_serves_and_stops_cleanly(unit, tmp_path):
    [command] = re.findall(r"^ExecStart=(.+)", unit.read_text(), re.MULTILINE)
    port, address = free_port(), str(tmp_path / "notify")
    environment = {**os.environ, "NOTIFY_SOCKET": address, "ANTFACETS_PORT": str(port)}
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address)
        systemd.settimeout(300)
        with running(shlex.split(command), env=environment) as process:
            assert b"READY=1" in systemd.recv(1000)
            health = Server(f"http://127.0.0.1:{port}").get("/_antfacets/health", headers={"Connection": "close"})
            assert health.status == 200
    assert process.returncode == 0
