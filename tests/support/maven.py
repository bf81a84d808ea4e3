"""Maven and Java from conda-forge, and the archives that Maven fetches."""

import hashlib
import os
import subprocess
from pathlib import Path

from sidecar.commands.demo import conda

# conda-forge's Java has its own list of authorities. Debian's also has those that the machine's owner added.
_SYSTEM_AUTHORITIES = Path("/etc/ssl/certs/java/cacerts")


def java_home():
    return _prefix() / "lib" / "jvm"


def repository():
    """The folder that Maven downloads into."""
    return conda.cache_folder() / "maven"


def mvn(*arguments, cwd=None):
    """Run Maven, which must succeed."""
    options = ["-XX:TieredStopAtLevel=1"]
    if _SYSTEM_AUTHORITIES.exists():
        options.append(f"-Djavax.net.ssl.trustStore={_SYSTEM_AUTHORITIES}")
    options.append(os.environ.get("MAVEN_OPTS", ""))
    done = subprocess.run(
        [_prefix() / "bin" / "mvn", "--quiet", "--batch-mode", f"-Dmaven.repo.local={repository()}", *arguments],
        cwd=cwd or conda.cache_folder(),
        env={**os.environ, "JAVA_HOME": str(java_home()), "MAVEN_OPTS": " ".join(options)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def archive(coordinates, sha256):
    """The path of the zip file `group:artifact:version`, which is downloaded once and checked."""
    group, artifact, version = coordinates.split(":")
    path = repository().joinpath(*group.split("."), artifact, version, f"{artifact}-{version}.zip")
    if not path.exists():
        get = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get"
        mvn(get, "-Dtransitive=false", f"-Dartifact={coordinates}:zip")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    assert found == sha256, f"{path} has the SHA-256 {found}, not {sha256}. Delete it to download it again."
    return path


def _prefix():
    return conda.install("maven=3.9", "openjdk=21")
