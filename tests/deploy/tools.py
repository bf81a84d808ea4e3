"""The files under `deploy/`, and the programs that check them."""

import json
import shutil
import subprocess
from pathlib import Path

import yaml

from sidecar.commands.demo import conda

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"

_CONDA_FORGE = {"prometheus": "prometheus=2.34", "kustomize": "kustomize=5", "docker-compose": "docker-compose=5"}
# conda-forge has neither of these.
_DEBIAN = {"promtool": "prometheus", "systemd-analyze": "systemd"}


def program(name):
    if name in _CONDA_FORGE:
        return str(conda.install(_CONDA_FORGE[name]) / "bin" / name)
    path = shutil.which(name)
    assert path, f"{name} is not on PATH. On Debian or Ubuntu: apt-get install --no-install-recommends {_DEBIAN[name]}"
    return path


def run(name, *arguments):
    done = subprocess.run([program(name), *map(str, arguments)], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def read_yaml(path):
    return yaml.safe_load((DEPLOY / path).read_text())


def alerts():
    return [rule for group in read_yaml("prometheus/alerts.yml")["groups"] for rule in group["rules"]]


def dashboard():
    return json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())
