import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from sidecar.commands.demo import conda
from tests.e2e.frontends.pages import FacetedPage, node_page
from tests.support.sidecar import serving

HERE = Path(__file__).parent
OLDEST_NODE = 20


@pytest.fixture(scope="session")
def node():
    """An environment in which `node` runs, with the locked packages installed."""
    environment = dict(os.environ)
    if not _has_node():
        environment["PATH"] = os.pathsep.join([str(conda.install("nodejs=22") / "bin"), environment["PATH"]])
    # `npm ci` always starts afresh, so a copy of the lock file marks an install that is still good.
    lock, installed = HERE / "package-lock.json", HERE / "node_modules" / ".installed"
    if not installed.exists() or installed.read_bytes() != lock.read_bytes():
        subprocess.run(["npm", "ci"], cwd=HERE, env=environment, check=True)
        shutil.copyfile(lock, installed)
    return environment


@pytest.fixture(scope="package")
def steady_sidecar(cluster):
    """Knows the other facet. Its window is smaller than the matches, as on a real index."""
    with serving(cluster.url, "--facet-fields", "colour", "--window", 60) as started:
        yield started


@pytest.fixture
def open_page(request, web):
    """`operator` is how the page joins two selected topics: `or` or `and`."""
    with contextlib.ExitStack() as pages:

        def opened(frontend, operator, sidecar, field="_topics", index=web):
            if frontend == "faceted-search":
                return FacetedPage(sidecar.url, index, field)
            node = request.getfixturevalue("node")
            return pages.enter_context(node_page(node, f"{frontend}.js", sidecar.url, index, field, operator))

        yield opened


def _has_node():
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    version = subprocess.check_output(["node", "--version"], text=True)
    return int(version.removeprefix("v").partition(".")[0]) >= OLDEST_NODE
