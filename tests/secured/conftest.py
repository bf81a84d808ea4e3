"""A real OpenSearch with its security plugin. Both of its limiters of failed logins are on in every test."""

import contextlib

import pytest
from click.testing import CliRunner

from sidecar.commands.cli import main
from tests.secured import shop
from tests.secured.plugin import Caller, Plugin
from tests.support import clusters
from tests.support.sidecar import serving


@pytest.fixture(scope="package")
def plugin(pytestconfig):
    url = pytestconfig.getoption("kind") == "secured" and pytestconfig.getoption("cluster")
    with contextlib.nullcontext(clusters.Node(url)) if url else clusters.started("secured") as node:
        plugin = Plugin(node)
        shop.create(plugin.admin)
        yield plugin


@pytest.fixture(autouse=True)
def limiters(plugin):
    plugin.turn_limiters_on()


@pytest.fixture(scope="package")
def command(plugin):
    """Runs `antfacets check` or `learn` as a user, and returns its exit code and output."""

    def run(name, user, *arguments):
        connection = ["--upstream", plugin.node.url, "--upstream-ca", plugin.node.ca]
        login = {"ANTFACETS_CHECK_USER": user, "ANTFACETS_CHECK_PASSWORD": clusters.PASSWORD}
        words = [name, *map(str, (*connection, *arguments))]
        result = CliRunner().invoke(main, words, env=login, catch_exceptions=False)
        return result.exit_code, result.output

    return run


@pytest.fixture(scope="package")
def start_sidecar(plugin):
    """One worker, so that what it remembers of one user is there when the next one asks."""
    flags = ("--upstream-ca", plugin.node.ca, "--workers", 1, "--budget", 30)
    return lambda *more: serving(plugin.node.url, *flags, *more)


@pytest.fixture(scope="package")
def sidecar(start_sidecar):
    with start_sidecar() as started:
        yield started


@pytest.fixture(scope="package")
def configured(start_sidecar, command, tmp_path_factory):
    """A sidecar with the setting `fields`, and with a profile that the admin has learnt from every document."""
    profile = tmp_path_factory.mktemp("profile") / "shop.profile"
    code, output = command("learn", clusters.ADMIN, "--index", shop.INDEX, "--output", profile)
    assert code == 0, output
    with start_sidecar("--fields", ",".join(shop.TEXT_FIELDS), "--profile", profile) as started:
        yield started


@pytest.fixture
def through(sidecar):
    """Returns a sidecar as a user sees it."""
    callers = []

    def caller(name=None, server=sidecar, **options):
        callers.append(Caller(server.url, name, **options))
        return callers[-1]

    yield caller
    for one in callers:
        one.pool.clear()  # a stopping worker would wait for idle connections
