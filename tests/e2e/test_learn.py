"""`antfacets learn` on a real cluster, and what the sidecar does with its file."""

import contextlib
import json
import re
import signal
import stat

import pytest
from click.testing import CliRunner

import clustering
from clustering import Profile
from sidecar.commands.cli import main
from sidecar.commands.learn import retries, sample, series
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


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retries, "_PAUSES", (0, 0))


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
    assert routes == {"/x/_field_caps", "/x/_search", "/_resolve/index/x", "/_alias/learn-manuals,learn-tools"}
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
        pool = json.loads(next(one for one in plain_gate.seen if b"random_score" in one.body).body)["query"][
            "function_score"
        ]["query"]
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


def test_it_waits_for_a_busy_cluster_and_needs_no_right_to_list_aliases(workshop, plain_gate, file, given):
    busy = [429, 429]
    plain_gate.fault = lambda seen: (
        seen.answer(403, {}) if "_resolve" in seen.path else seen.body and busy and seen.answer(busy.pop(), {})
    )
    result = learn(plain_gate.url, file, "--index", "learn-tools")
    assert "only that name will be served" in result.stderr
    assert (Profile.load(file).serves, len(given[0])) == (("-*",), len(manuals()))


REJECTED = {"total": 2, "successful": 1, "failures": [{"reason": {"type": "rejected_execution_exception"}}]}
FAULTS = {
    "429 on _field_caps": lambda seen: "_field_caps" in seen.path and seen.answer(429, {}),
    "503 on _field_caps": lambda seen: "_field_caps" in seen.path and seen.answer(503, {}),
    "half of _field_caps": lambda seen: "_field_caps" in seen.path and seen.answer(200, {"failures": [{}]}),
    "503 on the list": lambda seen: "_resolve/index/*" in seen.path and seen.answer(503, {}),
    "429 on a name": lambda seen: "_resolve/index/learn" in seen.path and seen.answer(429, {}),
    "503 on _alias": lambda seen: "_alias" in seen.path and seen.answer(503, {}),
    "a skipped remote": lambda seen: seen.body and seen.answer(200, {"_clusters": {"skipped": 1}, "hits": {}}),
    "a rejected shard": lambda seen: b"search_after" in seen.body and seen.answer(200, {"_shards": REJECTED}),
    "a lost connection": lambda seen: b"search_after" in seen.body and seen.reset(),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_call_is_tried_again_and_the_old_file_stays_if_that_fails(workshop, plain_gate, file, given, fault):
    struck = []
    plain_gate.fault = lambda seen: len(struck) < 2 and FAULTS[fault](seen) and not struck.append(seen.path)
    assert learn(plain_gate.url, file, "--indices", "learn-work*").exit_code == 0
    assert (len(struck), len(given[0]), "learn-tools" in Profile.load(file).serves) == (2, len(manuals()), True)
    old = file.read_bytes()
    plain_gate.fault = FAULTS[fault]
    assert (learn(plain_gate.url, file, "--indices", "learn-work*").exit_code, file.read_bytes()) == (1, old)


def pages(count, field=lambda _: "body"):
    return {number: {field(number): f"page {number}"} for number in range(count)}


def test_an_index_without_source_costs_the_others_nothing(cluster, file, given):
    stored = {"_source": {"enabled": False}, "properties": {"body": {"type": "text", "store": True}}}
    with corpus.indexed(cluster, pages(1200), TEXT) as usual, corpus.indexed(cluster, pages(5), stored) as small:
        learn(cluster.url, file, "--index", f"{usual},{small}")
    assert len(given[0]) == 1205


def test_an_index_of_very_many_fields_gives_a_full_sample(cluster, file, given, monkeypatch):
    monkeypatch.setattr(clustering, "SAMPLE_HITS", 1000)
    monkeypatch.setattr(sample, "POOL", 1200)
    mappings = {"properties": {f"f{number}": {"type": "text"} for number in range(990)}}
    with corpus.indexed(cluster, pages(1500, lambda number: f"f{number % 990}"), mappings) as name:
        learn(cluster.url, file, "--index", name)
    assert len(given[0]) == 1000


@pytest.mark.parametrize("pool", [100, 1000])
def test_indices_without_seq_no_give_a_full_sample(cluster, plain_gate, file, given, monkeypatch, pool):
    monkeypatch.setattr(sample, "POOL", pool)
    plain_gate.fault = lambda seen: b"_seq_no" in seen.body and seen.answer(400, {"error": {"reason": "no such field"}})
    with corpus.indexed(cluster, pages(300), TEXT) as first, corpus.indexed(cluster, pages(200), TEXT) as second:
        learn(plain_gate.url, file, "--index", f"{first},{second}")
    assert (len(given[0]), len(set(given[0]))) == (500, 300)


@contextlib.contextmanager
def one_document_in(cluster, names):
    try:
        for name in names:
            cluster.json(f"/{name}/_doc?refresh=true", {"body": f"A line of {name}"})
        yield
    finally:
        cluster.request("DELETE", f"/{','.join(names)}?ignore_unavailable=true")


def part_for(file, *names):
    part = Settings(upstream="http://cluster", profile=file).profile_file.serving(names)
    return part and part.name


def test_daily_and_rolled_over_indices_share_a_part_and_tenants_do_not(cluster, file, given):
    daily, rolled = ["dated-2024.02.29", "dated-2024.03.01"], ["dated-000001", "dated-000002"]
    apart = ["dated-tenant-1", "dated-tenant-2", "dated-other-2024.03.01"]
    with one_document_in(cluster, daily + rolled + apart):
        cluster.json("/dated-000002/_alias/dated-current", method="PUT")
        result = learn(cluster.url, file, "--indices", "dated-*")
    assert result.exit_code == 0, result.output
    assert {part.name for part in Profile.load_all(file)} == {"dated-NNNN.NN.NN", "dated-NNNNNN", *apart}
    assert sorted(map(len, given)) == [1, 1, 1, 2, 2]
    assert {part_for(file, name) for name in (*daily, "dated-2031.01.01", "dated-2024.*")} == {"dated-NNNN.NN.NN"}
    assert {part_for(file, name) for name in (*rolled, "dated-000003", "dated-current")} == {"dated-NNNNNN"}
    assert {part_for(file, name) for name in ("dated-tenant-3", "dated-secret", "dated-new-2024.03.01")} == {None}


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ("logs-2024-03", "logs-2025-11", True),
        ("logs_20240331", "logs_20240401", True),
        ("logs-2024-w09", "logs-2024-w52", True),
        ("2024.03.31-logs", "2024.04.01-logs", True),
        ("filebeat-8.1-2024.03.31-000001", "filebeat-8.1-2024.04.30-000002", True),
        ("tenant-1-2024.03.31", "tenant-2-2024.03.31", False),
        ("tenant-000001-2024.03.31", "tenant-000002-2024.03.31", False),
        ("tenant-2023", "tenant-2024", False),
        ("tenant-0001", "tenant-0002", False),
        ("tenant-100001", "tenant-100002", False),
        ("tenant-20249999", "tenant-20248888", False),
    ],
)
def test_which_names_are_of_one_series(first, second, are_one):
    assert (series.name_of(first) == series.name_of(second)) == are_one


