"""The released routes, replies and metrics stay. Add to these facts; change none.

The promises that need no cluster are in `tests/promises`.
"""

import base64
import json

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from clustering import Profile
from sidecar.commands.cli import main
from tests.promises import shapes
from tests.promises.shapes import fits
from tests.support import corpus
from tests.support.all_matches import ALL, KEYS, counted_and_clicked, key, narrowed, phrase, total
from tests.support.searches import FACET, JAGUAR, NDJSON, counts, ids, lines, members, selecting, topic
from tests.support.sidecar import eventually, serving

DOCS = [{"id": name, "title": doc["title"], "snippet": doc["body"]} for name, doc in corpus.documents().items()]
CARROT2 = {
    "search_request": {"query": JAGUAR, "size": 100},
    "query_hint": "jaguar",
    "field_mapping": {"title": ["_source.title"], "content": ["_source.body"]},
}

ROUTES = {"search", "msearch", "count", "carrot2", "algorithms", "write_by_query", "other_query", "pass", "own"}
# For each metric: its type, its labels, and values that they take. The parser drops a counter's `_total`.
METRICS = {
    "antfacets_requests": ("counter", {"route": ROUTES, "code": {"2xx", "4xx"}}),
    "antfacets_topics": ("counter", {"status": {"complete", "capped", "skipped", "failed"}}),
    "antfacets_shed": ("counter", {"cause": {"queue", "wait", "breaker", "cluster", "gone"}}),
    "antfacets_selections": ("counter", {"outcome": {"topic", "description", "phrase", "unresolved"}}),
    "antfacets_cache": ("counter", {"result": {"hit", "miss"}}),
    "antfacets_upstream_errors": ("counter", {"kind": {"unreachable", "timeout", "cut"}}),
    "antfacets_added_seconds": ("histogram", {}),
    "antfacets_stage_seconds": ("histogram", {"stage": {"lane", "window", "queue", "cluster"}}),
    "antfacets_upstream_seconds": ("histogram", {"call": {"search", "window", "trial", "lookup", "pass", "ready"}}),
    "antfacets_iterations": ("histogram", {}),
    "antfacets_topics_per_search": ("histogram", {}),
    "antfacets_other_share": ("histogram", {}),
    "antfacets_budget_seconds": ("gauge", {}),
    "antfacets_queued_hits": ("gauge", {}),
    "antfacets_breaker_open": ("gauge", {}),
    "antfacets_reuse": ("counter", {"result": {"hit", "miss"}}),
    "antfacets_facets_shown": ("counter", {"field": {"_topics", ALL, "topics"}}),
    "antfacets_facet_selections": ("counter", {"field": {"_topics", ALL}}),
    "antfacets_giant_topics": ("counter", {"field": {"_topics", ALL, "topics"}}),
    "antfacets_reloads": ("counter", {"outcome": {"applied", "failed"}}),
    "antfacets_snippets": ("counter", {"way": {"source", "highlighter", "both"}}),
    "antfacets_shared_windows": ("counter", {}),
    "antfacets_window_bytes": ("counter", {}),
    "antfacets_window_took_seconds": ("histogram", {}),
    "antfacets_request_seconds": ("histogram", {"route": ROUTES}),
    "antfacets_key_cover": ("histogram", {}),
    "antfacets_reload_failed": ("gauge", {}),
    "antfacets_windows_in_flight": ("gauge", {}),
    "antfacets_topics_shown": ("counter", {"field": {"_topics", ALL, "topics"}, "pattern": {"*"}}),
    "antfacets_topics_selected": ("counter", {"field": {"_topics", ALL}, "pattern": {"*"}}),
    "antfacets_events_lost": ("counter", {}),
    "antfacets_withheld": ("counter", {"cause": {"off", "share"}}),
    "antfacets_profile": ("counter", {"result": {"served", "unserved"}}),
}

# Saved links hold keys of `_topics.all`, so a key must select these same documents in every release.
NOTES_MAPPINGS = {
    "properties": {
        "title": {"type": "text"},
        "body": {"type": "text", "analyzer": "english"},
        "tag": {"type": "keyword"},
        "comments": {"type": "nested", "properties": {"text": {"type": "text"}}},
    }
}
NOTES = {
    "title": {"title": "Heat pump", "body": "A note"},
    "body": {"title": "Note", "body": "A note on the heat pump"},
    "plural": {"title": "Note", "body": "A note on HEAT-PUMPS"},
    "unstemmed": {"title": "Heat pumps", "body": "A note"},
    "apart": {"title": "Note", "body": "A note: pump the heat"},
    "split": {"title": "Heat", "body": "Pump note"},
    "keyword": {"title": "Note", "body": "A note", "tag": "heat pump"},
    "nested": {"title": "Note", "body": "A note", "comments": [{"text": "my heat pump"}]},
    "boiler": {"title": "Gas boiler", "body": "A note"},
}
EVERYTHING, IN_THE_BODY = {"match_all": {}}, {"match": {"body": "note"}}


