"""Scripts written for the released commands keep working. Add to these facts; change none.

The flags of `serve` are its settings, and are tested with them.
"""

import csv
import json
import subprocess
from importlib import metadata
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar.commands.cli import main
from tests.promises import shapes
from tests.support import corpus
from tests.support.sidecar import ANTFACETS

DOCS = [{"id": f"d{key}", "title": doc["title"], "snippet": doc["body"]} for key, doc in corpus.documents().items()]
FILES = {
    "json": json.dumps(DOCS),
    "json lines": "\n".join(map(json.dumps, DOCS)),
    "response": json.dumps({"hits": {"hits": [{"_id": doc["id"], "_source": doc} for doc in DOCS]}}),
    "csv": "id,title,snippet\n" + "\n".join(",".join(f'"{cell}"' for cell in doc.values()) for doc in DOCS),
    "tsv": "id\ttitle\tsnippet\n" + "\n".join("\t".join(doc.values()) for doc in DOCS),
}

TOPIC_FLAGS = "--config a.toml --algorithm csabc --model m --language de --stop-words a --blocked-labels b --budget 1"
COMMAND_LINES = [
    "demo --port 9300",
    f"check {TOPIC_FLAGS} --index shop --query kettle --upstream http://a --upstream http://b --upstream-timeout 5"
    " --upstream-ca a --upstream-cert b --upstream-key c --lend-upstream-cert --no-lend-upstream-cert --indices shop"
    " --window 50 --fields a --fields b --highlight-chars 900 --facet-fields brand",
    f"cluster - {TOPIC_FLAGS} --query kettle --json --examples 0 --title a --text b --text c --id d",
    *(f"cluster - --format {name}" for name in ("json", "csv", "text")),
    "cluster --batch - --algorithm ants-2007 --model m",
    "check --queries - --json --snippets source --preference none --vocabulary A=['a']",
    "cluster - --output a.csv --encoding cp1252 --vocabulary A=['a']",
    "learn --config a.toml --upstream http://a --index shop --index logs-* --output a.profile --upstream-timeout 5"
    " --upstream-ca a --upstream-cert b --upstream-key c --lend-upstream-cert --indices shop --fields a --language de"
    " --stop-words a",
    "check --body - --profile a.profile --hidden-labels a",
    "cluster - --profile a.profile --index shop --all-rows",
    *(f"{name} --aws-region eu-west-1 --aws-service aoss --lend-aws-role" for name in ("check", "learn")),
]
VOCABULARY = ("--vocabulary", 'Woodland = ["jungle"]')
IN_THE_WOODS = [doc["id"] for doc in DOCS if "jungle" in doc["snippet"]]


def output(*arguments, stdin=None):
    result = CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def ids_in(topics):
    return {hit["_id"] for group in (*topics["buckets"], topics["other"]) for hit in group["hits"]}


def test_the_program_is_installed_with_its_commands():
    [script] = metadata.entry_points(group="console_scripts", name="antfacets")
    assert script.load() is main
    assert metadata.version("antfacets") in output("--version")
    for name in ("serve", "demo", "check", "cluster", "learn"):
        assert name in output("--help")
        # In a new process: click keeps the help flags of a command's first use, and other tests use it without `main`.
        assert subprocess.check_output([*ANTFACETS, name, "-h"]).startswith(b"Usage:")


@pytest.mark.parametrize("line", COMMAND_LINES, ids=lambda line: line[:30])
def test_every_flag_is_still_taken(line):
    name, *arguments = line.split()
    assert main.commands[name].make_context(name, arguments).args == []


@pytest.mark.parametrize("kind", FILES)
def test_cluster_prints_the_bare_topics_object(kind):
    printed = output("cluster", "-", "--query", "jaguar", "--budget", "30", "--json", stdin=FILES[kind])
    topics = shapes.fits(json.loads(printed), shapes.BARE_TOPICS)
    assert (topics["window"], ids_in(topics)) == (len(DOCS), {doc["id"] for doc in DOCS})


def test_a_line_of_text_is_known_by_its_number():
    text = "\n".join(f"{doc['title']}. {doc['snippet']}" for doc in DOCS)
    topics = json.loads(output("cluster", "-", "--format", "text", "--json", stdin=text))
    assert ids_in(topics) == {str(number) for number in range(1, len(DOCS) + 1)}


def test_a_batch_gives_a_line_for_a_line():
    line = json.dumps({"id": "first", "query": "jaguar", "docs": DOCS})
    [answer] = output("cluster", "--batch", "-", stdin=line).splitlines()
    assert shapes.fits(json.loads(answer), shapes.BATCH_LINE)["id"] == "first"


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_output_is_the_same_table_with_a_column_of_labels(tmp_path, suffix, delimiter):
    path = tmp_path / f"out.{suffix}"
    output("cluster", "-", "--query", "jaguar", *VOCABULARY, "--output", str(path), stdin=FILES["csv"])
    text = path.read_text(encoding="utf-8")
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(text[1:].splitlines(), delimiter=delimiter))
    assert [row["id"] for row in rows if "Woodland" in row.pop("topics").split("; ")] == IN_THE_WOODS
    assert rows == DOCS


@pytest.mark.parametrize("suffix", ["jsonl", "ndjson"])
def test_output_is_the_same_records_with_an_array_of_labels_under_a_free_name(tmp_path, suffix):
    path, docs = tmp_path / f"out.{suffix}", [doc | {"topics": 7} for doc in DOCS]
    output("cluster", "-", "--query", "jaguar", *VOCABULARY, "--output", str(path), stdin=json.dumps(docs))
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert {type(record["topics_2"]) for record in records} == {list}
    assert [record["id"] for record in records if "Woodland" in record.pop("topics_2")] == IN_THE_WOODS
    assert records == docs


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_is_read_in_the_encoding_that_is_given(encoding):
    table = FILES["csv"].replace('"d5"', '"é5"').encode(encoding)
    assert "é5" in ids_in(json.loads(output("cluster", "-", "--encoding", encoding, "--json", stdin=table)))


def test_cluster_takes_a_part_of_a_profile(profiles_used):
    profile = Path(__file__).with_name("clinic-0.3.0.profile")
    for flags, part in (((), "clinic"), (("--index", "logs-new"), "logs-*")):
        profiles_used.clear()
        output("cluster", "-", "--profile", str(profile), *flags, stdin=FILES["json"])
        assert set(profiles_used) == {part}


def test_under_all_rows_every_row_but_the_first_is_a_record():
    table = f"{FILES['csv']}\nid,title,snippet"
    assert json.loads(output("cluster", "-", "--all-rows", "--json", stdin=table))["window"] == len(DOCS) + 1


def test_the_extra_for_aws():
    assert "aws" in metadata.metadata("antfacets").get_all("Provides-Extra")
