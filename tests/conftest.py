import pytest
from hypothesis import HealthCheck, settings

import clustering

pytest.register_assert_rewrite("tests.support")

from tests.support.clusters import DEFAULT, KINDS  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kind", default=DEFAULT, choices=KINDS, help="the kind of cluster to install and start")
    parser.addoption("--cluster", help="the URL of a running throw-away cluster, to use in its place")


def pytest_collection_modifyitems(config, items):
    """Deselect the tests that are marked as needing a module which this kind of cluster does not have."""
    kind = KINDS[config.getoption("kind")]
    unfit = {item for item in items for mark in item.iter_markers("needs") if not kind.has(*mark.args)}
    config.hook.pytest_deselected(items=list(unfit))
    items[:] = [item for item in items if item not in unfit]


@pytest.fixture
def profiles_used(monkeypatch):
    """For each call of the library in this process, the name of the profile that it got, or None."""
    names = []

    def recording(real):
        def call(*arguments, **options):
            names.append(getattr(options.get("profile"), "name", None))
            return real(*arguments, **options)

        return call

    for name in ("cluster", "cluster_many", "ranked_keys"):
        monkeypatch.setattr(clustering, name, recording(getattr(clustering, name)))
    return names