@pytest.fixture(scope="module")
def notes(cluster):
    with corpus.indexed(cluster, NOTES, NOTES_MAPPINGS) as name:
        yield name


def selected(server, index, query, params=""):
    return set(ids(server.json(f"/{index}/_search?{params}", {"query": query})))


def test_a_search_gets_topics_and_a_facet(sidecar, web):
    body = {"query": JAGUAR, "aggs": FACET}
    [item] = sidecar.post("/_msearch", body=lines({"index": web}, body), headers=NDJSON).json()["responses"]
    for reply in (sidecar.json(f"/{web}/_search", body), item):
        fits(reply["topics"], shapes.SEARCH_TOPICS)
        fits(reply["aggregations"]["t"], shapes.TERMS)
    fits(sidecar.json(f"/{web}/_search?typed_keys", body)["aggregations"]["sterms#t"], shapes.TERMS)


def test_the_parameters(sidecar, web):
    ours = "topics=true&topics.window=60&topics.algorithm=csabc&topics.fields=title&topics.query=jaguar&topics.budget=2"
    topics = fits(sidecar.json(f"/{web}/_search?{ours}", {"query": JAGUAR})["topics"], shapes.SEARCH_TOPICS)
    assert (topics["window"], topics["algorithm"]) == (60, "csabc")
    assert "topics" not in sidecar.json(f"/{web}/_search?q=jaguar&topics=false")


def test_a_key_selects_its_hits(sidecar, web):
    topics = sidecar.json(f"/{web}/_search", {"query": JAGUAR})["topics"]
    for bucket in (topics["buckets"][0], {"key": "_other", **topics["other"]}):
        assert set(ids(sidecar.json(f"/{web}/_search", selecting(bucket["key"])))) == members(bucket)
        count = sidecar.json(f"/{web}/_count", {"query": selecting(bucket["key"])["query"]})["count"]
        assert count == bucket["doc_count"]


def test_the_facet_over_all_matches_counts_what_a_click_and_the_phrase_itself_find(sidecar, cluster, big):
    reply = sidecar.json(f"/{big}/_search", {"query": JAGUAR, "aggs": KEYS})
    fits(reply["aggregations"]["t"], shapes.TERMS)
    assert "topics" not in reply
    found = counted_and_clicked(sidecar, big)
    assert found == {text: total(cluster, big, narrowed(phrase(text))) for text in found}


@pytest.mark.parametrize(
    ("selection", "query", "params", "expected"),
    [
        (key("heat pump"), EVERYTHING, "", {"title", "body", "plural", "nested"}),
        (key("Heat Pumps"), EVERYTHING, "", {"body", "plural", "unstemmed"}),
        (key("heat pump"), IN_THE_BODY, "", {"body", "plural"}),
        (key("heat pump"), IN_THE_BODY, "topics.fields=title", {"title"}),
        ({"match": {ALL: "heat pump"}}, IN_THE_BODY, "", {"body", "plural"}),
        ({"match_phrase": {ALL: "heat pump"}}, IN_THE_BODY, "", {"body", "plural"}),
        ({"terms": {ALL: ["heat pump", "boiler"]}}, EVERYTHING, "topics.fields=title", {"title", "boiler"}),
        ({"bool": {"must_not": key("pump")}}, IN_THE_BODY, "", NOTES.keys() - {"body", "plural", "apart", "split"}),
        (key("heat OR boiler"), EVERYTHING, "", set()),
        (key("boil*"), EVERYTHING, "", set()),
        (key("the"), IN_THE_BODY, "", set()),
    ],
)
def test_a_key_of_all_matches_selects_the_documents_that_hold_it_as_a_phrase(
    sidecar, notes, selection, query, params, expected
):
    query = narrowed(selection, query=query)
    assert selected(sidecar, notes, query, params) == expected
    assert sidecar.json(f"/{notes}/_count?{params}", {"query": query})["count"] == len(expected)


def test_a_selected_key_keeps_its_bucket_and_adds_nothing_to_a_score(sidecar, cluster, notes):
    reply = sidecar.json(f"/{notes}/_search", {"query": narrowed(key("heat pump"), query=IN_THE_BODY), "aggs": KEYS})
    assert counts(reply["aggregations"]["t"])["heat pump"] == 2
    must = sidecar.json(f"/{notes}/_search", {"query": {"bool": {"must": [IN_THE_BODY, key("heat pump")]}}})
    plain = cluster.json(f"/{notes}/_search", {"query": IN_THE_BODY})
    assert must["hits"]["hits"] == [hit for hit in plain["hits"]["hits"] if hit["_id"] in ("body", "plural")]


