"""One throw-away OpenSearch node on loopback."""

import contextlib
import json
import os
import pwd
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sidecar.commands.demo import conda
from sidecar.commands.demo.process import StartError, free_port, running, wait_for

VERSION = "3.5"


@contextlib.contextmanager
def opensearch(version: str = VERSION, settings: Mapping[str, object] | None = None) -> Iterator[str]:
    """Install and start a node, and yield its URL. Its data goes when it stops."""
    prefix = conda.install(f"opensearch={version}", "openjdk=21")
    home = prefix / "libexec" / "opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="antfacets-opensearch-") as name:
        folder = Path(name)
        configure(home, folder, {"http.port": port, **(settings or {})})
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": name,
            "OPENSEARCH_JAVA_OPTS": "-Xms1g -Xmx1g",
        }
        output = folder / "output.log"
        with (
            output.open("wb") as log,
            running(
                [str(home / "bin" / "opensearch")],
                cwd=folder,
                env=environment,
                stdout=log,
                stderr=subprocess.STDOUT,
                **unprivileged(folder),
            ) as process,
        ):
            url = f"http://127.0.0.1:{port}"
            try:
                health = wait_for(f"{url}/_cluster/health?wait_for_status=yellow", process)
            except StartError as error:
                raise StartError(f"{error}:\n{output.read_text(errors='replace')[-3000:]}") from None
            if folder.name.encode() not in health:
                raise StartError(f"another server took port {port} while OpenSearch was starting; try again")
            yield url


def configure(home: Path, folder: Path, extra: Mapping[str, object], file: str = "opensearch.yml") -> None:
    """Write the configuration of a node that keeps all its files in `folder`."""
    config = shutil.copytree(home / "config", folder / "config")
    settings = {
        "cluster.name": folder.name,
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "transport.port": free_port(),
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
        **extra,
    }
    (config / file).write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()))
    # The stock options log garbage collection into the install, which is not ours to write to.
    options = (config / "jvm.options").read_text().splitlines(keepends=True)
    (config / "jvm.options").write_text("".join(line for line in options if "gc.log" not in line))


def unprivileged(folder: Path) -> dict[str, Any]:
    """The Popen options that run the node as `nobody` if we are root, which OpenSearch refuses."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
