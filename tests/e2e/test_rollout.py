"""The switch, the share of callers, hidden labels and events, each applied by SIGHUP."""

import json
import os
import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest

from tests.deploy.tools import ROOT
from tests.support import corpus
from tests.support.all_matches import ALL, KEYS, facet, key, narrowed, phrase, total
from tests.support.gate import Gate
from tests.support.reloading import FRESH, Reloadable
from tests.support.searches import FACET, JAGUAR, NDJSON, counts, groups, ids, lines, selecting, topic
from tests.support.sidecar import eventually, serving

OFF = 'mode = "off"'
SHOWN, SELECTED = "antfacets_topics_shown_total", "antfacets_topics_selected_total"


@pytest.fixture(scope="module")
def started(cluster, tmp_path_factory):
    config = tmp_path_factory.mktemp("rollout") / "antfacets.toml"
    config.touch()
    with Gate(cluster) as gate, serving(gate.url, "--config", config, "--budget", 30) as sidecar:
        server = Reloadable(sidecar, gate, config)
        eventually(lambda: len(server.workers()) == 2)
        yield server


@pytest.fixture
def using(started):
    """Applies a configuration, and returns the sidecar."""

    def apply(text):
        assert "reload failed" not in started.reload(text)
        started.gate.clear()
        return started.sidecar

    return apply


@pytest.fixture(params=[(OFF, "`mode`"), ("share = 0", "`share`")], ids=["off", "share"])
def withholding(request, using):
    """A sidecar that gives no topics, and the setting that its reason names."""
    return using(request.param[0]), request.param[1]


def test_a_plain_search_is_only_passed_on(withholding, started, web):
    sidecar, _ = withholding
    before = sidecar.metric("antfacets_withheld_total"), sidecar.metric("antfacets_topics_total")
    for params in ("", "topics=false", "topics.window=5"):
        assert "topics" not in sidecar.json(f"/{web}/_search?{params}", {"query": JAGUAR})
    assert [record.path.rstrip("?") for record in started.gate.seen] == [f"/{web}/_search"] * 3
    after = sidecar.metric("antfacets_withheld_total"), sidecar.metric("antfacets_topics_total")
    assert after == (before[0] + 2, before[1])


def test_whatever_asks_for_topics_is_skipped_and_costs_the_cluster_nothing(withholding, started, web):
    sidecar, setting = withholding
    aggs = {
        "top": FACET["t"],
        "all": KEYS["t"],
        "rising": {"significant_terms": {"field": ALL}},
        "paged": {"composite": {"sources": [{"key": KEYS["t"]}]}},
    }
    reply = sidecar.json(f"/{web}/_search?topics=true", {"query": JAGUAR, "aggs": aggs})
    assert ids(reply)
    assert len(started.gate.seen) == 1
    assert not reply["topics"]["buckets"]
    assert not any(result["buckets"] for result in reply["aggregations"].values())
    plugin = sidecar.get(f"/{web}/_search_with_clusters?q=jaguar&field_mapping_content=_source.body").json()
    assert ids(plugin)
    for said in (reply["topics"], plugin["info"], *(one["meta"]["topics"] for one in reply["aggregations"].values())):
        assert said["status"] == "skipped"
        assert setting in said["reason"]


def test_a_saved_link_on_all_matches_works_and_a_facet_has_the_keys_that_it_names(withholding, started, cluster, web):
    sidecar, _ = withholding
    wanted = total(cluster, web, narrowed(phrase("engine")))
    assert total(sidecar, web, narrowed(key("engine"))) == wanted > 0
    ticked = facet(sidecar, web, post_filter=key("engine"))
    listed = facet(sidecar, web, terms={"include": ["engine", "unsaid"]})
    assert counts(ticked) == counts(listed) == {"engine": wanted}
    assert ticked["meta"]["topics"]["status"] == listed["meta"]["topics"]["status"] == "skipped"
    assert started.gate.windows() == []


def test_a_saved_link_on_the_top_hits_works_and_shows_no_other_topic(using, web):
    label, members = next(iter(groups(using("").json(f"/{web}/_search", {"query": JAGUAR})).items()))
    sidecar = using(OFF)
    assert set(ids(sidecar.json(f"/{web}/_search", selecting(label)))) == members
    body = {"query": JAGUAR, "post_filter": topic(label), "aggs": FACET}
    reply = sidecar.json(f"/{web}/_search?topics=true", body)
    assert counts(reply["aggregations"]["t"]) == {label: len(members)}
    assert reply["aggregations"]["t"]["meta"]["topics"]["status"] == reply["topics"]["status"] == "skipped"
    assert counts(reply["topics"]) == {label: len(members)}


def served(sidecar, index, headers, words="jaguar"):
    body = {"query": {"match": {"body": words}}}
    return "topics" in sidecar.json(f"/{index}/_search?topics.window=5", body, headers=FRESH | headers)


