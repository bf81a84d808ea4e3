import pytest

from tests.support import clusters, corpus
from tests.support.all_matches import many_documents
from tests.support.gate import Gate
from tests.support.http import Server
from tests.support.searches import JAGUAR, groups
from tests.support.sidecar import eventually, serving


@pytest.fixture(scope="session")
def kind(pytestconfig):
    return clusters.KINDS[pytestconfig.getoption("kind")]


@pytest.fixture(scope="session")
def cluster(pytestconfig):
    """A real cluster, of the kind that `--kind` names."""
    if url := pytestconfig.getoption("cluster"):
        yield Server(url)
        return
    with clusters.started(pytestconfig.getoption("kind")) as node:
        yield Server(node.url)


@pytest.fixture(scope="session")
def web(cluster):
    """The name of an index of `corpus.documents()`, which no test changes."""
    with corpus.indexed(cluster, corpus.documents(), number_of_shards=2) as name:
        # A cold JVM can take longer over its first highlights than a test with a short budget allows.
        for _ in range(3):
            cluster.json(f"/{name}/_search?q=jaguar", {"size": 100, "highlight": {"fields": {"*": {}}}})
        yield name


@pytest.fixture(scope="session")
def big(cluster):
    """The same, with more matches than a window holds."""
    with corpus.indexed(cluster, many_documents(), number_of_shards=2) as name:
        yield name


@pytest.fixture(scope="session")
def sidecar(cluster):
    """In front of the cluster. Its settings are the defaults, but for a budget that a busy machine cannot use up."""
    with serving(cluster.url, "--budget", 30) as started:
        yield started


@pytest.fixture(scope="session")
def topics(sidecar, web):
    """The keys and ids of the topics of a search for `jaguar`, largest first."""
    found = groups(sidecar.json(f"/{web}/_search", {"query": JAGUAR}))
    assert len(found) >= 3
    return found


@pytest.fixture(scope="session")
def gate_and_sidecar(cluster):
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--budget", 30, "--upstream-timeout", 3) as started:
        yield gate, started


@pytest.fixture
def gate(gate_and_sidecar):
    """What `gated` sends goes through this."""
    gate, sidecar = gate_and_sidecar
    gate.clear()
    yield gate
    gate.clear()
    # A search that fails is answered at once. Its window query runs on, and must not reach the next test.
    eventually(lambda: sidecar.metric("antfacets_queued_hits") == 0)


@pytest.fixture
def gated(gate_and_sidecar, gate):
    return gate_and_sidecar[1]
