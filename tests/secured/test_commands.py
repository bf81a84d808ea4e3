"""`check` and `learn`, with a user's login."""

import re

import pytest

from tests.secured import shop
from tests.secured.plugin import FIELD_CAPS, SEARCH, manuals_role
from tests.secured.shop import INDEX, TEXT_FIELDS
from tests.support.all_matches import narrowed, phrase, total

TRY = ("--index", INDEX, "--query", "jaguar", "--budget", 30)
FIELDS = ("--fields", "title,body")
NO_MAPPINGS = {
    "the group `search`": (manuals_role(without=[FIELD_CAPS], add=["search"]), f"`{FIELD_CAPS}`"),
    "no star": (manuals_role(without=[FIELD_CAPS], add=[FIELD_CAPS.rstrip("*")]), f"`{FIELD_CAPS}`"),
    "DLS by a lookup": (manuals_role(dls=shop.BY_LOOKUP), "Set `fields`"),
}


def failures(output):
    return " ".join(re.findall(r"^FAIL .*", output, re.MULTILINE))


def test_check_clicks_as_the_user(plugin, command):
    user = plugin.user(manuals_role(dls=shop.only("cats")))
    code, output = command("check", user, *TRY)
    assert (code, "The sidecar will work here" in output) == (0, True), output
    assert "may not read its version" in output
    clicks = re.findall(r"ok +Clicks +(\S+): “(.*)” counts (\d+), and its click finds \3 hits", output)
    assert [field for field, _, _ in clicks] == ["_topics", "_topics.all"]
    _, label, count = clicks[1]
    assert int(count) == total(plugin.caller(user), INDEX, narrowed(phrase(label, TEXT_FIELDS), query=shop.QUERY))


@pytest.mark.parametrize("role", NO_MAPPINGS)
def test_without_mappings_both_commands_say_what_is_missing_and_work_with_fields(plugin, command, tmp_path, role):
    permissions, advice = NO_MAPPINGS[role]
    user = plugin.user(permissions)
    code, output = command("check", user, *TRY)
    assert (code, advice in failures(output), "will work" in output) == (1, True, False), output
    code, output = command("check", user, *TRY, *FIELDS)
    assert code == 0, output

    learn = ("--index", INDEX, "--output", tmp_path / "shop.profile")
    code, output = command("learn", user, *learn)
    assert (code, advice in output, "--fields" in output) == (1, True, True), output
    code, output = command("learn", user, *learn, *FIELDS)
    assert code == 0, output


def test_check_names_the_permission_to_search(plugin, command):
    user = plugin.user(manuals_role(without=[SEARCH]))
    code, output = command("check", user, *TRY)
    assert (code, f"no permissions for [{SEARCH}]" in failures(output)) == (1, True), output
    code, output = command("check", user)
    assert (code, "Name one with --index" in output) == (1, True), output


def test_learn_finds_the_indices_with_the_right_to_resolve_them(plugin, command, tmp_path):
    learn = ("--output", tmp_path / "all.profile")
    code, output = command("learn", plugin.user(manuals_role()), *learn)
    assert (code, "indices:admin/resolve/index" in output) == (1, True), output
    may_list = {"index_permissions": [{"index_patterns": ["*"], "allowed_actions": ["indices:admin/resolve/index"]}]}
    code, output = command("learn", plugin.user(manuals_role(), may_list), *learn)
    assert (code, f"Learning {INDEX} from" in output) == (0, True), output
