"""A point in time never changes, but what a role may see of it can."""

import pytest

from tests.secured import shop
from tests.secured.plugin import manuals_role
from tests.secured.shop import QUERY, SEARCH_PATH
from tests.support.searches import NDJSON, counts, groups, lines, members

FACETS = {field: {"terms": {"field": field, "min_doc_count": 0}} for field in ("_topics", "_topics.all")}


def subjects(reply):
    shown = members(reply["topics"]["other"]).union(*groups(reply).values())
    return {shop.DOCUMENTS[hit]["subject"] for hit in shown}


@pytest.mark.parametrize(
    ("search", "page"),
    [({}, {}), ({"track_total_hits": False}, {}), ({}, {"from": 10}), ({"aggs": FACETS}, {"from": 10})],
    ids=["again", "no total", "next page", "facets"],
)
@pytest.mark.parametrize("is_multi", [False, True], ids=["search", "msearch"])
def test_a_role_that_gains_dls_is_shown_nothing_that_was_remembered(plugin, through, search, page, is_multi):
    user = plugin.user(manuals_role(add=["indices:data/read/point_in_time/create"]))
    caller = through(user)

    def send(body):
        if not is_multi:
            return caller.json("/_search?topics=true", body)
        content = lines({"index": shop.INDEX}, {"size": 0}, {}, body)
        return caller.post("/_msearch?topics=true", body=content, headers=NDJSON).json()["responses"][1]

    pit = {"id": caller.json(f"{SEARCH_PATH}/point_in_time?keep_alive=1m")["pit_id"]}
    body = {"query": QUERY, "pit": pit, **search}
    assert subjects(send(body)) - {"mac"}
    plugin.put(f"roles/{user}-0", manuals_role(dls=shop.only("mac")))
    reply = send(body | page)
    assert subjects(reply) == {"mac"}
    readable = " ".join(str(one) for one in shop.DOCUMENTS.values() if one["subject"] == "mac").lower()
    for facet in reply.get("aggregations", {}).values():
        assert all(word in readable for label in counts(facet) for word in label.lower().split())
