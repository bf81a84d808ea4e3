"""The kinds of real cluster that the tests run on, each as one throw-away node on loopback.

`python -m tests.support.clusters KIND` keeps one running, for `pytest --kind KIND --cluster URL`.
"""

import argparse
import contextlib
import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import trustme
import urllib3
from cryptography.hazmat.primitives import serialization

from sidecar.commands.demo.opensearch import VERSION, configure, unprivileged
from sidecar.commands.demo.process import StartError, free_port, running
from tests.support import distributions, maven
from tests.support.http import Server

ADMIN, PASSWORD = "admin", "only-for-tests-1"
PASSWORD_HASH = "$2y$04$LumS6vbsgJ2NZMgNiFdKdeKJtJcczsjQTkYovlQzH3H1.wgg80qM6"  # bcrypt, with the fewest rounds

# A test run is too short for Java's optimising compiler to earn back its time.
_JAVA_OPTIONS = "-Xms1g -Xmx1g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m"


@dataclass(frozen=True)
class Kind:
    home: Callable[[], Path]
    program: str
    # What `@pytest.mark.needs(...)` may name: the product, and those of its modules that some other kind lacks.
    modules: frozenset[str]

    def has(self, *modules):
        unknown = set(modules).difference(*(kind.modules for kind in KINDS.values()))
        assert not unknown, f"no kind of cluster has {unknown}"
        return self.modules.issuperset(modules)


_OPENSEARCH = frozenset(
    {"opensearch", "typeless-paths", "main-endpoint", "aggregations", *distributions.COMMON_MODULES}
)
DEFAULT = "opensearch-3"
KINDS = {
    "opensearch-3": Kind(functools.partial(distributions.opensearch, VERSION), "opensearch", _OPENSEARCH),
    "opensearch-2": Kind(functools.partial(distributions.opensearch, "2.19.1"), "opensearch", _OPENSEARCH),
    "secured": Kind(distributions.opensearch_with_security, "opensearch", _OPENSEARCH | {"opensearch-security"}),
    "knn": Kind(distributions.opensearch_with_knn, "opensearch", _OPENSEARCH | {"opensearch-knn", "vectors"}),
    "elasticsearch-8": Kind(
        distributions.elasticsearch_8,
        "elasticsearch",
        frozenset({"elasticsearch", "elasticsearch-8", "typeless-paths", "vectors"}),
    ),
    "elasticsearch-7": Kind(
        distributions.elasticsearch_7,
        "elasticsearch",
        frozenset({"elasticsearch", "elasticsearch-7", "main-endpoint", "aggregations"}),
    ),
}


@dataclass(frozen=True)
class Node:
    """A node that `started` runs, in this process or another."""

    url: str

    @property
    def folder(self):
        return Path(tempfile.gettempdir()) / f"antfacets-node-{urllib3.util.parse_url(self.url).port}"

    @property
    def log(self):
        """All that the node prints. On a secured node that includes the audit log, with one JSON object a line."""
        return self.folder / "output.log"

    @property
    def ca(self):
        """The file of the authority that signed a secured node's certificate."""
        return self.folder / "config" / "ca.pem"

    def as_admin(self):
        """A `Server` that may do anything on the node."""
        if not self.url.startswith("https"):
            return Server(self.url)
        login = urllib3.make_headers(basic_auth=f"{ADMIN}:{PASSWORD}")
        return Server(self.url, ca_certs=str(self.ca), headers=login)


@contextlib.contextmanager
def started(name, settings=None, *, port=None):
    """Install and start a node of a kind in `KINDS`, and yield its `Node`. Its data goes when it stops."""
    kind, port = KINDS[name], port or free_port()
    home, is_secured = kind.home(), kind.has("opensearch-security")
    node = Node(f"{'https' if is_secured else 'http'}://127.0.0.1:{port}")
    own_settings = {"http.port": port, "http.cors.enabled": True, "http.cors.allow-origin": "https://shop.example"}
    if is_secured:
        own_settings |= _SECURITY_SETTINGS
    if kind.program == "elasticsearch":
        own_settings["xpack.security.enabled"] = False

    node.folder.mkdir(mode=0o700)
    try:
        (node.folder / "tmp").mkdir()
        configure(home, node.folder, own_settings | (settings or {}), f"{kind.program}.yml")
        if is_secured:
            _write_security_files(home, node)
        with (
            node.log.open("wb") as log,
            running(
                [str(home / "bin" / kind.program)],
                cwd=node.folder,
                env=_environment(kind, node),
                stdout=log,
                stderr=subprocess.STDOUT,
                **unprivileged(node.folder),
            ) as process,
        ):
            _wait_until_healthy(node, process)
            yield node
    finally:
        shutil.rmtree(node.folder, ignore_errors=True)


def _environment(kind, node):
    prefix = "ES" if kind.program == "elasticsearch" else "OPENSEARCH"
    return {
        "PATH": os.environ["PATH"],
        f"{prefix}_JAVA_HOME": str(maven.java_home()),
        f"{prefix}_PATH_CONF": str(node.folder / "config"),
        f"{prefix}_TMPDIR": str(node.folder / "tmp"),
        f"{prefix}_JAVA_OPTS": _JAVA_OPTIONS,
    }


def _wait_until_healthy(node, process, seconds=600):
    admin, deadline = node.as_admin(), time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(urllib3.exceptions.HTTPError):
            health = admin.get("/_cluster/health?wait_for_status=yellow")
            if health.status == 200 and health.json()["cluster_name"] == node.folder.name:
                return
        time.sleep(0.25)
    raise StartError(f"the node for {node.url} did not start:\n{node.log.read_text(errors='replace')[-3000:]}")


_CERTIFICATES = {"pemcert_filepath": "node.pem", "pemkey_filepath": "node.key", "pemtrustedcas_filepath": "ca.pem"}
_SECURITY_SETTINGS = {
    "plugins.security.ssl.transport": _CERTIFICATES,
    "plugins.security.ssl.http": {"enabled": True, **_CERTIFICATES},
    "plugins.security.nodes_dn": ["CN=node,*"],
    "plugins.security.allow_default_init_securityindex": True,
    "plugins.security.restapi.roles_enabled": ["all_access"],
    "plugins.security.unsupported.restapi.allow_securityconfig_modification": True,
    "plugins.security.audit.type": "log4j",
}


def _write_security_files(home, node):
    """Write the plugin's stock configuration with `ADMIN` as its only user, and a new certificate."""
    config = node.folder / "config"
    stock = shutil.copytree(home / "plugins" / "opensearch-security" / "config", config / "opensearch-security")
    (stock / "internal_users.yml").write_text(
        "_meta: {type: internalusers, config_version: 2}\n"
        f"{ADMIN}: {{hash: '{PASSWORD_HASH}', backend_roles: [admin]}}\n"
    )
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1", "localhost", common_name="node")
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), password=None)
    pkcs8 = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    authority.cert_pem.write_to_path(node.ca)
    certificate.cert_chain_pems[0].write_to_path(config / "node.pem")
    (config / "node.key").write_bytes(pkcs8)  # the only form that the plugin reads


def main():
    parser = argparse.ArgumentParser(description="Run a throw-away cluster until Ctrl-C.")
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--port", type=int)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(KeyboardInterrupt), started(arguments.kind, port=arguments.port) as node:
        print(f"--kind {arguments.kind} --cluster {node.url}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
