"""`antfacets learn` on a real cluster, and what the sidecar does with its file."""

import json
import re
import signal
import stat

import pytest
from click.testing import CliRunner

import clustering
from clustering import Profile
from sidecar.commands.cli import main
from sidecar.commands.learn import sample
from sidecar.config.settings import Settings
from sidecar.server.app import create_app
from tests.support import corpus
from tests.support.gate import Gate
from tests.support.sidecar import eventually, serving
from tests.support.workshop import DULL, manuals

TEXT = {"properties": {"body": {"type": "text"}}}


def learn(url, output, *flags):
    return CliRunner().invoke(main, ["learn", "--upstream", url, "--output", str(output), *map(str, flags)])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "topics.profile"


@pytest.fixture
def given(monkeypatch):
    """The hits that each part is learnt from."""
    samples, real = [], clustering.learn

    def record(hits, **options):
        samples.append(hits)
        return real(hits[:50], **options)

    monkeypatch.setattr(clustering, "learn", record)
    return samples


@pytest.fixture
def plain_gate(cluster):
    with Gate(cluster) as gate:
        yield gate


@pytest.fixture(scope="module")
def workshop(cluster):
    with corpus.indexed(cluster, dict(enumerate(manuals())), prefix="learn-workshop", number_of_shards=2) as name:
        cluster.json(f"/{name}/_alias/learn-tools", method="PUT")
        cluster.json(f"/{name}/_alias/learn-manuals", method="PUT")
        yield name


def test_an_unchanged_index_gives_the_same_private_file_by_plain_reads(workshop, plain_gate, file, tmp_path):
    result = learn(plain_gate.url, file, "--index", workshop)
    assert result.exit_code == 0, result.output
    assert any(word in result.stdout.partition("dullest:")[2].partition("telling:")[0] for word in DULL)
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert Profile.load(file).documents == len(manuals())
    learn(plain_gate.url, tmp_path / "again", "--index", workshop)
    assert (tmp_path / "again").read_bytes() == file.read_bytes()
    routes = {seen.path.partition("?")[0].replace(workshop, "x") for seen in plain_gate.seen}
    assert routes == {"/x/_field_caps", "/x/_search", "/_resolve/index/x"}
    assert not any("scroll" in seen.path for seen in plain_gate.seen)
    assert max(json.loads(seen.body)["size"] for seen in plain_gate.seen if seen.body) <= 250


def test_a_part_serves_what_is_behind_its_name(cluster, workshop, file, given):
    stream = {"index_patterns": ["learn-stream"], "data_stream": {}, "template": {"mappings": TEXT}}
    cluster.json("/_index_template/learn-stream", stream, "PUT")
    cluster.json("/learn-stream/_doc?refresh=true", {"@timestamp": "2024-01-01", "body": "The disk is full"})
    try:
        names = ["learn-tools", "learn-stream", "learn-work*"]
        result = learn(cluster.url, file, *(f"--index={name}" for name in names))
    finally:
        cluster.json("/_data_stream/learn-stream", method="DELETE")
        cluster.json("/_index_template/learn-stream", method="DELETE")
    assert result.exit_code == 0, result.output
    assert {part.name: set(part.serves) for part in Profile.load_all(file)} == {
        "learn-tools": {workshop, "learn-manuals"},
        "learn-stream": {".ds-learn-stream-000001"},
        "learn-work*": {workshop, "learn-tools", "learn-manuals"},
    }
    assert Profile.load(file, "learn-workshop-of-next-year").name == "learn-work*"