def test_the_settings_say_where_a_key_is_sought_and_what_a_name_stands_for(cluster, notes):
    flags = ("--workers", 1, "--budget", 30, "--fields", "title", "--vocabulary", 'Heating = ["heat pump", "boiler"]')
    with serving(cluster.url, *flags) as sidecar:
        assert selected(sidecar, notes, narrowed(key("Heating"), query=IN_THE_BODY)) == {"title", "boiler"}
        assert selected(sidecar, notes, key("Heating"), "topics.fields=body") == {"body", "plural"}


def test_a_template_gets_topics_and_selects(sidecar, cluster, web):
    def template(body):
        return {"source": json.dumps(body).replace("jaguar", "{{q}}"), "params": {"q": "jaguar"}}

    fits(sidecar.json(f"/{web}/_search/template", template({"query": JAGUAR}))["topics"], shapes.SEARCH_TOPICS)
    batch = lines({"index": web}, template({"query": narrowed(key("jungle")), "aggs": FACET}))
    [item] = sidecar.post("/_msearch/template", body=batch, headers=NDJSON).json()["responses"]
    assert item["hits"]["total"]["value"] == total(cluster, web, narrowed(phrase("jungle"))) > 0
    assert item["aggregations"]["t"]["meta"]["topics"]["status"] == "complete"


def test_the_other_ways_to_select_and_count_keys(sidecar, cluster, big):
    listed = {"terms": {"field": ALL, "include": ["jungle", "engine"]}}
    expected = {text: total(cluster, big, narrowed(phrase(text))) for text in ("jungle", "engine")}
    aggs = {
        "listed": listed,
        "number": {"cardinality": {"field": ALL}},
        "paged": {"composite": {"sources": [{"topic": KEYS["t"]}], "size": 2}},
        "everywhere": {"global": {}, "aggs": {"listed": listed}},
    }
    found = sidecar.json(f"/{big}/_search", {"query": JAGUAR, "aggs": aggs})["aggregations"]
    assert counts(found["listed"]) == expected
    assert counts(found["everywhere"]["listed"]) == {text: total(cluster, big, phrase(text)) for text in expected}
    assert found["number"]["value"] >= len(found["paged"]["buckets"]) == 2
    assert found["paged"]["after_key"] == found["paged"]["buckets"][-1]["key"]
    either = {"query_string": {"query": f'({ALL}:"jungle" OR {ALL}:"engine")'}}
    assert total(sidecar, big, either) == total(cluster, big, {"bool": {"should": list(map(phrase, expected))}})


def test_what_is_rising_comes_with_exact_counts(sidecar, cluster, big):
    cats = narrowed(phrase("jungle"))
    rising = {"significant_terms": {"field": ALL, "background_filter": JAGUAR, "size": 5, "min_doc_count": 3}}
    reply = sidecar.json(f"/{big}/_search", {"size": 0, "query": cats, "aggs": {"rising": rising}})
    for bucket in fits(reply["aggregations"]["rising"], shapes.SIGNIFICANT_TERMS)["buckets"]:
        assert bucket["doc_count"] == total(sidecar, big, narrowed(key(bucket["key"]), query=cats))


def test_a_profile_is_learnt_and_served_and_a_share_of_the_callers_make_events(cluster, big, tmp_path):
    profile, events = tmp_path / "topics.profile", tmp_path / "events.jsonl"
    learning = ["learn", "--upstream", cluster.url, "--index", big, "--output", str(profile)]
    assert CliRunner().invoke(main, learning, catch_exceptions=False).exit_code == 0
    assert (Profile.load(profile, big).name, profile.stat().st_mode & 0o777) == (big, 0o640)
    flags = ("--profile", profile, "--events", events, "--share", 0.5, "--share-by", "cookie:visitor")
    body = {"query": JAGUAR, "aggs": KEYS, "post_filter": key("jungle")}
    with serving(cluster.url, "--workers", 1, "--budget", 30, *flags) as sidecar:
        replies = [sidecar.json(f"/{big}/_search", body, headers={"Cookie": f"visitor={n}"}) for n in range(8)]
        said = {one["status"]: one for one in (reply["aggregations"]["t"]["meta"]["topics"] for reply in replies)}
        assert said.keys() == {"complete", "skipped"}
        fits(said["skipped"], shapes.WITHHELD)
        assert sidecar.metric("antfacets_profile_total", result="served") > 0
        eventually(lambda: "topics_shown" in events.read_text())
    written = [fits(json.loads(line), shapes.EVENT) for line in events.read_text().splitlines()]
    assert {one["action_name"] for one in written} == {"topics_shown", "topic_selected"}


