"""`antfacets check`, on a real cluster. A gate in front of it stands for TLS, access control and slowness."""

import base64
import itertools
import json
import re
import ssl
import time
import tomllib

import pytest
import trustme
from click.testing import CliRunner, _NamedTextIOWrapper

import clustering
from sidecar.commands.cli import main
from sidecar.commands.demo.process import free_port
from tests.support import corpus, workshop
from tests.support.gate import Gate

PASSWORD = "pässword:1"
BASIC = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()


@pytest.fixture
def gate(cluster):
    with Gate(cluster) as started:
        yield started


def run(url, *arguments, code=0, stdin=None, **variables):
    env = {f"ANTFACETS_CHECK_{name}": value for name, value in variables.items()}
    budget = [] if "--budget" in arguments else ["--budget", "30"]
    result = CliRunner().invoke(
        main, ["check", "--upstream", url, *budget, *arguments], stdin, env, catch_exceptions=False
    )
    assert result.exit_code == code, result.output
    return result.output


def asks_for(header):
    return lambda seen: seen.headers["Authorization"] != header and seen.answer(401)


def test_it_reports_what_the_sidecar_then_does_and_only_reads(cluster, gate, sidecar, web):
    output = run(gate.url, "--index", web, "--query", "jaguar", "--budget", "2")
    assert f"OpenSearch {cluster.get('/').json()['version']['number']}" in output
    assert "are given the sidecar's address" in output
    assert len(re.findall(r"ok +Clicks .* counts (\d+), and its click finds \1 hits", output)) == 2
    assert "title, body will be read" in output
    assert re.search(r"cut by the sidecar from `_source`; a window costs the cluster \d+ ms and [1-9]\d* kB", output)
    assert "English (detected)" in output
    assert "ms added" in output
    buckets = sidecar.json(f"/{web}/_search?q=jaguar")["topics"]["buckets"]
    assert buckets
    for bucket in buckets:
        assert f"─ {bucket['key']} ({bucket['doc_count']})" in output
    assert all(seen.method == "GET" or seen.path.partition("?")[0].endswith("/_search") for seen in gate.seen)


def test_it_picks_an_index_with_text_and_a_query(cluster, web):
    with corpus.indexed(cluster, {n: {"price": n} for n in range(200)}, {}) as numbers:
        output = run(cluster.url, "--indices", f"{numbers}*,{web}*")
        assert "has no text fields" in run(cluster.url, "--index", numbers, code=1)
    assert f"Index     {web} (picked" in output
    assert "(picked; set it with --query): a window of" in output


def test_it_picks_a_query_that_the_index_finds_and_so_gets_to_warn_of_the_analyzer(cluster):
    who = ["รัฐบาล", "นักท่องเที่ยว", "โรงพยาบาล", "มหาวิทยาลัย", "ธนาคาร"]
    what = ["ฟุตบอล", "น้ำมัน", "การเลือกตั้ง", "คอมพิวเตอร์"]
    docs = {
        n: {"body": "".join(words)} for n, words in enumerate(itertools.product(["ข่าว "], who, ["พูดถึง", "สนใจ"], what))
    }
    with corpus.indexed(cluster, docs) as name:
        assert "the language's own analyzer" in run(cluster.url, "--index", name)


def test_it_uses_an_indexs_own_settings(cluster, web, tmp_path):
    (tmp_path / "a.toml").write_text(f'[indices."{web}"]\nfields = ["body", "tilte"]\nwindow = 30')
    output = run(cluster.url, "--config", str(tmp_path / "a.toml"), "--query", "jaguar")
    assert "there is no tilte" in output
    assert "a window of 30" in output
    assert "outside the setting" in run(cluster.url, "--config", str(tmp_path / "a.toml"), "--index", "x", code=1)


def test_a_missing_index_and_a_query_with_no_hits(cluster, web):
    assert "no index or alias nowhere" in run(cluster.url, "--index", "nowhere", code=1)
    assert "no index or alias nowhere-*" in run(cluster.url, "--index", "nowhere-*", code=1)
    assert "“zzz ” finds nothing" in run(cluster.url, "--index", web, "--query", "zzz\x07", code=1)


def test_text_that_is_not_stored(cluster):
    with corpus.indexed(cluster, corpus.documents(), {**corpus.MAPPINGS, "_source": {"enabled": False}}) as name:
        assert "the hits have no text in title, body" in run(cluster.url, "--index", name, code=1)


def test_a_wrong_url(cluster, web):
    closed = f"http://127.0.0.1:{free_port()}"
    assert "Nothing listens there" in run(closed, code=1)
    assert f"FAIL  Cluster   {closed}" in run(f"{cluster.url},{closed}", code=1)
    assert "not as a search cluster does" in run(f"{cluster.url}/{web}", code=1)
    assert "Try http://" in run(cluster.url.replace("http", "https"), code=1)


