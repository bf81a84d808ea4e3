"""A user under DLS gets topics and clicks on them: in the page, and from the programs in docs/examples.

Both limiters of failed logins are on, and `ready` is probed every second.
"""

import contextlib
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from sidecar.commands.demo import conda
from tests.secured import shop
from tests.secured.plugin import TRIES_BY_ADDRESS, manuals_role
from tests.secured.shop import INDEX, QUERY, TEXT_FIELDS
from tests.support import maven
from tests.support.all_matches import narrowed, phrase, total
from tests.support.clusters import PASSWORD
from tests.support.sidecar import eventually

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
PROMPT = "Type a topic to select it:\n"


@pytest.fixture(scope="module")
def probes(sidecar):
    """The status of each probe so far. The first are quick, so that there are enough to trip a limiter by address."""
    statuses = [sidecar.get("/_antfacets/ready").status for _ in range(TRIES_BY_ADDRESS)]
    is_over = threading.Event()

    def probe():
        while not is_over.wait(1):
            statuses.append(sidecar.get("/_antfacets/ready").status)

    prober = threading.Thread(target=probe)
    prober.start()
    yield statuses
    is_over.set()
    prober.join()


@pytest.fixture(scope="module")
def user(plugin):
    """The Go client discovers nodes only if it may, and the page lists the indices only if it may."""
    may_list = {"index_permissions": [{"index_patterns": ["*"], "allowed_actions": ["indices:admin/resolve/index"]}]}
    return plugin.user(manuals_role(dls=shop.only("cats"), add_to_cluster=["cluster_monitor"]), may_list)


@contextlib.contextmanager
def watched(plugin, probes):
    """Yields a list, which is filled at the end with the paths of the failed logins that there were meanwhile."""
    audit, failed, before = plugin.audit(), [], len(probes)
    yield failed
    eventually(lambda: len(probes) > before)
    assert set(probes) == {200}
    events = audit.events()
    assert {one["audit_category"] for one in events} <= {"FAILED_LOGIN", "MISSING_PRIVILEGES"}
    failed += [one["audit_rest_request_path"] for one in events if one["audit_category"] == "FAILED_LOGIN"]


def count_for(plugin, user, label):
    return total(plugin.caller(user), INDEX, narrowed(phrase(label, TEXT_FIELDS), query=QUERY))


def java_program(folder):
    maven.mvn("compile", cwd=folder)
    java = maven.java_home() / "bin" / "java"
    return [java, "-XX:TieredStopAtLevel=1", "-cp", "target/classes:target/dependency/*", "Topics"]


def go_program(folder):
    """Built with the machine's own Go if that is new enough for the client, and else with conda-forge's."""
    needed = re.search(r"^go (\S+)$", (folder / "go.mod").read_text(), re.MULTILINE)[1]
    environment = {**os.environ, "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    go = shutil.which("go")
    if not go or subprocess.run([go, "list", "-m", "go"], cwd=folder, env=environment, capture_output=True).returncode:
        go = conda.install(f"go-nocgo>={needed}") / "bin" / "go"
    subprocess.run([go, "build", "-o", "topics", "."], cwd=folder, env=environment, check=True)
    return [folder / "topics"]


@pytest.mark.parametrize(("language", "build"), [("java", java_program), ("go", go_program)], ids=["java", "go"])
def test_the_example_program(plugin, sidecar, probes, user, tmp_path, language, build):
    folder = shutil.copytree(EXAMPLES / language, tmp_path / language)
    command = [*map(str, build(folder)), sidecar.url, INDEX, "jaguar"]
    environment = {**os.environ, "OPENSEARCH_USER": user, "OPENSEARCH_PASSWORD": PASSWORD}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    passed_on = sidecar.metric("antfacets_requests_total", route="pass")

    with (
        watched(plugin, probes) as failed_logins,
        subprocess.Popen(command, cwd=folder, env=environment, **pipes) as program,
    ):
        facet = {}
        while (line := program.stdout.readline()) not in (PROMPT, ""):
            label, count = re.fullmatch(r"(.*) \((\d+)\)\n", line).groups()
            facet[label] = int(count)
        assert facet
        assert facet == {label: count_for(plugin, user, label) for label in facet}
        if language == "go":  # it asks for the nodes, and then checks their health at the addresses that it was given
            eventually(lambda: sidecar.metric("antfacets_requests_total", route="pass") >= passed_on + 4)
        clicks, _ = program.communicate("".join(f"{label}\n" for label in facet), timeout=120)
        assert clicks.splitlines() == [f"{count} hits" for count in facet.values()]
    assert failed_logins == []


@pytest.mark.parametrize("mode", ["top", "all"])
def test_the_page(plugin, sidecar, probes, user, mode):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert chromium, "the page is tested in Chromium; install it, and put it on PATH"
    matches = total(plugin.caller(user), INDEX, QUERY)
    with watched(plugin, probes) as failed_logins, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(http_credentials={"username": user, "password": PASSWORD})
        page.goto(f"{sidecar.url}/_antfacets/ui?q=jaguar&index={INDEX}&mode={mode}")
        expect(page.locator("#heading")).to_have_text(f"{matches} hits", timeout=60_000)
        first = page.locator("#tree a").first
        count = re.search(r"(\d+)\D*$", first.inner_text())[1]
        first.click()
        expect(page.locator("#heading")).to_contain_text(f"{count} hits in", timeout=60_000)
        shown = [text.rpartition(" / ")[2] for text in page.locator(".source").all_text_contents()]
        assert {shop.DOCUMENTS[hit]["subject"] for hit in shown} == {"cats"}
    # A browser sends the password only when it is challenged, which costs it a failed login on any server.
    assert len(failed_logins) == len(set(failed_logins)) < TRIES_BY_ADDRESS