def test_the_plugins_routes(sidecar, web):
    fits(sidecar.json(f"/{web}/_search_with_clusters", CARROT2), shapes.CARROT2)
    listed = sidecar.json("/_algorithms", method="GET")["algorithms"]
    assert {"ants", "ants-2007", "csabc", "Lingo", "STC", "Bisecting K-Means"} <= set(listed)


def test_our_own_routes(sidecar):
    assert sidecar.json("/_antfacets/health", method="GET")["status"] == "ok"
    assert sidecar.json("/_antfacets/ready", method="GET")["status"] == "ready"
    fits(sidecar.json("/_antfacets/cluster", {"query": "jaguar", "docs": DOCS}), shapes.BARE_TOPICS)
    for name, media_type in {"metrics": "text/plain", "ui": "text/html", "openapi.yaml": "application/yaml"}.items():
        reply = sidecar.get(f"/_antfacets/{name}")
        assert (reply.status, reply.headers["Content-Type"].partition(";")[0]) == (200, media_type)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/{web}/_search", {"sort": "_topics"}, 400),
        ("/{web}/_search?topics.window=many", {}, 400),
        ("/{web}/_delete_by_query", {"query": topic("cars")}, 400),
        ("/{web}/_delete_by_query", {"query": key("cars")}, 400),
        ("/{web}/_search", {"sort": ALL}, 400),
        ("/_antfacets/cluster", {}, 400),
        ("/_antfacets/nothing", {}, 404),
    ],
)
def test_our_errors_come_in_the_clusters_envelope(sidecar, web, path, body, status):
    reply = sidecar.post(path.format(web=web), body)
    assert reply.status == fits(reply.json(), shapes.ERROR)["status"] == status


def test_the_metrics_keep_their_names_and_labels(sidecar, web, big):
    sidecar.json(f"/{big}/_search", {"query": JAGUAR, "aggs": KEYS})
    for path in ("_search?q=jaguar", "_count", "_search_with_clusters", "_delete_by_query", "_validate/query"):
        sidecar.post(f"/{web}/{path}")
    sidecar.post("/_msearch", body=lines({"index": web}, {}), headers=NDJSON)
    for path in ("/", "/_algorithms", "/_antfacets/ready"):
        sidecar.get(path)
    families = {
        one.name: one for one in text_string_to_metric_families(sidecar.get("/_antfacets/metrics").data.decode())
    }
    for name, (kind, labels) in METRICS.items():
        samples = families[name].samples
        assert families[name].type == kind
        assert kind != "counter" or {sample.name for sample in samples} == {f"{name}_total"}
        assert {frozenset(sample.labels.keys() - {"le"}) for sample in samples} == {frozenset(labels)}, name
        for label, values in labels.items():
            assert values <= {sample.labels[label] for sample in samples}, name


@pytest.mark.parametrize(
    ("variables", "code"),
    [({"USER": "ann", "PASSWORD": "secret"}, 0), ({"AUTHORIZATION": "Basic YW5uOnNlY3JldA=="}, 0), ({}, 1)],
)
def test_check_takes_credentials_from_variables_and_its_exit_code_says_if_topics_work(gate, web, variables, code):
    header = f"Basic {base64.b64encode(b'ann:secret').decode()}"
    gate.fault = lambda seen: seen.headers["Authorization"] != header and seen.answer(401)
    arguments = ["check", "--upstream", gate.url, "--index", web, "--query", "jaguar", "--budget", "30"]
    env = {f"ANTFACETS_CHECK_{name}": value for name, value in variables.items()}
    result = CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)
    assert result.exit_code == code, result.output


def test_the_keys_of_the_report_of_check(cluster, web):
    def report(*flags, stdin=None):
        arguments = ["check", "--upstream", cluster.url, "--budget", "30", "--json", *flags]
        return fits(json.loads(CliRunner().invoke(main, arguments, stdin).stdout), shapes.CHECK)

    one = report("--index", web, "--query", "jaguar")
    assert (one["ok"], [search["query"] for search in one["searches"]]) == (True, ["jaguar"])
    assert one["searches"][0]["topics"]
    saved = '{"query": {"bool": {"must": {"match": {"body": "{{query}}"}}}}}'
    assert report("--index", web, "--query", "jaguar", "--body", "-", stdin=saved)["searches"][0]["keys"]
    many = report("--index", web, "--queries", "-", stdin="jaguar\nkettle\nzeppelin\n")
    assert fits(many["summary"], shapes.CHECK_SUMMARY)["searches"] == 3
    flaws = {search["query"]: search["flaws"] for search in many["searches"]}
    assert ("few_hits" in flaws["kettle"], "no_hits" in flaws["zeppelin"]) == (True, True)
    assert report("--index", "no-such-index")["ok"] is False
