"""What the manual's role can do, and what a caller is told who lacks one of its permissions."""

import pytest

from tests.secured import shop
from tests.secured.plugin import FIELD_CAPS, MSEARCH, RENDER, RUN_TEMPLATES, SEARCH, manuals_role
from tests.secured.shop import BOTH_FACETS, INDEX, QUERY, SEARCH_PATH, TEXT_FIELDS
from tests.support.all_matches import ALL, counted_and_clicked, facet, key, narrowed, phrase, total
from tests.support.searches import NDJSON, error_of, groups, lines

TEMPLATE_PATH = f"{SEARCH_PATH}/template"
ALL_BUT_ENGINES = {"query": {"bool": {"must": QUERY, "must_not": key("engine")}}}
RUN_MANY_TEMPLATES = "indices:data/read/msearch/template"
FIELD_CAPS_CALL = FIELD_CAPS.rstrip("*")

MAY_NOT_READ_MAPPINGS = {
    "the group `search`": manuals_role(without=[FIELD_CAPS], add=["search"]),
    "no star": manuals_role(without=[FIELD_CAPS], add=[FIELD_CAPS_CALL]),
}


def features_that_work(caller):
    def has_keys(reply, facet_name):
        return reply.status == 200 and bool(reply.json()["aggregations"][facet_name]["buckets"])

    facets = {"query": QUERY, "aggs": BOTH_FACETS}
    works = {
        "_topics": has_keys(caller.post(SEARCH_PATH, facets), "top"),
        ALL: has_keys(caller.post(SEARCH_PATH, facets), "all"),
        "_msearch": caller.post(f"/{INDEX}/_msearch", body=lines({}, facets), headers=NDJSON).status == 200,
        "templates": has_keys(caller.post(TEMPLATE_PATH, {"source": facets}), "top"),
    }
    return {name for name, does in works.items() if does}


@pytest.mark.parametrize(
    ("missing", "lost"),
    [
        ([], set()),
        ([SEARCH], {"_topics", ALL, "templates"}),
        ([FIELD_CAPS], {ALL}),
        ([MSEARCH], {"_msearch"}),
        ([RUN_TEMPLATES], {"templates"}),
        ([RENDER], {"templates"}),
    ],
    ids=str,
)
def test_the_manuals_role_is_enough_and_each_permission_is_needed(plugin, through, missing, lost):
    caller = through(plugin.user(manuals_role(without=missing)))
    assert features_that_work(caller) == {"_topics", ALL, "_msearch", "templates"} - lost


@pytest.mark.parametrize("role", MAY_NOT_READ_MAPPINGS)
def test_a_selection_whose_fields_are_unknown_is_refused_by_the_permissions_name(plugin, through, configured, role):
    user = plugin.user(MAY_NOT_READ_MAPPINGS[role])
    for body in ({"query": narrowed(key("engine"), query=QUERY)}, ALL_BUT_ENGINES):
        status, reason = error_of(through(user).post(SEARCH_PATH, body))
        assert (status, f"`{FIELD_CAPS}`" in reason) == (403, True)
    assert FIELD_CAPS in facet(through(user), INDEX, QUERY)["meta"]["topics"]["reason"]
    assert groups(through(user).json(SEARCH_PATH, {"query": QUERY}))
    assert counted_and_clicked(through(user, configured), INDEX, QUERY)


def test_a_pattern_that_matches_no_index_is_no_refusal(plugin, through):
    assert total(through(plugin.user(manuals_role())), "shop-absent*", key("engine")) == 0


def test_a_search_of_a_forbidden_index_gets_the_clusters_403_and_is_audited_once(plugin, through):
    user = plugin.user(manuals_role(index_patterns=["other"]))
    audit = plugin.audit()
    for _ in range(3):
        assert through(user).post(SEARCH_PATH, {"query": QUERY}).status == 403
    assert audit.failures() == {SEARCH: 3}
    ours, theirs = (server.post(SEARCH_PATH, ALL_BUT_ENGINES) for server in (through(user), plugin.caller(user)))
    assert (ours.status, ours.data) == (403, theirs.data)