@pytest.mark.parametrize(
    ("share_by", "header", "value"),
    [
        ("X-User", "x-user", "{user}"),
        ("cookie:visitor", "Cookie", "time={time}; visitor={user}"),
        ("x-forwarded-for", "X-Forwarded-For", "{user}, 192.0.2.{time}"),
    ],
)
def test_a_caller_stays_on_one_side_and_a_larger_share_only_adds_callers(using, web, share_by, header, value):
    def inside(share, time, words):
        sidecar = using(f'share = {share}\nshare_by = "{share_by}"')
        return {n for n in range(30) if served(sidecar, web, {header: value.format(user=n, time=time)}, words)}

    few = inside(0.3, 1, "jaguar")
    assert set() < few == inside(0.3, 2, "engine") < inside(0.7, 3, "jaguar") < set(range(30))


def test_without_a_caller_the_words_decide_and_a_click_changes_nothing(using, web):
    sidecar = using('share = 0.5\nshare_by = "X-User"')
    sides = {words: served(sidecar, web, {}, words) for words in (f"jaguar {n}" for n in range(12))}
    assert set(sides.values()) == {True, False}
    for words, is_served in sides.items():
        clicked = facet(sidecar, web, narrowed(key("engine"), query={"match": {"body": words.upper()}}))
        assert (clicked["meta"]["topics"]["status"] != "skipped") == is_served


def test_hidden_labels_leave_both_fields_of_their_own_index_and_can_still_be_selected(using, cluster, web, big):
    def offered(sidecar, index):
        reply = sidecar.json(f"/{index}/_search", {"query": JAGUAR, "aggs": {"top": FACET["t"], "all": KEYS["t"]}})
        return [list(counts(result)) for result in reply["aggregations"].values()]

    sidecar = using("")
    before, elsewhere = offered(sidecar, web), offered(sidecar, big)
    hidden = [keys[0] for keys in before]
    sidecar = using(f'[indices.{web}]\nhidden_labels = {json.dumps([one.upper() for one in hidden])}\n[indices."*"]')
    for index in (web, f"{web},{big}"):
        assert all(keys and not set(hidden) & set(keys) for keys in offered(sidecar, index))
    assert offered(sidecar, big) == elsewhere
    assert total(sidecar, web, key(hidden[0])) == total(cluster, web, phrase(hidden[0]))


class Recording:
    def __init__(self, sidecar, path, index):
        self.sidecar, self.path, self.index = sidecar, path, index

    def search(self, body, params="", **options):
        return self.sidecar.json(f"/{self.index}/_search?topics=false&{params}", body, **options)

    def events(self):
        """All so far. They are written in order, so a last one is sent on the same connection, and awaited."""
        self.search({"query": narrowed(key("the end"))})
        text = eventually(lambda: "the end" in (text := self.path.read_text()) and text)
        return [json.loads(line) for line in text.splitlines()[:-1]]

    def summary(self):
        return [(one["action_name"], *map(one["event_attributes"].get, ("field", "keys"))) for one in self.events()]


@pytest.fixture
def recording(using, tmp_path, web):
    path = tmp_path / "events.jsonl"
    sidecar = using(f'events = "{path}"\nindices = ["test-*", "other"]\nshare_by = "cookie:visitor"')
    sidecar.pool.clear()
    return Recording(sidecar, path, web)


def test_an_event_is_a_line_of_ubi_with_the_keys_as_the_caller_got_them(recording, started, web):
    def without_ubi(seen):  # this cluster may lack the plugin
        seen.body = re.sub(rb',"ext":{"ubi":{[^}]*}}', b"", seen.body)

    started.gate.fault = without_ubi
    ubi = {"query_id": "q-1", "client_id": "c-1", "user_query": "Jaguar?", "application": "shop"}
    body = {"query": JAGUAR, "aggs": {"t": {"terms": {"field": ALL, "size": 3}}}, "ext": {"ubi": ubi}}
    reply = recording.search(body, headers={"Authorization": "Basic secret", "Cookie": "a=secret"})
    recording.search({"query": narrowed(key("engine"), query={"match": {"body": 'big "größe"\ncat'}})})
    shown, selected = recording.events()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", shown.pop("timestamp"))
    keys = list(counts(reply["aggregations"]["t"]))
    attributes = {"index": web, "field": ALL, "keys": keys, "search": ANY, "position": {"ordinal": 0}}
    assert shown == {"action_name": "topics_shown", **ubi, "event_attributes": attributes}
    assert (selected["action_name"], selected["user_query"]) == ("topic_selected", 'big "größe" cat')
    assert (selected["event_attributes"]["keys"], "query_id" in selected) == (["engine"], False)
    assert selected["application"] == "antfacets"
    assert "secret" not in recording.path.read_text()
    assert stat.S_IMODE(recording.path.stat().st_mode) == 0o640
    assert "jaguar" not in recording.sidecar.log.read_text().lower()


