"""The sidecar causes no failed login of its own, so the plugin's limiters count only the callers' mistakes."""

import pytest

from tests.secured import shop
from tests.secured.plugin import TRIES_BY_ADDRESS, TRIES_BY_NAME, manuals_role
from tests.secured.shop import BOTH_FACETS, INDEX, QUERY, SEARCH_PATH
from tests.support.all_matches import key
from tests.support.clusters import PASSWORD_HASH
from tests.support.searches import JSON, NDJSON, lines, selecting

PLAIN = {"query": QUERY}
FACETS = {"query": QUERY, "aggs": BOTH_FACETS}
CLICK = {"query": key("engine")}
ON_SIX_INDICES = [line for n in range(6) for line in ({"index": f"{INDEX},shop-{n}*"}, {**FACETS, "size": n})]
TEMPLATES = [line for n in range(6) for line in ({}, {"source": {**CLICK, "size": n}})]
REQUESTS = {
    "plain": ("_search", [PLAIN]),
    "facets": ("_search", [FACETS]),
    "click": ("_search", [CLICK]),
    "click on top hits": ("_search", [selecting("Cars", QUERY)]),
    "count": ("_count", [CLICK]),
    "plain msearch": ("_msearch", [{}, PLAIN, {}, {"query": {"match": {"body": "engine"}}}]),
    "msearch": ("_msearch", ON_SIX_INDICES),
    "template": ("_search/template", [{"source": CLICK}]),
    "stored template": ("_search/template", [{"id": "any", "params": {"field": "_topics"}}]),
    "templates": ("_msearch/template", TEMPLATES),
}


@pytest.fixture(scope="module")
def user(plugin):
    return plugin.user(manuals_role(dls=shop.only("cars")))


def test_ready_is_no_failure_of_any_kind(plugin, sidecar, through, user):
    audit = plugin.audit()
    assert {sidecar.get("/_antfacets/ready").status for _ in range(2 * TRIES_BY_ADDRESS)} == {200}
    assert audit.failures() == {}
    assert through(user).json(SEARCH_PATH, PLAIN)["topics"]["buckets"]


def test_neither_is_the_request_that_ready_sends_after_a_timeout(plugin):
    audit = plugin.audit()
    assert plugin.caller().request("OPTIONS", "/").status == 200
    assert audit.failures() == {}


@pytest.mark.parametrize("has_login", [True, False], ids=["mistyped", "no login"])
@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_is_one_failed_login_and_gets_the_clusters_challenge(plugin, through, user, name, has_login):
    endpoint, documents = REQUESTS[name]
    login = {"name": user, "password": "mistyped"} if has_login else {}

    def answer(server):
        headers = NDJSON if "msearch" in endpoint else JSON
        reply = server.post(f"/{INDEX}/{endpoint}", body=lines(*documents), headers=headers)
        return reply.status, reply.headers["WWW-Authenticate"], reply.data

    audit = plugin.audit()
    ours = answer(through(**login))
    assert audit.failures() == {"FAILED_LOGIN": 1}
    assert ours == answer(plugin.caller(**login))


def test_an_account_is_locked_after_as_many_typos_as_without_the_sidecar(plugin, through):
    user = plugin.user(manuals_role())
    for _ in range(TRIES_BY_NAME - 1):
        assert through(user, password="mistyped").post(SEARCH_PATH, FACETS).status == 401
        assert through(user).post(SEARCH_PATH, FACETS).status == 200
    assert through(user, password="mistyped").post(SEARCH_PATH, FACETS).status == 401
    assert through(user).post(SEARCH_PATH, FACETS).status == 401


@pytest.mark.parametrize("body", [PLAIN, {**FACETS, "query": {"match": {"body": "engine"}}}], ids=["plain", "facets"])
def test_a_401_ends_the_trust_in_a_password_that_has_changed(plugin, through, body):
    user = plugin.user(manuals_role())
    caller = through(user)
    assert caller.post(SEARCH_PATH, FACETS).status == 200
    plugin.put(f"internalusers/{user}", {"hash": PASSWORD_HASH[:-10] + "0" * 10})
    assert caller.post(SEARCH_PATH, body).status == 401
    plugin.turn_limiters_on()
    audit = plugin.audit()
    assert caller.post(SEARCH_PATH, body).status == 401
    assert audit.failures() == {"FAILED_LOGIN": 1}


def test_the_limiter_by_address_counts_the_sidecars_even_if_it_trusts_x_forwarded_for(plugin, through, user):
    plugin.turn_limiters_on(trusted_proxies=r"127\.0\.0\.1")
    audit = plugin.audit()
    for _ in range(TRIES_BY_ADDRESS):
        assert through(address="127.0.0.2").post(SEARCH_PATH, FACETS).status == 401
    assert [one["audit_request_remote_address"] for one in audit.events()] == ["127.0.0.2"] * TRIES_BY_ADDRESS
    assert through(user, address="127.0.0.3").post(SEARCH_PATH, PLAIN).status == 401


def test_so_the_manual_has_it_ignore_the_sidecar(plugin, through, user):
    plugin.turn_limiters_on(ignored_hosts=["127.0.0.1"])
    for _ in range(TRIES_BY_ADDRESS):
        assert through(address="127.0.0.2").post(SEARCH_PATH, FACETS).status == 401
    assert through(user, address="127.0.0.3").post(SEARCH_PATH, PLAIN).status == 200
