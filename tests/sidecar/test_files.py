"""A file as people save it gives the records of a clean one, and a bad one gets a line that says what to do."""

import csv
import gc
import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering import MAX_CHARS, Hit
from sidecar.commands.cluster import cells, reader
from sidecar.commands.cluster.columns import Columns
from sidecar.commands.cluster.source import MAX_FILE_BYTES, MAX_RECORDS
from sidecar.outcome import HitId
from sidecar.routes.records import MAX_BYTES, BadInput

HEADER = ["id", "title", "body", "price"]
ROWS = [
    ["a", "Steel kettle", 'Boils fast, and has a "cool" lid; it whistles.', "12"],
    ["b", "Große Füllmenge", "Two litres\nfor a family.", "30"],
    ["c", "Spare lid", "Fits the XR-200.", "4"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
HITS = [Hit((title,), (body,)) for _, title, body, _ in ROWS]


def table(rows=(HEADER, *ROWS), **dialect):
    written = io.StringIO()
    csv.writer(written, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return written.getvalue()


def read(content, name="<stdin>", file_format=None, encoding="utf-8", all_rows=False, **columns):
    data = content if isinstance(content, bytes) else content.encode()
    return reader.read(io.BytesIO(data), name, Columns(**columns), file_format, encoding, all_rows)


SAVED = {
    "commas": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "pipes": table(delimiter="|"),
    "a BOM": "\ufeff" + table(),
    "CRLF": table(lineterminator="\r\n"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "no last line break": table().rstrip(),
    "an untidy header": table([[" ID", "Title ", " BODY ", "Price"], *ROWS]),
    "empty rows": table([[], HEADER, ["", "", "", ""], ROWS[0], [], *ROWS[1:], [" "]]),
    "a title": table([["Kettles"], ["Exported", "2024"], [], HEADER, *ROWS]),
    "a padded title": table([["Title", "", "", ""], HEADER, *ROWS], delimiter=";"),
    "a wide title": table([["Title", "Kettles", "Year", "2024"], HEADER, *ROWS]),
    "a nameless first column": table([["", *HEADER], *([number, *row] for number, row in enumerate(ROWS))]),
    "Excel's separator line": "sep=;\n" + table(delimiter=";"),
    "an empty last column": table([[*row, ""] for row in (HEADER, *ROWS)]),
    "other column order": table([row[::-1] for row in (HEADER, *ROWS)]),
    "two files joined": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "joined with their BOMs": "".join("\ufeff" + table([HEADER, row], quoting=csv.QUOTE_ALL) for row in ROWS),
    "JSON joined with its BOMs": "".join("\ufeff" + json.dumps(RECORDS[at : at + 1]) for at in (0, 9, 1, 2)) + "\ufeff",
    "a JSON array": json.dumps(RECORDS, indent=2),
    "a wrapped array": json.dumps({"count": 3, "results": RECORDS}),
    "JSON Lines": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "JSON with NaN": json.dumps([{**record, "price": float("nan")} for record in RECORDS]),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("name", ["<stdin>", "kettles.csv", "kettles.txt"])
def test_every_form_gives_the_same_records(form, name):
    records = read(SAVED[form], name).records
    assert records.hits == HITS
    assert records.ids == [HitId(None, key) for key in "abc"]


def test_a_search_response_gives_its_indices_and_its_highlights():
    hits = [
        {"_index": "old", "_id": "1", "_source": {"id": 9, "title": "Lid", "page": {"words": "A lid made of steel"}}},
        {"_index": "new", "_id": "1", "_source": {"title": "Jug"}, "highlight": {"page.words": ["a b c d", "e f g h"]}},
        {"_index": "new", "_id": "2", "fields": {"title": ["Spout"]}, "highlight": {"title.en": ["<em>Spout</em>"]}},
    ]
    records = read(json.dumps({"took": 1, "hits": {"hits": hits}})).records
    assert records.ids == [HitId("old", "1"), HitId("new", "1"), HitId("new", "2")]
    assert records.hits == [
        Hit(("Lid",), ("A lid made of steel",)),
        Hit(("Jug",), ("a b c d", "e f g h")),
        Hit(("<em>Spout</em>",), ()),
    ]


def test_a_search_that_found_nothing_is_no_error():
    assert read('{"hits": {"total": {"value": 0}, "hits": []}}').records.hits == []
    assert read('{"took": 1, "hits": {"total": {"value": 0}}}').records.hits == []


@pytest.mark.parametrize(
    "field",
    [
        {"hits": {"day": 3}},
        {"hits": {"total": 3, "hits": 2}, "took": 5},
        {"tags": [{"name": "x"}]},
        {"authors": [{"name": f"Ann {name}", "role": "editor"} for name in ("Lee", "Marsh", "Wong")]},
        {"meta": {"labels": [{"id": 1, "name": "kitchen"}]}},
        {"docs": ["manual.pdf"]},
        {"error": "none", "status": 200},
    ],
    ids=str,
)
@pytest.mark.parametrize("count", [1, 3])
def test_no_field_makes_a_record_a_response_or_a_wrapper(field, count):
    content = "\n".join(json.dumps(record | field) for record in RECORDS[:count])
    assert read(content).records.hits == HITS[:count]


def test_a_record_with_text_under_another_name_is_not_read_as_its_tags():
    content = '{"review": "The lid came off today", "tags": [{"name": "x"}]}'
    assert read(content).records.hits == [Hit((), ("The lid came off today",))]


@pytest.mark.parametrize("key", ["title", "name", "message", "description"])
def test_a_wrapper_may_have_a_title_of_its_own(key):
    assert read(json.dumps({key: "Our kettles", "items": RECORDS})).records.hits == HITS
    titles = [{"title": record["title"]} for record in RECORDS]
    assert len(read(json.dumps({key: "Our kettles", "items": titles})).records.hits) == 3


def test_a_posted_body_brings_its_query():
    records = read('{"query": "kettle", "docs": [{"id": 7, "snippet": "A lid"}, {"snippet": "A jug"}]}').records
    assert (records.query, [hit.id for hit in records.ids]) == ("kettle", ["7", "2"])


@pytest.mark.parametrize(
    "lines",
    [
        ["Steel kettles, large", "Spare lids, small", "Glass jugs, blue"],
        ["[warn] the lid is open", '"Hot" it said', "{a} and {b}"],
        ["What is your name, please", "name", "one; two; three"],
        [f"2024-03-04 10:01:22,{n}07 INFO the lid is open" for n in range(3)],
        [f"2024-03-04T10:01:2{n}Z|WARN|the jug is too hot" for n in range(3)],
    ],
)
def test_lines_of_text_are_not_taken_for_a_table_or_json(lines):
    records = read("\r\n\r\n".join(lines)).records
    assert [hit.snippet for hit in records.hits] == [(line,) for line in lines]
    assert [hit.id for hit in records.ids] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "prose", ["Der Deckel ist leider gebrochen", "やかんの蓋が壊れています", "केतली का ढक्कन टूट गया है"]
)
def test_text_is_found_under_any_name(prose):
    rows = [["sku", "url", "Was ist passiert?", "colour"], *[["X-1", "https://a.example/b", prose, "dark red"]] * 2]
    reading = read(table(rows), "survey.csv")
    assert reading.records.hits == [Hit((), (prose,))] * 2
    assert "text: Was ist passiert?" in reading.summary


@pytest.mark.parametrize(
    "content",
    [
        ",Bewertung\n0,Der Deckel ist kaputt\n1,Laut und zu langsam\n",
        "Review nr;Customer review\n1;Der Deckel ist kaputt\n2;Laut und zu langsam\n",
        "kind,words,by\nrant,Der Deckel ist kaputt,ann\ncomment,Laut und zu langsam,bob\n",
        "text,2023,2024\nDer Deckel ist kaputt,1,2\nLaut und zu langsam,3,4\n",
        "text\nDer Deckel ist kaputt\nLaut und zu langsam\n",
    ],
)
def test_an_unusual_header_is_told_from_the_rows(content):
    assert [hit.snippet for hit in read(content).records.hits] == [("Der Deckel ist kaputt",), ("Laut und zu langsam",)]


def test_a_logs_colours_and_a_number_of_any_length():
    records = read('{"id": %s, "text": "\\u001b[32mlid\\u001b[0m"}' % ("9" * 5000)).records
    assert (records.ids[0].id, records.hits[0].snippet) == ("9" * 5000, ("lid",))


def test_flags_name_the_columns_in_any_case():
    records = read(table(), id="PRICE", text=[" Title"]).records
    assert (records.ids[0].id, records.hits[0]) == ("12", Hit((), ("Steel kettle",)))


def test_a_table_of_one_column():
    assert read('review\n"Hot, fast"\nLoud; slow\n', "a.csv").records.hits == [
        Hit((), ("Hot, fast",)),
        Hit((), ("Loud; slow",)),
    ]


def test_two_columns_of_one_name_are_both_read():
    assert read("text,text\nthe lid is loose,the jug is hot\n").records.hits == [
        Hit((), ("the lid is loose", "the jug is hot"))
    ]


def test_a_stray_quote_within_a_line_loses_no_row():
    assert len(read('id\ttext\n1\t"Hot" lid\n2\tA 5" jug\n').records.hits) == 2


def test_records_without_text_are_kept_and_counted():
    reading = read(table([HEADER, *ROWS, ["d", "", "", "46"]]))
    assert len(reading.records.hits) == 4
    assert "no text in 1 of them" in reading.summary


@pytest.mark.parametrize("form", ["[{}]", '{{"data": [{}]}}', "{}"])
def test_fields_that_are_not_read_are_not_kept(form, monkeypatch):
    monkeypatch.setattr("sidecar.commands.cluster.json_stream.MAX_BYTES", 20_000)
    monkeypatch.setattr("sidecar.commands.cluster.source._CHUNK", 20_000)
    record = json.dumps({"text": "a lid", "vector": [number / 7 for number in range(768)]})
    content = form.format(("\n" if form == "{}" else ",").join([record] * 150)).encode()
    tracemalloc.start()
    gc.disable()  # as the command does, so that a cycle would keep its record
    try:
        assert len(read(content).records.hits) == 150
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        gc.enable()
        tracemalloc.stop()
    assert peak < 1.5 * len(content)  # the copy of a small file is in memory; its numbers would take 3.5 times that


def test_only_a_sample_of_a_wide_table_is_looked_at_and_a_rare_text_is_still_found(monkeypatch):
    looked_at, read_cells = [], cells.read
    monkeypatch.setattr(cells, "read", lambda values: looked_at.append(1) or read_cells(values))
    monkeypatch.setattr(reader, "_SAMPLE_CELLS", 2000)
    rows = [["the lid is loose" * (number == 201), *["1"] * 200] for number in range(300)]
    hits = read(table([["text", *(f"c{number}" for number in range(200))], *rows])).records.hits
    assert (len(hits), hits[201]) == (300, Hit((), ("the lid is loose",)))
    assert len(looked_at) < 300 * 200 / 5


def test_the_limits_themselves_are_allowed():
    assert len(read("a lid\n" * MAX_RECORDS).records.hits) == MAX_RECORDS
    assert read("text\n" + "x" * MAX_BYTES, "a.csv").records.hits == [Hit((), ("x" * MAX_CHARS,))]


PARQUET = b"PAR1\x15\x04\x15\x8e\x01\x00\x00PAR1"
REFUSED = {
    "empty": (" \n\n", "a.csv", "is empty"),
    "only delimiters": (",,\n,,\n", "a.csv", "every row is empty"),
    "only a header": ("id,title\n", "a.csv", "no rows"),
    "no header": ("1,The lid is loose.\n2,The jug is hot.\n", "a.csv", "line 1 does not look like a header"),
    "no header, one column": ("The lid is loose\nThe jug is hot\n", "a.csv", "--format text"),
    "no words": ("a,b\n1,2\n", "a.csv", "no column holds words.*--text"),
    "an unquoted comma": ("id,text\n1,hot\n2,hot, fast\n3,loud\n", "a.csv", "line 3 has 3 cells.*quotes"),
    "cut in a quote": (table().partition("whistles")[0], "a.csv", "line 2 opens a quote"),
    "cut in a row": (table().partition(" lid,Fits")[0], "a.csv", "line 5 ends early"),
    "a quote that swallows rows": ('id,text\n1,"hot\n2,loud\n3,"slow" lid\n', "a.csv", "line 2 opens a quote"),
    "cut JSON": (json.dumps(RECORDS)[:-20], "-", "line 1.*cut off"),
    "cut JSON Lines": ("\n".join(map(json.dumps, RECORDS))[:-1], "-", "line 3.*cut off"),
    "deep JSON": ("[" * 100_000, "a.json", "100 levels"),
    "numbers": ("[1, 2]", "a.json", "record 1 must be an object or a string"),
    "a saved error": ('{"error": {"type": "x"}, "status": 404}', "-", "saved error"),
    "a batch": ('{"docs": []}\n{"docs": []}', "-", "--batch"),
    "Latin-1": (table().encode("latin-1"), "a.csv", "not UTF-8 text.*--encoding"),
    "UTF-16": (table().encode("utf-16"), "a.csv", "not UTF-8 text.*--encoding"),
    "UTF-16 with no BOM": ("a lid\n".encode("utf-16-le"), "a.txt", "NUL.*--encoding"),
    "one late NUL": ("a lid\n" * 199_000 + "a\0jug\n", "-", "holds a NUL"),
    "Parquet": (PARQUET, "a.parquet", "^this is a binary table; export it as CSV or JSON$"),
    "Parquet in a pipe": (PARQUET, "-", "export it as UTF-8 text or, if it is text already,"),
    "too many lines": ("a lid\n" * (MAX_RECORDS + 1), "-", "limit of 200,000"),
    "too many rows": ("id,text\n" + "1,lid\n" * (MAX_RECORDS + 1), "-", "limit of 200,000"),
    "too many records": (json.dumps(["lid"] * (MAX_RECORDS + 1)), "-", "limit of 200,000"),
    "a long line": ("x" * (MAX_BYTES + 9), "-", "line 1 starts a record over the limit of 10 MB"),
    "a long record": ('"a"\n"%s"' % ("x" * 2 * MAX_BYTES), "a.jsonl", "line 2 starts a record over the limit"),
    "a quote that never ends": ('id,text\n1,"hot\n' + ("x" * 999 + "\n") * 11_000, "a.csv", "line 2 opens a quote"),
    "a workbook": ("PK", "a.XLSX", "CSV UTF-8"),
    "an archive": ("x", "a.jsonl.xz", "compressed"),
    "a late byte that is not UTF-8": (b"a lid\n" * 99_999 + b"caf\xe9\n", "-", "not UTF-8 text.*--encoding"),
    "a late fault in JSON": ('{"text": "a lid"}\n' * 49_999 + '{"text": lid}\n{}', "-", "line 50000, column 10"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(fault):
    content, name, message = REFUSED[fault]
    with pytest.raises(BadInput, match=message):
        read(content, name)


def test_an_unknown_encoding_is_named():
    with pytest.raises(BadInput, match="--encoding ansi-9 is unknown"):
        read(table(), encoding="ansi-9")


def test_a_missing_column_is_named_with_those_there_are():
    with pytest.raises(BadInput, match="no column 'review'; choose from id, title, body, price"):
        read(table(), text=["review"])


PIECES = [*',;\t"\n\r[]{}: 1/*\0', "id", "text", "a lid", '"hits"', '"_source"', '"docs"', "null", "9" * 5000]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([None, *reader.FORMATS]))
def test_any_text_is_read_or_refused(content, file_format):
    try:
        records = read(content, file_format=file_format).records
    except BadInput as error:
        assert ";" in str(error) or "must be" in str(error)
    else:
        assert len(records.ids) == len(records.hits)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("w+b") as file:
        file.truncate(MAX_FILE_BYTES + 1)
        with pytest.raises(BadInput, match="limit of 500 MB"):
            reader.read(file, "a.csv", Columns(), None, "utf-8", False)