@pytest.mark.parametrize("padding", [0, 2 << 20], ids=["whole", "streamed"])
def test_an_event_has_the_query_id_that_the_plugin_made_up(recording, started, padding):
    made_up = "4b1d2f0e-7c55-4a43-9a1e-0f6f1c2d3e4f"

    def as_the_plugin(seen):
        seen.body, is_asked = re.subn(rb',"ext":{"ubi":{}}', b"", seen.body)
        if not is_asked:
            return False
        reply = {"padding": "x" * padding, **json.loads(seen.ask_the_cluster()[1])}
        return seen.answer(200, json.dumps(reply | {"ext": {"ubi": {"query_id": made_up}}}, indent=2).encode())

    started.gate.fault = as_the_plugin
    recording.search({"query": narrowed(key("engine")), "ext": {"ubi": {}}})
    assert [one["query_id"] for one in recording.events()] == [made_up]


def test_a_click_and_its_page_turns_are_one_click(recording, web):
    sidecar, click = recording.sidecar, {"query": narrowed(key("engine")), "sort": "_doc"}
    names = SELECTED, "antfacets_facet_selections_total"
    before = sidecar.metric(SELECTED, field=ALL, pattern="test-*"), sidecar.metric(names[1])
    recording.search({**click, "from": 0})
    recording.search({**click, "from": 10, "aggs": KEYS})
    recording.search(click, "from=20")
    recording.search({**click, "search_after": [3]})
    recording.search(click, "scroll=1s")
    sidecar.json(f"/{web}/_count", {"query": click["query"]})
    assert sidecar.post(f"/{web}/_search", {**click, "sort": "unmapped"}).status == 400
    after = sidecar.metric(SELECTED, field=ALL, pattern="test-*"), sidecar.metric(names[1])
    assert after == (before[0] + 1, before[1] + 6)
    assert recording.summary() == [("topic_selected", ALL, ["engine"])]


def test_a_key_that_does_not_narrow_the_hits_is_no_click(recording):
    but_engine = {"bool": {"must": JAGUAR, "must_not": key("engine")}}
    recording.search({"query": but_engine, "post_filter": key("prey")})
    recording.search({"query": {"boosting": {"positive": JAGUAR, "negative": key("engine"), "negative_boost": 0.5}}})
    recording.search({"query": JAGUAR, "aggs": {"chart": {"filter": key("engine")}}})
    recording.search({"query": {"bool": {"must_not": {"bool": {"must_not": key("jungle")}}}}})
    assert recording.summary() == [("topic_selected", ALL, ["prey"]), ("topic_selected", ALL, ["jungle"])]


def test_the_items_of_one_msearch_that_do_the_same_make_one_event(recording, web):
    item = {"query": JAGUAR, "aggs": KEYS, "post_filter": {"terms": {ALL: ["prey", "engine"]}}}
    failing = {"query": narrowed(key("lost")), "sort": "unmapped"}
    body = lines({}, item, {}, {**item, "size": 0}, {}, failing, {}, {"query": {"match_all": {}}})
    replies = recording.sidecar.post(f"/{web}/_msearch", body=body, headers=NDJSON).json()["responses"]
    keys = list(counts(replies[0]["aggregations"]["t"]))
    assert recording.summary() == [("topic_selected", ALL, ["engine", "prey"]), ("topics_shown", ALL, keys)]


def test_each_way_to_show_topics_is_an_event(recording, web):
    wrapped = {"outer": {"filter": {"match_all": {}}, "aggs": FACET}}
    reply = recording.sidecar.json(f"/{web}/_search?typed_keys", {"query": JAGUAR, "aggs": wrapped})
    paged = {"sources": [{"key": KEYS["t"]}], "size": 2}
    first = recording.search({"query": JAGUAR, "aggs": {"t": {"composite": paged}}})["aggregations"]["t"]
    recording.search({"query": JAGUAR, "aggs": {"t": {"composite": {**paged, "after": first["after_key"]}}}})
    recording.search({"query": JAGUAR, "aggs": {"t": {"cardinality": {"field": ALL}}}})
    assert recording.summary() == [
        ("topics_shown", "_topics", list(counts(reply["aggregations"]["filter#outer"]["sterms#t"]))),
        ("topics_shown", "topics", list(counts(reply["topics"]))),
        ("topics_shown", ALL, [bucket["key"]["key"] for bucket in first["buckets"]]),
    ]
    assert "events not recorded" not in recording.sidecar.log.read_text()


