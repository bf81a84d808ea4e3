"""Users with different views of one index take turns from one address. The cluster is the oracle for each of them."""

import re
from collections import Counter

import pytest

from tests.secured import shop
from tests.secured.plugin import FIELD_CAPS, manuals_role
from tests.secured.shop import BOTH_FACETS, INDEX, LAST_WEEK, QUERY, SEARCH_PATH, TEXT_FIELDS
from tests.support.all_matches import ALL, key, narrowed, phrase, total
from tests.support.searches import counts, groups, ids, members, topic

ROLES = {
    "reader": [manuals_role()],
    "DLS by a term": [manuals_role(dls=shop.only("cars"))],
    "DLS by the user's attribute": [manuals_role(dls=shop.only("${attr.internal.subject}"))],
    "DLS from two roles": [manuals_role(dls=shop.only("cars")), manuals_role(dls=shop.only("mac"))],
    "DLS by a lookup": [manuals_role(dls=shop.BY_LOOKUP)],
    "hidden fields": [manuals_role(fls=["~notes", "~customer"])],
    "masked fields": [manuals_role(masked_fields=["title", "notes", "customer"])],
    "no mappings": [manuals_role(without=[FIELD_CAPS], dls=shop.only("cats"))],
}
NEED_THE_SETTING_FIELDS = {"DLS by a lookup", "no mappings"}


class View:
    """One user, who asks both the cluster and the sidecar."""

    def __init__(self, direct, through):
        self.direct, self.through = direct, through
        hits = direct.json(SEARCH_PATH, {"size": 1000})["hits"]["hits"]
        self.readable = {hit["_id"] for hit in hits}
        # A masked value is a hash, which is no word of the document.
        texts = [
            value
            for hit in hits
            for name in TEXT_FIELDS
            if (value := hit["_source"].get(name)) == shop.DOCUMENTS[hit["_id"]][name]
        ]
        self.words = words_of(texts)
        self.labels = set()

    def count(self, *filters):
        return total(self.direct, INDEX, narrowed(*filters, query=QUERY))

    def clicked(self, selection):
        body = {"query": narrowed(selection, query=QUERY), "size": 1000, "_source": False}
        return set(ids(self.through.json(f"{SEARCH_PATH}?topics=false", body)))

    def check_top_hits(self):
        reply = self.through.json(f"{SEARCH_PATH}?topics=true", {"query": QUERY, "aggs": BOTH_FACETS})
        topics, facet = groups(reply), counts(reply["aggregations"]["top"])
        assert reply["hits"]["total"]["value"] == self.count()
        assert set().union(members(reply["topics"]["other"]), *topics.values()) <= self.readable
        assert facet
        assert facet.items() <= {label: len(hits) for label, hits in topics.items()}.items()
        largest = next(iter(facet))
        assert self.clicked(topic(largest)) == topics[largest]
        self.labels |= {*topics, *(part["key"] for one in reply["topics"]["buckets"] for part in one["topics"])}

    def check_all_matches(self):
        facet = counts(self.through.json(SEARCH_PATH, {"query": QUERY, "aggs": BOTH_FACETS})["aggregations"]["all"])
        assert facet
        assert facet == {label: self.count(phrase(label, TEXT_FIELDS)) for label in facet}
        largest = next(iter(facet))
        assert len(self.clicked(key(largest))) == facet[largest]
        self.labels |= set(facet)

    def check_trends(self):
        rising = {"significant_terms": {"field": ALL}}
        body = {"query": narrowed(LAST_WEEK, query=QUERY), "size": 0, "aggs": {"rising": rising}}
        result = self.through.json(SEARCH_PATH, body)["aggregations"]["rising"]
        assert result["buckets"], result["meta"]
        assert result["doc_count"] == self.count(LAST_WEEK)
        for bucket in result["buckets"]:
            holds_it = phrase(bucket["key"], TEXT_FIELDS)
            assert bucket["doc_count"] == self.count(LAST_WEEK, holds_it)
            assert bucket["bg_count"] == total(self.direct, INDEX, holds_it)
        assert result["bg_count"] == len(self.readable)
        self.labels |= set(counts(result))

    def check_labels_of_others(self, labels):
        """A link from another user selects only what this user may read."""
        for label in labels:
            assert self.clicked(topic(label)) <= self.readable
            assert len(self.clicked(key(label))) == self.count(phrase(label, TEXT_FIELDS))


def words_of(texts):
    return set(re.findall(r"\w+", " ".join(texts).lower()))


@pytest.fixture(scope="module")
def users(plugin):
    return {name: plugin.user(*roles, subject="cats") for name, roles in ROLES.items()}


@pytest.mark.parametrize("server_name", ["sidecar", "configured"])
def test_each_user_gets_their_own_counts_and_only_words_that_they_may_read(
    request, plugin, through, users, server_name, subtests
):
    server = request.getfixturevalue(server_name)
    views = {name: View(plugin.caller(user), through(user, server)) for name, user in users.items()}
    audit = plugin.audit()
    for name, view in [*views.items()] * 2:  # the second turn finds what all the others have left in the caches
        with subtests.test(name):
            view.check_top_hits()
            if server_name == "configured" or name not in NEED_THE_SETTING_FIELDS:
                view.check_all_matches()
                view.check_trends()
                view.check_labels_of_others(["supplier lawsuit", "airbag recall"])
            assert words_of(view.labels) <= view.words

    # The test would prove nothing if the reader's labels were fit for everyone.
    seen_by_the_reader = words_of(views["reader"].labels)
    assert [name for name, view in views.items() if seen_by_the_reader <= view.words] == ["reader"]
    refused = Counter((one["audit_request_effective_user"], one["audit_request_privilege"]) for one in audit.events())
    assert refused == {(users["no mappings"], FIELD_CAPS.rstrip("*")): 1}


def test_nested_text_under_dls_is_read_and_counted(plugin, through):
    index, nested = "shop-reviews", {"type": "nested", "properties": {"text": {"type": "text"}}}
    documents = {
        name: {"subject": one["subject"], "reviews": [{"text": one["body"]}]} for name, one in shop.DOCUMENTS.items()
    }
    shop.fill(plugin.admin, index, {"subject": {"type": "keyword"}, "reviews": nested}, documents)
    user = plugin.user(manuals_role(dls=shop.only("mac")))

    def in_reviews(query):
        return {"nested": {"path": "reviews", "query": query}}

    query = in_reviews({"match": {"reviews.text": "jaguar"}})
    reply = through(user).json(f"/{index}/_search", {"query": query, "aggs": BOTH_FACETS})
    top, every = (counts(reply["aggregations"][name]) for name in BOTH_FACETS)
    assert top
    assert every
    assert words_of([*top, *every]) <= words_of(
        one["body"] for one in shop.DOCUMENTS.values() if one["subject"] == "mac"
    )
    for label, count in every.items():
        holds_it = in_reviews(phrase(label, ["reviews.text"]))
        assert count == total(plugin.caller(user), index, narrowed(holds_it, query=query))
    plugin.admin.json(f"/{index}", method="DELETE")