def test_dls_that_looks_up_terms_needs_the_setting_fields(plugin, through):
    caller = through(plugin.user(manuals_role(dls=shop.BY_LOOKUP)))
    assert groups(caller.json(SEARCH_PATH, {"query": QUERY}))
    assert "Set `fields`" in facet(caller, INDEX, QUERY)["meta"]["topics"]["reason"]
    status, reason = error_of(caller.post(SEARCH_PATH, ALL_BUT_ENGINES))
    assert (status, "Set `fields`" in reason) == (403, True)


def test_without_mappings_a_multi_field_can_be_named_but_not_a_nested_field(plugin, through):
    user = plugin.user(manuals_role(dls=shop.BY_LOOKUP))
    wanted = total(plugin.caller(user), INDEX, phrase("printers", ["title.english"]))
    assert total(through(user), INDEX, key("printers"), "topics.fields=title.english") == wanted > 0
    assert through(user).post(f"{SEARCH_PATH}?topics.fields=reviews.text", ALL_BUT_ENGINES).status == 403


@pytest.fixture(scope="module")
def stored(plugin):
    """The ids of stored templates: one that names the virtual field, and one that takes a field's name."""
    sources = {"named": ALL_BUT_ENGINES, "any": {"query": {"bool": {"must_not": {"term": {"{{field}}": "engine"}}}}}}
    for name, source in sources.items():
        plugin.admin.json(f"/_scripts/{name}", {"script": {"lang": "mustache", "source": source}})


def test_a_template_that_shows_a_virtual_field_is_refused_if_the_caller_may_not_render(plugin, through, stored):
    reader = through(plugin.user("readall"))
    script_reader = through(plugin.user(manuals_role(without=[RENDER], add_to_cluster=["cluster:admin/script/get"])))
    in_a_string = f'{{"query": {{"query_string": {{"query": "{ALL}:engine"}}}}}}'
    for caller, body in (
        (reader, {"source": ALL_BUT_ENGINES}),
        (reader, {"source": in_a_string}),
        (reader, {"id": "any", "params": {"field": ALL}}),
        (reader, {"id": "any", "params": {"field": "_topics"}}),
        (script_reader, {"id": "named"}),
    ):
        status, reason = error_of(caller.post(TEMPLATE_PATH, body))
        assert (status, f"`{RENDER}`" in reason) == (403, True)


def test_other_templates_of_such_a_caller_are_answered_and_each_refusal_is_audited_once(plugin, through, stored):
    caller, audit = through(plugin.user("readall")), plugin.audit()
    for body in ({"source": {"query": QUERY}}, {"id": "any", "params": {"field": "subject"}}) * 2:
        assert "topics" not in caller.json(TEMPLATE_PATH, body)
        reply = caller.json(f"{TEMPLATE_PATH}?topics=true", body)
        assert (len(reply["hits"]["hits"]), RENDER in reply["topics"]["reason"]) == (10, True)
    assert audit.failures() == {RENDER: 1, "cluster:admin/script/get": 1}


@pytest.mark.parametrize("endpoint", ["_search", "_msearch"])
def test_a_caller_who_may_not_run_templates_gets_the_clusters_403(plugin, through, endpoint):
    user = plugin.user(manuals_role(without=[RUN_TEMPLATES]))
    body = lines(*[{}] * (endpoint == "_msearch"), {"source": ALL_BUT_ENGINES})
    audit = plugin.audit()
    ours = through(user).post(f"/{INDEX}/{endpoint}/template", body=body, headers=NDJSON)
    our_failures = audit.failures()
    theirs = plugin.caller(user).post(f"/{INDEX}/{endpoint}/template", body=body, headers=NDJSON)
    assert (ours.status, ours.data, our_failures) == (403, theirs.data, audit.failures())


def test_a_caller_who_may_run_templates_selects_in_them_with_no_failure(plugin, through, stored):
    user = plugin.user(manuals_role(add_to_cluster=[RUN_MANY_TEMPLATES], dls=shop.only("cars")))
    left = total(plugin.caller(user), INDEX, {"bool": {"must": QUERY, "must_not": phrase("engine", TEXT_FIELDS)}})
    audit = plugin.audit()
    alone = through(user).json(TEMPLATE_PATH, {"id": "named"})
    many = through(user).post(f"/{INDEX}/_msearch/template", body=lines({}, {"id": "named"}), headers=NDJSON).json()
    assert [reply["hits"]["total"]["value"] for reply in (alone, *many["responses"])] == [left, left]
    assert audit.failures() == {}
