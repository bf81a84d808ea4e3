"""What `pip install .` gives. The other tests run on the checkout, with the tools of development beside it."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata

from tests.deploy.tools import DEPLOY, ROOT, read_yaml

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("clustering", "sidecar")
FILES = [path for name in PACKAGES for path in (ROOT / name).rglob("*.*") if "__pycache__" not in path.parts]


def canonical(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            yield from (name.partition(".")[0] for name in names)


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {str(path.relative_to(ROOT)) for path in FILES}


def test_every_library_that_is_imported_is_a_declared_dependency():
    extras = [one for name, listed in PROJECT["optional-dependencies"].items() if name != "dev" for one in listed]
    declared = set(map(canonical, [*PROJECT["dependencies"], *extras]))
    provided = {
        module for module, of in metadata.packages_distributions().items() if declared & set(map(canonical, of))
    }
    imported = {module for path in FILES if path.suffix == ".py" for module in imported_by(path)}
    assert imported - sys.stdlib_module_names - set(PACKAGES) - provided == set()


def test_kubernetes_names_this_version():
    [image] = read_yaml(DEPLOY / "kubernetes" / "kustomization.yaml")["images"]
    assert image["newTag"] == PROJECT["version"]
