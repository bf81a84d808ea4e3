"""The servers that the tests run. Each function returns a server's home folder, which it puts together once."""

import functools
import shutil
import sys
import zipfile

from filelock import FileLock

from sidecar.commands.demo import conda
from tests.support import maven

_KNN = (
    "org.opensearch.plugin:opensearch-knn:3.5.0.0",
    "99fdf3ac9ef95974e276298b83a58532bf21ba13bd5fd96a4b59465b7e613309",
)
_SECURITY = (
    "org.opensearch.plugin:opensearch-security:2.19.4.0",
    "1f673622c462c4171a8c53f9b1ad20e5b839834cb79b0d3b388da180a0e514e8",
)
_OPENSEARCH_CORE = (
    "org.opensearch.distribution.integ-test-zip:opensearch:2.19.4",
    "3902e642715210d1d9d7cbdcc8f5abd6f931d1d7a679cea3750937becf16c406",
)
_ELASTICSEARCH_8 = (
    "org.elasticsearch.distribution.integ-test-zip:elasticsearch:8.19.21",
    "215d5f3dbf0609a149f6218a9e47b6ae2df34ebbff3c5754e35f15a5e5393c8a",
)
_ELASTICSEARCH_7 = (
    "org.elasticsearch.distribution.integ-test-zip:elasticsearch:7.17.29",
    "841ee00be1a72ba8e707b5a2fb55f23fe7a4184369b4585393238b1c903eedaf",
)
# OpenSearch always has these. Elasticsearch's builds on Maven have none of them.
COMMON_MODULES = (
    "analysis-common",
    "lang-mustache",
    "lang-painless",
    "mapper-extras",
    "parent-join",
    "reindex",
    "search-pipeline-common",
)


def opensearch(version):
    home = conda.install(f"opensearch={version}", "openjdk=21") / "libexec" / "opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    return home


def _cached(name):
    """Turn a function that fills a folder into one that returns the filled folder, which is kept under `name`."""

    def home_filled_by(fill):
        home = conda.cache_folder() / name
        with FileLock(f"{home}.lock"):
            if not (home / ".finished").exists():
                print(f"Installing {name} into {home}", file=sys.stderr)
                shutil.rmtree(home, ignore_errors=True)
                fill(home)
                for folder in ("plugins", "logs"):
                    (home / folder).mkdir(exist_ok=True)
                (home / ".finished").touch()
        return home

    return lambda fill: functools.partial(home_filled_by, fill)


@_cached("opensearch-3.5.0-knn")
def opensearch_with_knn(home):
    shutil.copytree(opensearch("3.5.0"), home)
    _unpack(_KNN, home / "plugins" / "opensearch-knn")


@_cached("opensearch-2.19.4-security")
def opensearch_with_security(home):
    """The plugin fails on conda-forge's 2.19.1. Maven's 2.19.4 has hardly any modules, so it borrows those."""
    _unpack_distribution(_OPENSEARCH_CORE, home)
    for name in COMMON_MODULES:
        module = shutil.copytree(opensearch("2.19.1") / "modules" / name, home / "modules" / name)
        descriptor = module / "plugin-descriptor.properties"
        descriptor.write_text(descriptor.read_text().replace("opensearch.version=2.19.1", "opensearch.version=2.19.4"))
    _unpack(_SECURITY, home / "plugins" / "opensearch-security")


@_cached("elasticsearch-8.19.21")
def elasticsearch_8(home):
    _unpack_distribution(_ELASTICSEARCH_8, home)


@_cached("elasticsearch-7.17.29")
def elasticsearch_7(home):
    _unpack_distribution(_ELASTICSEARCH_7, home)


def _unpack(artifact, folder):
    with zipfile.ZipFile(maven.archive(*artifact)) as archive:
        archive.extractall(folder)


def _unpack_distribution(artifact, home):
    """Unpack an archive that holds one folder, as `home`."""
    scratch = home.with_name(f"{home.name}.unpacking")
    shutil.rmtree(scratch, ignore_errors=True)
    _unpack(artifact, scratch)
    (unpacked,) = scratch.iterdir()
    unpacked.rename(home)
    scratch.rmdir()
    for script in (home / "bin").iterdir():
        script.chmod(0o755)  # zipfile drops the modes