def test_certificates(cluster, web, tmp_path):
    authority, ca = trustme.CA(), str(tmp_path / "ca.pem")
    authority.cert_pem.write_to_path(ca)

    def secure(host):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(host).configure_cert(context)
        return Gate(cluster, tls=context)

    with secure("127.0.0.1") as right, secure("other.example") as wrong:
        assert "--upstream-ca" in run(right.url, code=1)
        assert "use https://" in run(right.url.replace("https", "http"), code=1)
        assert "a host name that the cluster's certificate lists" in run(wrong.url, "--upstream-ca", ca, code=1)
        run(right.url, "--upstream-ca", ca, "--index", web, "--query", "jaguar")


def test_credentials_come_from_variables_and_are_never_shown(gate, web):
    gate.fault = asks_for(BASIC)
    arguments = (gate.url, "--index", web, "--query", "jaguar")
    outputs = {
        "asks for credentials (401)": run(*arguments, code=1),
        "ANTFACETS_CHECK_PASSWORD is not set": run(*arguments, code=1, USER="ann"),
        "refused the credentials": run(*arguments, code=1, USER="bob", PASSWORD=PASSWORD),
        "not one line": run(*arguments, code=1, AUTHORIZATION=f"{BASIC}\nx"),
        "will work": run(*arguments, USER="ann", PASSWORD=PASSWORD),
        "ms added": run(*arguments, AUTHORIZATION=BASIC),
    }
    for message, output in outputs.items():
        assert message in output
        assert PASSWORD not in output
        assert BASIC.split()[1] not in output


def test_a_terminal_is_asked_for_credentials_once(gate, web, monkeypatch):
    gate.fault = asks_for(BASIC)
    monkeypatch.setattr(_NamedTextIOWrapper, "isatty", lambda stream: stream.name == "<stdin>")
    output = run(gate.url, "--index", web, "--query", "jaguar", stdin=f"ann\n{PASSWORD}\n")
    assert output.count("Password:") == 1
    assert PASSWORD not in output


def test_it_warns_of_nodes_that_are_not_hidden(cluster, web):
    output = run(cluster.url, "--index", web, "--query", "jaguar", "--no-hide-nodes")
    assert f"warn  Sniffing  the nodes publish 127.0.0.1:{cluster.port}" in output


def test_it_fails_if_a_click_would(gate, web):
    gate.fault = lambda seen: b'"track_total_hits":true,"post_filter"' in seen.body and seen.answer(500, {})
    assert "FAIL  Clicks    a click on _topics.all gets 500" in run(
        gate.url, "--index", web, "--query", "jaguar", code=1
    )


def test_slow_highlighting(gate, web):
    gate.fault = lambda seen: b"highlight" in seen.body and time.sleep(1)
    output = run(gate.url, "--index", web, "--query", "jaguar", "--budget", "1", "--snippets", "highlighter", code=1)
    assert "cut by the cluster's highlighter, as the setting `snippets` says so" in output
    assert "highlighting is slow" in output
    assert "a search would get no topics" in output


def test_long_documents_are_read_by_the_highlighter(cluster):
    documents = {n: {"body": "Words and more words. " * 2000 + "A jaguar."} for n in range(5)}
    with corpus.indexed(cluster, documents) as index:
        findings = json.loads(run(cluster.url, "--index", index, "--query", "jaguar", "--json"))["findings"]
    [found] = [one for one in findings if one["subject"] == "Snippets"]
    assert found["level"] == "warn"
    assert "highlighter, as the documents are long" in found["text"]
    assert "past `highlight_chars`" in found["text"]


def test_good_topics_get_no_warning(cluster, web):
    report = json.loads(run(cluster.url, "--index", web, "--query", "jaguar", "--json"))
    assert [one["subject"] for one in report["findings"] if one["level"] != "ok"] == []
    assert [(one["query"], one["useful"]) for one in report["searches"]] == [("jaguar", True)]


def test_it_prints_the_keys_that_the_frontends_own_search_gets(gate, sidecar, web, tmp_path):
    def search(words):
        query = {"bool": {"must": {"match": {"body": words}}, "must_not": {"term": {"subject": "mac"}}}}
        return {"query": query, "size": 3, "aggs": {"all": {"terms": {"field": "_topics.all"}}}}

    (body := tmp_path / "search.json").write_text(json.dumps(search("{{query}}")))
    words = 'jaguar"}}, \\'
    arguments = (gate.url, "--index", web, "--body", str(body), "--query", words)
    [found], output = json.loads(run(*arguments, "--json"))["searches"], run(*arguments)
    buckets = sidecar.json(f"/{web}/_search", search(words))["aggregations"]["all"]["buckets"]
    assert (found["window"], found["keys"]) == (57, buckets)
    assert f"_topics.all: {buckets[0]['key']} ({buckets[0]['doc_count']})" in output
    assert "Fields    body will be read" in output
    assert "antfacets learn" in output
    assert "useful" not in output