def test_with_no_index_it_learns_all_that_it_can_and_says_why_not_the_rest(cluster, workshop, web, file, given):
    numbers = {"properties": {"n": {"type": "long"}}}
    with (
        corpus.indexed(cluster, {1: {"n": 1}}, numbers, "learn-numbers") as no_text,
        corpus.indexed(cluster, {}, TEXT, "learn-empty") as empty,
        corpus.indexed(cluster, {1: {}}, TEXT, "learn-blank") as blank,
        corpus.indexed(cluster, {1: {"body": "shut"}}, TEXT, "learn-closed") as closed,
        corpus.indexed(cluster, {1: {"body": "a few words"}}, TEXT, "learn-small") as small,
    ):
        cluster.json(f"/{closed}/_close")
        result = learn(cluster.url, file, "--indices", "learn-*")
    assert [part.name for part in Profile.load_all(file)] == [workshop, small]
    reasons = {no_text: "no text fields", empty: "no documents", blank: "no text in", closed: "closed", web: "outside"}
    for name, why in reasons.items():
        assert why in result.stderr.partition(f"Passed over {name}:")[2].partition("\n")[0]


def test_it_takes_the_file_and_an_alias_with_its_own_fields_from_the_configuration(cluster, workshop, file, given):
    config = file.with_name("antfacets.toml")
    config.write_text(f'upstream = "{cluster.url}"\nprofile = "{file}"\n[indices.learn-tools]\nfields = ["title"]')
    result = CliRunner().invoke(main, ["learn", "--config", str(config)])
    assert result.exit_code == 0, result.output
    assert [part.name for part in Profile.load_all(file)] == ["learn-tools"]
    assert all(hit.title and not hit.snippet for hit in given[0])


@pytest.mark.parametrize(
    ("mappings", "document", "settings"),
    [
        ({"_source": {"enabled": False}, "properties": {"body": {"type": "text", "store": True}}}, "body", {}),
        ({"properties": {"parts": {"type": "nested", **TEXT}}}, "parts", {}),
        ({"properties": {"body": {"type": "text", "copy_to": "all"}, "all": {"type": "text"}}}, "body", {}),
        ({"properties": {"body": {"type": "match_only_text"}}}, "body", {"max_result_window": 7}),
    ],
)
def test_it_reads_each_text_once_however_it_is_mapped(cluster, file, given, mappings, document, settings):
    texts = {f"page {number}" for number in range(40)}
    documents = {text: {document: [{"body": text}] if document == "parts" else text} for text in texts}
    with corpus.indexed(cluster, documents, mappings, **settings) as name:
        result = learn(cluster.url, file, "--index", name)
    assert result.exit_code == 0, result.output
    assert sorted(hit.snippet for hit in given[0]) == sorted((text,) for text in texts)


def test_a_large_index_is_thinned_and_sampled_from_end_to_end(cluster, plain_gate, file, given, monkeypatch):
    def as_java_writes_large_numbers(seen):
        status, reply, headers = seen.ask_the_cluster()
        return seen.answer(status, re.sub(rb'("value":\d+)\.0', rb"\1.0E0", reply), headers)

    plain_gate.fault = as_java_writes_large_numbers
    monkeypatch.setattr(sample, "POOL", 600)
    monkeypatch.setattr(clustering, "SAMPLE_HITS", 150)
    documents = {number: {"body": str(number)} if number % 2 else {} for number in range(6000)}
    with corpus.indexed(cluster, documents, TEXT, number_of_shards=2) as name:
        learn(plain_gate.url, file, "--index", name)
        pool = json.loads(plain_gate.seen[-2].body)["query"]["function_score"]["query"]
        assert cluster.json(f"/{name}/_count", {"query": pool})["count"] < 2000
    numbers = {int(hit.snippet[0]) for hit in given[0]}
    assert len(numbers) == 150
    assert all(sum(number // 2000 == third for number in numbers) > 25 for third in range(3))


def test_long_documents_come_in_small_pages_and_only_their_start_is_kept(cluster, plain_gate, file, given, monkeypatch):
    monkeypatch.setattr(sample, "MOST_CHARS", 8_000_000)
    with corpus.indexed(cluster, {number: {"body": "a long text " * 50_000} for number in range(30)}, TEXT) as name:
        learn(plain_gate.url, file, "--index", name)
    assert 10 < len(given[0]) < 20
    assert all(len(hit.snippet[0]) <= clustering.SAMPLE_CHARS for hit in given[0])
    assert max(json.loads(seen.body)["size"] for seen in plain_gate.seen if seen.body) == 4


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (503, {}, "got 503"),
        (200, {"_shards": {"total": 2, "successful": 1}, "hits": {}}, "every shard"),
        (401, {}, "401"),
    ],
)
def test_a_fault_of_the_cluster_leaves_the_old_file(workshop, plain_gate, file, status, reply, cause):
    file.write_text("the old one")
    plain_gate.fault = lambda seen: b"search_after" in seen.body and seen.answer(status, reply)
    result = learn(plain_gate.url, file, "--indices", "learn-work*")
    assert (result.exit_code, file.read_text()) == (1, "the old one")
    assert cause in result.stderr.splitlines()[-1]


