import pytest
from hypothesis import HealthCheck, settings

from sidecar.commands.demo.opensearch import VERSION

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--opensearch", default=VERSION, help="the version of OpenSearch to install and start")
    parser.addoption("--cluster", help="the URL of a running throw-away cluster, to use in its place")


pytest.register_assert_rewrite("tests.support")