def test_a_long_series_is_sampled_from_end_to_end_by_one_url():
    names = [f"application-logs-{number:06}" for number in range(1000)]
    chosen = series.Series("application-logs-NNNNNN", names).to_sample()
    assert (len(chosen) <= 3000, chosen.split(",")[0], chosen.split(",")[-1] < names[20]) == (True, names[-1], True)


@pytest.fixture(scope="module")
def shared(cluster):
    """An index of two tenants. Its aliases are its name with `-a`, `-b` and `-all`."""
    documents = {number: {"body": f"page {number}", "tenant": "ab"[number % 2]} for number in range(20)}
    with corpus.indexed(cluster, documents, TEXT, "tenants") as name:
        for tenant in "ab":
            cluster.json(f"/{name}/_alias/{name}-{tenant}", {"filter": {"term": {"tenant": tenant}}}, "PUT")
        cluster.json(f"/{name}/_alias/{name}-all", method="PUT")
        yield name


@pytest.mark.parametrize("suffix", ["", "-all", "*"])
def test_a_part_of_the_whole_index_serves_no_filtered_alias(cluster, shared, file, given, suffix):
    result = learn(cluster.url, file, "--index", shared + suffix)
    assert f"Not for {shared}-a" in result.stderr
    served = [part_for(file, shared + one) for one in ("", "-all", "-a", "-b")]
    assert served == [shared + suffix, shared + suffix, None, None]


def test_a_part_of_a_filtered_alias_serves_nothing_else(cluster, shared, file, given):
    learn(cluster.url, file, "--index", f"{shared}-a")
    assert len(given[0]) == 10
    assert [part_for(file, shared + one) for one in ("-a", "", "-all", "-b", "*")] == [f"{shared}-a", *[None] * 4]


def test_each_filtered_alias_that_gets_topics_has_its_own_part(cluster, shared, file, given):
    learn(cluster.url, file, "--indices", f"{shared}-*")
    names = [f"{shared}-{one}" for one in ("a", "b", "all")]
    assert [part_for(file, name) for name in names] == names


def test_an_alias_that_may_not_be_read_counts_as_filtered(plain_gate, shared, file, given):
    plain_gate.fault = lambda seen: "_alias" in seen.path and seen.answer(403, {})
    learn(plain_gate.url, file, "--index", shared)
    assert [part_for(file, shared + one) for one in ("", "-all", "-a")] == [shared, None, None]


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

    def facet():
        body = {"query": QUERY, "aggs": {"keys": {"terms": {"field": "_topics.all"}}}}
        return sidecar.json(f"/{workshop}/_search", body)["aggregations"]["keys"]

    clustering.learn(["too little"]).named("another-index").save(file)
    with serving(cluster.url, "--profile", file, "--workers", 1, "--budget", 60) as sidecar:
        unlearnt = facet()
        assert sidecar.metric("antfacets_profile_total", result="unserved") == 1

        learn(cluster.url, file, "--index", workshop)
        assert reload()["event"] == "worker reloaded"
        learnt = facet()
        assert learnt["buckets"]
        assert learnt["meta"]["topics"]["confidence"] < unlearnt["meta"]["topics"]["confidence"]
        assert sidecar.metric("antfacets_profile_total", result="served") == 1

        file.write_bytes(file.read_bytes()[:-20])
        assert str(file) in reload()["reason"]
        assert facet() == learnt
