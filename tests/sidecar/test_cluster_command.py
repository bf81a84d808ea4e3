"""`antfacets cluster`, on one file and on a batch."""

import json
import os
import select
import subprocess
import sys
import termios
import unicodedata

import click
import pytest
from click.testing import CliRunner

import clustering
from sidecar.commands import terminal
from sidecar.commands.cli import main
from sidecar.outcome import HitId, Outcome, WindowTopics
from tests.sidecar.openapi import conforms
from tests.support import corpus
from tests.support.sidecar import ANTFACETS, eventually

DOCS = [{"id": f"d{key}", "title": doc["title"], "snippet": doc["body"]} for key, doc in corpus.documents().items()]
LIST = {"id": "first", "query": "jaguar", "docs": DOCS}


def run(*arguments, stdin):
    return CliRunner().invoke(main, ["cluster", *arguments, "-"], stdin, catch_exceptions=False)


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def expected(**options):
    result = clustering.cluster([clustering.Hit(doc["title"], doc["snippet"]) for doc in DOCS], "jaguar", **options)
    assert result.topics
    return [{"label": topic.label, "docs": [DOCS[at]["id"] for at in topic.members]} for topic in result.topics]


def test_a_hidden_label_is_not_printed():
    hidden = expected()[0]["label"]
    printed = json.loads(run("--batch", "--hidden-labels", hidden, stdin=lines(LIST)).stdout)["clusters"]
    assert printed == expected(hidden_labels=[hidden])
    assert hidden not in [topic["label"] for topic in printed]


@pytest.mark.parametrize("algorithm", clustering.ALGORITHMS)
def test_a_batch_gives_the_librarys_topics_for_each_line(algorithm):
    result = run("--batch", "--algorithm", algorithm, stdin=lines(LIST, {"id": 2, "query": "", "docs": []}))
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == {"id": "first", "ms": first["ms"], "clusters": expected(algorithm=algorithm)}
    assert second == {"id": 2, "ms": second["ms"], "clusters": []}
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_batch_reads_no_other_key():
    docs = [{**doc, "language": "tr", "gold": "chess"} for doc in DOCS]
    line = {**LIST, "docs": docs, "language": "ja", "groups": [["d1"]]}
    assert json.loads(run("--batch", stdin=lines(line)).stdout)["clusters"] == expected()


def test_a_batch_keeps_ids_that_are_numbers():
    docs = [{**doc, "id": number} for number, doc in enumerate(DOCS)]
    clusters = json.loads(run("--batch", stdin=lines({**LIST, "docs": docs})).stdout)["clusters"]
    assert [DOCS[number]["id"] for number in clusters[0]["docs"]] == expected()[0]["docs"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (b'{"docs": [', "line 3: not valid JSON"),
        (b'{"id": 1}', 'line 3: "docs" must be an array'),
        (b'{"docs": ["\xe9"]}', "line 3 is not UTF-8"),
        (json.dumps({"docs": ["lid"] * 2001}).encode(), "line 3: more than the limit of 2,000"),
        (b" " * (11 << 20), "line 3 is over the limit of 10 MB"),
    ],
    ids=range(5),
)
def test_a_batch_stops_at_a_bad_line_and_gives_its_number(bad, message):
    result = run("--batch", stdin=b'{"docs": []}\n\n' + bad + b'\n{"docs": []}')
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1)
    [line] = result.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("flag", ["--algorithm", "--model", "--language"])
def test_a_bad_option_is_named(flag, tmp_path):
    result = run("--batch", flag, str(tmp_path), stdin=lines(LIST))
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert flag[2:] in line
    assert str(tmp_path) in line


def test_json_is_the_topics_object():
    topics = json.loads(run("--json", "--query", "jaguar", stdin=lines(*DOCS)).stdout)
    conforms(topics, "Topics")
    assert (topics["status"], topics["window"]) == ("complete", len(DOCS))
    assert [(one["key"], one["hits"]) for one in topics["buckets"]] == [
        (one["label"], [{"_id": key} for key in one["docs"]]) for one in expected()
    ]


def test_the_tree_has_each_topic_with_its_count():
    result = run(stdin=json.dumps(LIST))
    for topic in expected():
        assert f"─ {topic['label']} ({len(topic['docs'])})\n" in result.stdout
    assert "title: title; text: snippet; id: id" in result.stderr


def test_the_tree_nests_subtopics():
    lids = clustering.Topic("Lids", (0, 1, 2), 1, (clustering.Topic("Hinges", (1, 2), 1),))
    outcome = Outcome("complete", "ants", None, WindowTopics([HitId(None, key) for key in "abcd"], [lids], [3]))
    hits = [clustering.Hit(title) for title in ("Glass <em>lid</em>", "Bent hinge", "Loose hinge", "Cable")]
    assert [click.unstyle(line) for line in terminal.tree(outcome, hits, 1)] == [
        "1 topic in 4 hits",
        "├─ Lids (3)",
        "│  │ Glass lid",
        "│  └─ Hinges (2)",
        "│       Bent hinge",
        "└─ In no topic (1)",
        "     Cable",
    ]


def test_settings_apply_as_in_the_sidecar(tmp_path):
    words = expected()[0]["label"].split()
    (tmp_path / "a.toml").write_text(f"upstream = 'http://cluster.invalid'\nstop_words = {json.dumps(words)}")
    result = run("--batch", "--config", str(tmp_path / "a.toml"), stdin=lines(LIST))
    assert json.loads(result.stdout)["clusters"] == expected(stop_words=words) != expected()


@pytest.mark.parametrize("arguments", [[], ["--json"], ["--text", "missing"]])
def test_control_characters_never_reach_the_terminal(arguments):
    codes = "\x1b]0;owned\x07\x9b2J\u202e\r\ud800"
    docs = [{"id": doc["id"] + codes, "title": codes + doc["title"], codes: doc["snippet"]} for doc in DOCS]
    output = CliRunner().invoke(main, ["cluster", *arguments, "-"], lines(*docs), catch_exceptions=False).output
    assert "owned" in output
    assert {char for char in output if unicodedata.category(char) in ("Cc", "Cf", "Cs")} == {"\n"}


def test_a_bad_file_gets_one_line(tmp_path):
    (tmp_path / "a.csv").touch()
    done = subprocess.run([*ANTFACETS, "cluster", tmp_path / "a.csv"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"Error: {tmp_path}/a.csv: the file is empty; give one that holds some texts\n"


def test_help_loads_no_kernels():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "sidecar", "cluster", "-h"], capture_output=True)
    loaded = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"--batch" in done.stdout
    assert b"click" in loaded
    assert not loaded & {b"numpy", b"numba", b"flask"}


def test_long_work_shows_on_a_terminal(monkeypatch):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "w") as stderr:
        monkeypatch.setattr(sys, "stderr", stderr)
        with terminal.working("Boiling"):
            eventually(lambda: select.select([screen], [], [], 0)[0])
            assert b"Boiling" in screen.read(1000)
