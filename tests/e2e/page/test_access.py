"""The page on a cluster that asks for credentials. The gate stands for its security plugin."""

import base64

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import ALL_HITS, PAGE, PHONE
from tests.support import corpus
from tests.support.gate import Gate
from tests.support.sidecar import eventually

ANN = {"username": "ann", "password": "sécret"}
FORBIDDEN = {"error": {"type": "security_exception", "reason": "no permissions for User [name=ann]"}, "status": 403}


def guard(may):
    """Lets in only Ann, and her only to the paths for which `may` is true."""

    def fault(seen):
        if seen.headers["Authorization"] != "Basic " + base64.b64encode("ann:sécret".encode()).decode():
            return seen.answer(401, b"Unauthorized", [("WWW-Authenticate", 'Basic realm="cluster"')])
        return not may(seen.path) and seen.answer(403, FORBIDDEN)

    return fault


class Prompt:
    """The browser's own prompt for a password. It stays open until the test answers it."""

    def attach(self, page):
        self.page, self.open, self.session = page, [], page.context.new_cdp_session(page)
        self.session.on("Fetch.requestPaused", self._go_on)
        self.session.on("Fetch.authRequired", lambda event: self.open.append(event))
        self.session.send("Fetch.enable", {"handleAuthRequests": True})

    def answer(self, credentials=None):
        eventually(lambda: self.page.wait_for_timeout(10) or self.open)
        [event] = self.open
        self.open.clear()
        assert event["authChallenge"]["realm"] == "cluster"
        reply = {"response": "ProvideCredentials", **credentials} if credentials else {"response": "CancelAuth"}
        self.session.send("Fetch.continueWithAuth", {"requestId": event["requestId"], "authChallengeResponse": reply})

    def _go_on(self, event):
        self.session.send("Fetch.continueRequest", {"requestId": event["requestId"]})


@pytest.mark.parametrize("mode", ["top", "all"])
def test_one_prompt_is_enough_however_long_it_is_open(visit, gate, web, mode):
    gate.fault = guard(lambda _: True)
    prompt = Prompt()
    page = visit(f"?q=jaguar&index={web}&mode={mode}", prepare=lambda page: page.clock.install() or prompt.attach(page))
    page.clock.fast_forward("05:00")
    prompt.answer(ANN)
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    page.locator("#tree a").first.click()
    expect(page.locator("#heading")).to_contain_text("hits in")
    assert not prompt.open


def test_a_wrong_password_is_asked_for_again_and_after_giving_up_one_can_still_sign_in(visit, gate, web):
    gate.fault = guard(lambda _: True)
    prompt = Prompt()
    page = visit(f"?q=jaguar&index={web}", prepare=prompt.attach, viewport=PHONE)
    prompt.answer({**ANN, "password": "guess"})
    prompt.answer()
    expect(page.get_by_role("heading")).to_have_text("Sign in to search")
    expect(page.get_by_role("link", name="Sign in")).to_be_in_viewport()
    page.get_by_role("link", name="Sign in").click()
    prompt.answer(ANN)
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    expect(page.get_by_role("combobox", name="Index")).to_have_value(web)


@pytest.mark.parametrize("search", ["q=jaguar", "q=jaguar salaries", "q=jaguar&mode=rising"])
def test_a_forbidden_index_is_told_and_another_can_be_chosen(visit, gate, cluster, web, search):
    with corpus.indexed(cluster, {"1": {"title": "Jaguar salaries"}}) as secret:
        gate.fault = guard(lambda path: secret not in path)
        page = visit(f"?{search}&index={secret}", http_credentials=ANN, viewport=PHONE)
        expect(page.get_by_role("heading")).to_have_text("You may not search here")
        expect(page.get_by_text("no permissions for User [name=ann]")).to_be_in_viewport()
        page.get_by_label("Index").select_option(web)
        if "rising" in search:
            page.get_by_role("link", name="Show all matches").click()
        expect(page.locator("#heading")).to_have_text(ALL_HITS)


def test_under_a_prefix_with_no_right_but_to_search(visit, server, gate, web):
    def strip_prefix(seen):
        is_inside, seen.path = seen.path.startswith("/search/"), seen.path.removeprefix("/search")
        return not is_inside and seen.answer(404)

    gate.fault = guard(lambda path: path.startswith(f"/{web}/_search"))
    with Gate(server) as front:
        front.fault = strip_prefix
        new_caller = {"Tenant": "search-only"}  # the sidecar remembers what Ann could read in the test before
        page = visit("/?q=jaguar", f"{front.url}/search", http_credentials=ANN, extra_http_headers=new_caller)
        expect(page.locator("#notice")).to_contain_text("You may not search here")
        page.get_by_label("Index").fill(web)
        page.keyboard.press("Enter")
        expect(page.locator("#heading")).to_have_text(ALL_HITS)
        expect(page.locator("#status")).to_contain_text("the fields to search are unknown")
        page.get_by_role("link", name="Show their topics").click()
        page.locator("#tree a").first.click()
        expect(page.locator("#heading")).to_contain_text("hits in")


def test_the_policy_is_strict_and_only_the_pages_files_are_served(server):
    policy = server.get(PAGE).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert server.get(f"{PAGE}/..%2Fhandler.py").status == 404
