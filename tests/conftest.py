import pytest
from hypothesis import HealthCheck, settings

import clustering
from sidecar.commands.demo.opensearch import VERSION

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--opensearch", default=VERSION, help="the version of OpenSearch to install and start")
    parser.addoption("--cluster", help="the URL of a running throw-away cluster, to use in its place")


pytest.register_assert_rewrite("tests.support")


@pytest.fixture
def profiles_used(monkeypatch):
    """For each call of the library in this process, the name of the profile that it got, or None."""
    names = []

    def recording(real):
        def call(*arguments, **options):
            names.append(getattr(options.get("profile"), "name", None))
            return real(*arguments, **options)

        return call

    for name in ("cluster", "cluster_many", "key_phrases"):
        monkeypatch.setattr(clustering, name, recording(getattr(clustering, name)))
    return names
