"""A large reply gets its topics as it passes, and is not held."""

import json
import threading

import pytest
from urllib3.exceptions import ProtocolError

from tests.support import corpus
from tests.support.searches import FACET, JAGUAR, JSON, counts, groups, lines

SEARCH = {"query": JAGUAR, "size": 100}
REQUESTS = {
    "key": ("_search", lines(SEARCH)),
    "facet": ("_search?pretty", lines({**SEARCH, "aggs": FACET})),
    "msearch": ("_msearch", lines({}, {**SEARCH, "aggs": FACET}, {"index": "absent"}, SEARCH, {}, SEARCH)),
}


@pytest.fixture(scope="module")
def heavy(cluster):
    documents = {key: {**one, "blob": '}"]' * 15_000} for key, one in corpus.documents().items()}
    with corpus.indexed(cluster, documents, {**corpus.MAPPINGS, "dynamic": False}) as index:
        yield index


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
@pytest.mark.parametrize("name", REQUESTS)
def test_it_has_the_clusters_hits_and_our_topics(sidecar, cluster, heavy, name, encoding):
    path, body = REQUESTS[name]
    reply = sidecar.post(f"/{heavy}/{path}", body=body, headers={**JSON, "Accept-Encoding": encoding})
    assert reply.headers.get("Content-Encoding", "identity") == encoding
    items = reply.json().get("responses", [reply.json()])
    assert ["error" in item for item in items] == ([False, True, False] if name == "msearch" else [False])
    for item in items[::2]:
        assert item["hits"] == cluster.json(f"/{heavy}/_search", SEARCH)["hits"]
        assert len(groups(item)) >= 3
    if name != "key":
        assert counts(items[0]["aggregations"]["t"]) == {key: len(hits) for key, hits in groups(items[0]).items()}


@pytest.mark.parametrize("is_cut", [False, True])
@pytest.mark.parametrize("name", REQUESTS)
def test_it_begins_before_the_cluster_has_ended_it(gated, gate, heavy, name, is_cut):
    begun = threading.Event()

    def in_two_parts(seen):
        _, content, _ = seen.ask_the_cluster()
        head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n" % len(content)
        seen.wfile.write(head + content[:3_000_000])
        if begun.wait(30) and is_cut:
            return seen.reset()
        return seen.wfile.write(content[3_000_000:])

    gate.fault = lambda seen: seen.is_callers and in_two_parts(seen)
    path, body = REQUESTS[name]
    reply = gated.post(f"/{heavy}/{path}", body=body, headers=JSON, preload_content=False)
    start = reply.read(2_000_000)
    begun.set()
    if is_cut:
        with pytest.raises(ProtocolError):
            reply.read()
    else:
        whole = json.loads(start + reply.read())
        assert groups(whole.get("responses", [whole])[0])