def test_a_reply_that_is_streamed_has_its_events_too(recording, cluster):
    documents = {name: {**doc, "blob": "x" * 30_000} for name, doc in corpus.documents().items()}
    with corpus.indexed(cluster, documents, {**corpus.MAPPINGS, "dynamic": False}) as recording.index:
        reply = recording.search({"query": JAGUAR, "aggs": KEYS, "size": 60})
        assert len(json.dumps(reply)) > 1 << 20
        assert recording.summary() == [("topics_shown", ALL, list(counts(reply["aggregations"]["t"])))]


def test_a_point_in_time_is_recorded_under_its_index(recording, cluster, web):
    pit = cluster.json(f"/{web}/_search/point_in_time?keep_alive=1m")["pit_id"]
    recording.sidecar.json("/_search", {"query": narrowed(key("engine")), "aggs": KEYS, "pit": {"id": pit}})
    assert [one["event_attributes"]["index"] for one in recording.events()] == [web, web]


def test_without_topics_a_selection_is_an_event_and_its_facet_is_none(using, tmp_path, web):
    path = tmp_path / "events.jsonl"
    recording = Recording(using(f'{OFF}\nevents = "{path}"'), path, web)
    recording.search({"query": narrowed(key("engine")), "aggs": KEYS})
    assert recording.summary() == [("topic_selected", ALL, ["engine"])]


def test_the_manuals_commands_load_the_events_and_tell_clicked_labels_from_others(recording, cluster):
    first, *others = counts(recording.search({"query": JAGUAR, "aggs": KEYS})["aggregations"]["t"])
    ann, bob = ({"Cookie": f"visitor={name}"} for name in ("ann-4711", "bob-4711"))
    click = {"query": narrowed(key(first))}
    second_topic = {"query": narrowed(key(first), key("unsaid"))}
    filtered = {"query": narrowed(key(first), {"exists": {"field": "title"}})}
    for body in (click, second_topic, filtered, {**filtered, "sort": "_doc"}):
        recording.search(body, headers=ann)
    recording.search(click, headers=bob)
    recording.search({"query": narrowed(key(first), query={"match": {"body": "kettle"}})}, headers=bob)
    recording.events()
    [script] = re.findall(r"```sh\n(sed .*?)```", (ROOT / "docs" / "rollout.md").read_text(), re.DOTALL)
    with corpus.indexed(cluster, {}, {}) as index:
        script = script.replace("localhost:9200/ubi_events", f"{cluster.url}/{index}")
        done = subprocess.run(["sh", "-c", script], cwd=recording.path.parent, capture_output=True, check=True)
    found = json.loads(done.stdout.removeprefix(b'{"errors":false}'))["aggregations"]
    clicks = {one["key"]: one["clicks"]["value"] for one in found["clicked"]["labels"]["buckets"]}
    assert clicks == {first: 3, "unsaid": 1, "the end": 1}
    assert "-4711" not in recording.path.read_text()
    assert counts(found["never"]) == dict.fromkeys(others, 1)


def test_the_metrics_count_without_a_file(using, web):
    sidecar = using("")
    before = sidecar.metric(SHOWN, field=ALL, pattern="*")
    facet(sidecar, web)
    assert sidecar.metric(SHOWN, field=ALL, pattern="*") == before + 1


def test_a_rotated_file_is_made_again_and_a_path_that_cannot_be_written_is_refused(recording, started, using):
    rotated = recording.path.rename(recording.path.with_suffix(".1"))
    using(started.config.read_text())
    assert (recording.events(), rotated.read_text()) == ([], "")
    failed = started.reload(f'events = "{rotated}/events"')["reload failed"]
    assert failed["reason"].startswith("events: cannot write")


def test_a_full_disk_loses_events_and_no_search(using, web):
    sidecar = using('events = "/dev/full"')
    before = sidecar.metric("antfacets_events_lost_total")
    assert all(total(sidecar, web, key("engine")) for _ in range(3))
    eventually(lambda: sidecar.metric("antfacets_events_lost_total") == before + 3)
    assert "No space left" in sidecar.log.read_text()


def test_a_disk_that_hangs_holds_no_search_and_workers_write_whole_lines(using, tmp_path, web):
    os.mkfifo(pipe := tmp_path / "pipe")
    sidecar = using(f'events = "{pipe}"')

    def click(number):
        keys = [f"{number} {at} {'x' * 900}" for at in range(40)]  # far more than a pipe takes in one piece
        return total(sidecar, web, {"terms": {ALL: ["engine", *keys]}}, headers=FRESH)

    with ThreadPoolExecutor(4) as callers:
        assert all(callers.map(click, range(16)))  # while nothing reads the pipe
    with os.fdopen(os.open(pipe, os.O_RDWR), "rb") as reader:
        events = [json.loads(reader.readline()) for _ in range(16)]
    assert {one["event_attributes"]["keys"][0].split()[0] for one in events} == set(map(str, range(16)))
