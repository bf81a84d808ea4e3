"""The search page, in Chromium, through a sidecar, on a real cluster."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e.page.reading import PAGE
from tests.support.gate import Gate
from tests.support.sidecar import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert path, "the page is tested in Chromium; install it, and put it on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def gated(cluster):
    """A sidecar, and the gate between it and the cluster."""
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--budget", 30, "--window", 300) as sidecar:
        yield sidecar, gate


@pytest.fixture
def server(gated):
    return gated[0]


@pytest.fixture
def gate(gated):
    yield gated[1]
    gated[1].clear()


@pytest.fixture
def visit(browser, server):
    """Opens the page. An error in a script, a breach of the policy or a call to another host fails the test."""
    faults = []

    def open_page(query="", root=server.url, prepare=None, **options):
        page = browser.new_page(**options)
        if prepare:
            prepare(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(root) or faults.append(sent.url))
        page.goto(f"{root}{PAGE}{query}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults
