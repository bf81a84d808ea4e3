"""`antfacets cluster --output`."""

import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar.commands.cli import main
from sidecar.commands.cluster import output
from tests.sidecar.test_exports import DOCS, EXPORTS
from tests.sidecar.test_files import table
from tests.support.sidecar import ANTFACETS, eventually

TABLE = [["id", "title", "body"], *([str(n), title, body] for n, title, body in DOCS)]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(content, name, *flags, code=0):
    Path("in.txt").write_bytes(content.encode())
    result = CliRunner().invoke(main, ["cluster", "in.txt", "--output", name, *flags], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def written(tmp_path, name="out.csv", **dialect):
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def test_every_row_gets_the_labels_of_its_topics(tmp_path):
    buckets = json.loads(run(table(TABLE), "out.csv", "--json", "--query", "jaguar").stdout)["buckets"]
    labels = [[one["key"] for one in buckets if {"_id": row[0]} in one["hits"]] for row in TABLE[1:]]
    assert any(labels)
    assert not all(labels)
    expected = [[*row, "; ".join(found)] for row, found in zip(TABLE, [["topics"], *labels], strict=True)]
    assert written(tmp_path) == expected
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,title,body,topics\r\n")
    run(table(TABLE), "out.jsonl", "--query", "jaguar")
    assert [json.loads(line)["topics"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == labels


def test_a_table_keeps_its_headings_its_other_rows_and_its_semicolons(tmp_path):
    run(EXPORTS["Jira"][0], "out.csv")
    assert written(tmp_path)[0][-4:] == ["Comment", "Comment", "Description", "topics"]
    run(EXPORTS["a sheet with units and totals"][0], "out.csv")
    rows = written(tmp_path, delimiter=";")
    assert (len(rows), rows[-2]) == (len(DOCS) + 5, ["Total", "", "", "3.361,50", ""])


def test_titles_and_repeated_headers_are_not_written_and_all_rows_keeps_a_total(tmp_path):
    run("Kettles\ntext,n\n" + "a lid,1\n" * 3 + "text,n\nTotal,3\n", "out.csv")
    header, *records, total = written(tmp_path)
    assert (header, [row[0] for row in records], total) == (["text", "n", "topics"], ["a lid"] * 3, ["Total", "3", ""])
    run("text,n\na lid,1\nTotal,1\n", "out.jsonl", "--all-rows")
    assert [json.loads(line)["text"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == [
        "a lid",
        "Total",
    ]


def test_a_name_that_is_taken_is_left_alone(tmp_path):
    run("text,Topics,topics_2\na lid,mine,also\n", "out.csv")
    assert written(tmp_path) == [["text", "Topics", "topics_2", "topics_3"], ["a lid", "mine", "also", ""]]
    run('{"text": "a lid"}\n{"text": "a jug", "topics": []}', "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().endswith('{"text":"a jug","topics":[],"topics_2":[]}\n')


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "- a list", "+44 20 7946 0000"]
    harmless = ["-5", "+3.5", "-1,234.50", "-1e-5", "-12%", "-", "a=b", " padded ", "007", "two\nlines"]
    content = table([["text", "=name"], *(["a lid", cell] for cell in formulas + harmless)])
    run(content, "out.csv")
    assert [row[1] for row in written(tmp_path)] == [f"'{cell}" for cell in ["=name", *formulas]] + harmless
    run(content, "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["=name"] for line in lines] == formulas + harmless


def test_json_keeps_every_value_as_it_was_spelled(tmp_path):
    record = '{"text":"=é\\ud800","n":[1.10,1E3,-0,12345678901234567890123,NaN],"in":{"a":null,"b":true}'
    run(record + "}\n" + record + "}", "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == (record + ',"topics":[]}\n') * 2
    run('[{"text": "a lid", "tags": ["a", "b"]}, {"text": "a jug", "in": {"price": -1.10, "new": true}}]', "out.tsv")
    assert written(tmp_path, "out.tsv", delimiter="\t") == [
        ["text", "tags", "in.price", "in.new", "topics"],
        ["a lid", "a; b", "", "", ""],
        ["a jug", "", "-1.10", "true", ""],
    ]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_input_is_never_overwritten(link, tmp_path):
    (tmp_path / "in.txt").touch()
    link("in.txt", "same.csv")
    assert "would overwrite the input" in run(table(TABLE), "same.csv", code=1).stderr
    with (tmp_path / "in.txt").open() as stdin:
        done = subprocess.run([*ANTFACETS, "cluster", "-", "--output", "same.csv"], stdin=stdin, capture_output=True)
    assert b"would overwrite the input" in done.stderr
    assert (tmp_path / "in.txt").read_text() == table(TABLE)


def test_a_bad_name_is_refused_before_the_work():
    assert "must end in .csv" in run("", "out.xlsx", code=1).stderr
    assert "No such file or directory" in run("", "nowhere/out.csv", code=1).stderr


def test_a_failed_run_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    (tmp_path / "out.csv").write_text("old")
    run('id,text\n1,"cut', "out.csv", code=1)

    def fill_the_disk(file, *_):
        file.write("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(output, "write", fill_the_disk)
    assert "out.csv was not written: No space left" in run("a lid\n", "out.csv", code=1).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


def test_a_run_that_is_ended_leaves_nothing(tmp_path):
    with subprocess.Popen([*ANTFACETS, "cluster", "-", "--output", "out.csv"], stdin=subprocess.PIPE) as process:
        eventually(lambda: list(tmp_path.iterdir()))
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())
