"""The unit, checked by systemd's own analyser, and its command run without systemd."""

import os
import re
import shlex
import socket
import subprocess
import sys

import pytest

from sidecar.commands.demo.process import free_port, running
from tests.deploy.tools import DEPLOY, run
from tests.support.http import Server
from tests.support.sidecar import eventually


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


def test_the_suggested_file_for_events_is_where_the_service_may_write(unit):
    [folder] = re.findall(r"^LogsDirectory=(.+)", unit.read_text(), re.MULTILINE)
    assert f'events = "/var/log/{folder}/' in (DEPLOY / "systemd" / "antfacets.toml").read_text()


def test_the_command_tells_systemd_when_it_serves_and_reloads_and_stops_cleanly(unit, tmp_path):
    [command] = re.findall(r"^ExecStart=(.+)", unit.read_text(), re.MULTILINE)
    port, address = free_port(), str(tmp_path / "notify")
    environment = {**os.environ, "NOTIFY_SOCKET": address, "ANTFACETS_PORT": str(port)}

    def get(route):
        return Server(f"http://127.0.0.1:{port}").get(f"/_antfacets/{route}", headers={"Connection": "close"})

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address)
        systemd.settimeout(300)
        with running(shlex.split(command), env=environment) as process:
            assert b"READY=1" in systemd.recv(1000)
            assert get("health").status == 200
            [reload] = re.findall(r"^ExecReload=(.+)", unit.read_text(), re.MULTILINE)
            subprocess.run(shlex.split(reload.replace("$MAINPID", str(process.pid))), check=True)
            eventually(lambda: b'antfacets_reloads_total{outcome="applied"} 1.0' in get("metrics").data)
    assert process.returncode == 0