def test_an_index_in_which_no_phrase_can_be_found(cluster):
    text = {"type": "text", "analyzer": "keyword"}
    documents = {key: {**doc, "body": [doc["body"], "jaguar"]} for key, doc in corpus.documents().items()}
    with corpus.indexed(cluster, documents, {"properties": {"title": text, "body": text}}) as name:
        report = json.loads(run(cluster.url, "--index", name, "--query", "jaguar", "--json"))
    [search] = report["searches"]
    assert (search["useful"], search["flaws_by_field"]) == (False, {"_topics": [], "_topics.all": ["analyzers"]})


def test_it_names_a_field_that_keeps_no_positions(cluster):
    with corpus.indexed(cluster, corpus.documents(), {"properties": {"body": {"type": "match_only_text"}}}) as name:
        assert "single words, as body is `match_only_text`" in run(cluster.url, "--index", name, "--query", "jaguar")


def test_it_says_whether_the_profile_serves_the_index(cluster, web, tmp_path):
    for name, line in ((web, f"ok    Profile   the part {web}"), ("another", "warn  Profile   no part of")):
        clustering.learn(["too little"]).named(name).save(path := tmp_path / "profile")
        assert line in run(cluster.url, "--index", web, "--query", "jaguar", "--profile", str(path))


def test_a_label_that_recurs_is_only_named_in_a_comment_of_the_suggested_configuration(cluster):
    with corpus.indexed(cluster, dict(enumerate(workshop.manuals()))) as name:
        arguments, queries = (cluster.url, "--index", name, "--queries", "-", "--json"), "lathe\nbaking\nsewing\nhive"
        pinned = ("--vocabulary", "Zorvex = 'zorvex'")
        summary = json.loads(run(*arguments, *pinned, stdin=queries))["summary"]
    assert {"label": "Zorvex", "searches": 4} in summary["recurring_labels"]
    suggested = tomllib.loads(summary["config"])["indices"][name]
    assert not {"hidden_labels", "blocked_labels"} & set(suggested)
    assert any(line.startswith("#") and "Zorvex" in line for line in summary["config"].splitlines())


def test_a_failure_is_json_too(cluster):
    report = json.loads(run(cluster.url, "--index", "nowhere", "--json", code=1))
    assert (report["ok"], report["findings"][-1]["level"]) == (False, "FAIL")


def test_a_file_of_queries_is_summed_up_and_only_reads(gate, sidecar, web):
    arguments = (gate.url, "--index", web, "--queries", "-")
    queries = "jaguar\nkettle\nzzz\nbroken\n"
    gate.fault = lambda seen: b"broken" in seen.body and seen.answer(400, {"error": {"reason": "too many clauses"}})
    report, output = json.loads(run(*arguments, "--json", stdin=queries)), run(*arguments, stdin=queries)
    buckets = sidecar.json(f"/{web}/_search?q=jaguar")["topics"]["buckets"]
    assert [one["key"] for one in report["searches"][0]["topics"]] == [one["key"] for one in buckets]
    assert [one["flaws"] for one in report["searches"]] == [[], ["few_hits"], ["no_hits"], ["failed"]]
    assert report["summary"]["useful_share"] == 0.25
    assert report["summary"]["window_query_bytes"]["max"] > 5000
    assert "no flaw found in 1 of 4 searches (25%)" in output
    assert f"{buckets[0]['key']} ({buckets[0]['doc_count']})" in output
    assert "too many clauses" in output
    assert report["summary"]["config"] in output
    assert all(seen.method == "GET" or seen.path.partition("?")[0].endswith("/_search") for seen in gate.seen)
    assert "no query finds anything" in run(*arguments, stdin="zzz", code=1)
    assert "FAIL" in run(*arguments, stdin="broken 1\nbroken 2\nbroken 3\njaguar", code=1)


def test_the_wrong_field_is_named_and_the_suggested_configuration_cures_it(cluster, tmp_path):
    people = ["Annabel Lee", "Robert Marsh", "Caitlin Wong"]
    docs = {key: {**doc, "author": f"{people[int(key) % 3]}, jaguar"} for key, doc in corpus.documents().items()}
    mappings = {"properties": {**corpus.MAPPINGS["properties"], "author": {"type": "text"}}}
    with corpus.indexed(cluster, docs, mappings) as name:
        arguments = (cluster.url, "--index", name, "--queries", "-", "--json")
        before = json.loads(run(*arguments, "--fields", "author", "--window", "90", stdin="jaguar"))
        (tmp_path / "a.toml").write_text(before["summary"]["config"])
        after = json.loads(run(*arguments, "--config", str(tmp_path / "a.toml"), stdin="jaguar"))
    assert before["searches"][0]["flaws"] == ["wrong_field"]
    assert any("--fields title,body" in (one["cure"] or "") for one in before["findings"])
    assert tomllib.loads(before["summary"]["config"])["indices"][name] == {"window": 90, "fields": ["title", "body"]}
    assert after["summary"]["useful_share"] == 1
