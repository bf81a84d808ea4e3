"""Callers who hold a connection for long keep nobody else waiting."""

import contextlib

import pytest

from tests.support.searches import groups
from tests.support.sidecar import eventually

CROWD = 300  # more than `threads`


@pytest.mark.parametrize(
    ("sent", "reaches_the_cluster"),
    [
        (b"", False),
        (b"GET / HTTP/1.1\r\nHo", False),
        (b"POST /_search HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{", False),
        (b"GET /_tasks?wait_for_completion HTTP/1.1\r\nHost: a\r\n\r\n", True),
    ],
    ids=["silent", "in headers", "in a body", "long calls"],
)
def test_health_checks_and_searches_are_answered(gated, gate, web, topics, sent, reaches_the_cluster):
    over = gate.over
    gate.fault = lambda seen: "_tasks" in seen.path and over.wait(60) and seen.answer(200, {})
    with contextlib.ExitStack() as crowd:
        for _ in range(CROWD):
            crowd.enter_context(gated.connect()).sendall(sent)
        eventually(lambda: len(gate.seen) == CROWD * reaches_the_cluster)
        for route in ("health", "ready", "metrics"):
            assert gated.get(f"/_antfacets/{route}", timeout=4).status == 200
        assert gated.get(f"/{web}/_doc/1", timeout=4).status == 200
        assert groups(gated.json(f"/{web}/_search?q=jaguar", timeout=4)) == topics