def test_it_waits_for_a_busy_cluster_and_needs_no_right_to_list_aliases(workshop, plain_gate, file, given, monkeypatch):
    monkeypatch.setattr(sample, "_PAUSES", (0, 0))
    busy = [429, 429]
    plain_gate.fault = lambda seen: (
        seen.answer(403, {}) if "_resolve" in seen.path else seen.body and busy and seen.answer(busy.pop(), {})
    )
    result = learn(plain_gate.url, file, "--index", "learn-tools")
    assert "only that name will be served" in result.stderr
    assert (Profile.load(file).serves, len(given[0])) == ((), len(manuals()))


def test_a_bad_name_or_folder_is_refused_before_any_work(cluster, workshop, file, given):
    assert "no index or alias nope" in learn(cluster.url, file, "--index", workshop, "--index", "nope").stderr
    assert "cannot be written" in learn(cluster.url, file / "below", "--index", workshop).stderr
    assert (given, file.exists()) == ([], False)


QUERY = {"multi_match": {"query": "workshop", "fields": ["title", "body"]}}


def test_every_route_gives_the_library_the_part_for_its_index(cluster, workshop, web, file, given, profiles_used):
    learn(cluster.url, file, "--index", web, "--index", workshop)
    client = create_app(Settings(upstream=cluster.url, profile=file, budget=60, cache=0)).test_client()
    plugin = {"search_request": {"query": QUERY}, "query_hint": "", "field_mapping": {"content": ["_source.body"]}}
    facets = [
        {"query": QUERY, "size": 0, "aggs": {"a": {"terms": {"field": one}}}} for one in ("_topics", "_topics.all")
    ]
    for route, body in [*(("_search", one) for one in ({"query": QUERY}, *facets)), ("_search_with_clusters", plugin)]:
        profiles_used.clear()
        assert client.post(f"/learn-manuals/{route}", json=body).status_code == 200
        assert set(profiles_used) == {workshop}, body


def test_a_reload_takes_up_a_new_file_and_keeps_the_old_one_if_that_is_damaged(cluster, workshop, file):
    def reload():
        before = len(sidecar.events())
        sidecar.process.send_signal(signal.SIGHUP)
        ends = ("worker reloaded", "reload failed")
        return eventually(lambda: [one for one in sidecar.events()[before:] if one["event"] in ends])[0]

    def keys():
        body = {"query": QUERY, "aggs": {"keys": {"terms": {"field": "_topics.all"}}}}
        return {one["key"] for one in sidecar.json(f"/{workshop}/_search", body)["aggregations"]["keys"]["buckets"]}

    clustering.learn(["too little"]).named("another-index").save(file)
    with serving(cluster.url, "--profile", file, "--workers", 1, "--budget", 60) as sidecar:
        assert keys() & set(DULL)
        assert sidecar.metric("antfacets_profile_total", result="unserved") == 1

        learn(cluster.url, file, "--index", workshop)
        assert reload()["event"] == "worker reloaded"
        learnt = keys()
        assert learnt
        assert learnt.isdisjoint(DULL)
        assert sidecar.metric("antfacets_profile_total", result="served") == 1

        file.write_bytes(file.read_bytes()[:-20])
        assert str(file) in reload()["reason"]
        assert keys() == learnt
