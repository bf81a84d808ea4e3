"""An export, with all that its tool adds, gives the texts of a clean table."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering import Hit
from sidecar.commands.cluster import json_stream, source
from sidecar.routes.records import BadInput
from tests.sidecar.test_files import read, table
from tests.support import corpus

DOCS = [(n, doc["title"], doc["body"]) for n, doc in enumerate(corpus.documents().values(), 1)]
TITLED = [Hit((title,), (body,)) for _, title, body in DOCS]
UNTITLED = [Hit((), (body,)) for _, _, body in DOCS]
PEOPLE = ["Ann Lee", "Bob Marsh", "Cai Wong", "Dee Patel"]
STATES = ["Waiting for the customer to reply", "Closed with no further action"]
RECORDS = [{"title": title, "body": body} for _, title, body in DOCS]


def rows(row):
    return [row(*doc) for doc in DOCS]


def day(n):
    return f"2024-03-{n % 28 + 1:02} 10:{n % 60:02}:00"


def jira_csv(summary, description, comment):
    header = ["Summary", "Issue key", "Status", "Project description", "Created", "Comment", "Comment", "Description"]

    def row(n, title, body):
        when = f"{n % 28 + 1:02}/Mar/24 10:01 AM"
        said = [f"{when};557058:f5-{n};{text}" if text else "" for text in comment(body)]
        about = "All that our customers ask of the help desk"
        return [summary(n, title), f"HD-{n}", STATES[n % 2], about, when, *said, description(body)]

    return table([header, *rows(row)])


def jira_issue(n, title, body):
    status = {"name": "Open", "description": STATES[n % 2]}
    text = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": body}]}]}
    fields = {"summary": title, "status": status, "description": text, "reporter": {"displayName": PEOPLE[n % 4]}}
    return {"id": str(n), "self": f"https://jira.example/rest/api/3/issue/{n}", "key": f"HD-{n}", "fields": fields}


def zendesk_ticket(n, title, body):
    return {"id": n, "via": {"channel": "web"}, "raw_subject": title, "subject": title, "description": body, "tags": []}


def servicenow_incident(n, title, body):
    values = {"number": f"INC{n:07}", "short_description": title, "description": body, "close_code": STATES[n % 2]}
    return {name: {"display_value": value, "value": value} for name, value in values.items()}


BOXES = ["Quick delivery", "Low prices", "Friendly staff", "Wide range (new, used)", "Easy returns", "Free parking"]


def form(written):
    """`written` makes a cell of the boxes that are ticked. Now and then someone adds a reason of their own."""

    def row(n, _, body):
        ticked = [box for place, box in enumerate(BOXES) if (n * 11 % 63 + 1) >> place & 1]
        return [day(n), written(ticked + [f"My {'very ' * (n // 20)}own reason"] * (n % 20 == 0)), body]

    return table([["Timestamp", "Why did you choose us?", "What else should we know?"], *rows(row)])


EXPORTS = {
    "Google Forms with ticked boxes": (form(", ".join), UNTITLED),
    "Microsoft Forms with ticked boxes": (form(lambda ticked: ";".join(ticked) + ";"), UNTITLED),
    "drawn boxes": (form(lambda ticked: " ".join(f"{'☐☑'[box in ticked]} {box}" for box in BOXES)), UNTITLED),
    "boxes in Markdown": (
        form(lambda ticked: "\n".join(f"- [{' x'[box in ticked]}] {box}" for box in BOXES)),
        UNTITLED,
    ),
    "Jira": (jira_csv(lambda _, title: title, str, lambda _: ["", ""]), TITLED),
    "Jira with a stock summary": (
        jira_csv(lambda n, _: f"Customer call {n}", lambda _: "", lambda b: [b, ""]),
        UNTITLED,
    ),
    "Jira with several stock summaries": (
        jira_csv(lambda n, _: f"{['Call', 'Chat with visitor', 'Web form'][n % 3]} #{n}", str, lambda _: ["", ""]),
        UNTITLED,
    ),
    "Jira's API": (json.dumps({"startAt": 0, "total": 81, "issues": rows(jira_issue)}), TITLED),
    "Zendesk's API": (
        json.dumps({"users": [{"id": n, "name": "Ann"} for n in range(99)], "tickets": rows(zendesk_ticket)}),
        TITLED,
    ),
    "ServiceNow": (
        table(
            [
                ["number", "caller_id", "short_description", "close_code", "comments_and_work_notes"],
                *rows(lambda n, t, b: [f"INC{n}", "Ann", t, STATES[n % 2], f"{day(n)} - Ann Lee (Work notes)\n{b}\n"]),
            ]
        ),
        TITLED,
    ),
    "ServiceNow's API": (json.dumps({"result": rows(servicenow_incident)}), TITLED),
    "Qualtrics": (
        table(
            [
                ["StartDate", "Progress", "ResponseId", "Q1", "Q2"],
                ["Start Date", "Progress", "Response ID", "How did we do today?", "Please tell us why you said so."],
                [json.dumps({"ImportId": name}) for name in ("startDate", "progress", "_recordId", "QID1", "QID2")],
                *rows(lambda n, _, b: [day(n), "100", f"R_{n}aBc", "Neither satisfied nor dissatisfied", b]),
            ]
        ),
        UNTITLED,
    ),
    "Qualtrics' API": (json.dumps({"responses": rows(lambda n, _, b: {"values": {"QID2_TEXT": b}})}), UNTITLED),
    "SurveyMonkey": (
        table(
            [
                ["Respondent ID", "Collector ID", "Start Date", "What could we do better?"],
                ["", "", "", "Open-Ended Response"],
                *rows(lambda n, _, b: [1000 + n, 77, day(n), b]),
            ]
        ),
        UNTITLED,
    ),
    "a form whose questions have no question mark": (
        table(
            [
                ["Timestamp", "Rate us from one to five", "Tell us what we could do better (optional)"],
                *rows(lambda n, _, b: [day(n), n % 5, b]),
            ]
        ),
        UNTITLED,
    ),
    "a form with names": (
        table([["Name", "Email", "Your view"], *rows(lambda n, _, b: [f"Ann Lee{'e' * n}", f"a{n}@b.example", b])]),
        UNTITLED,
    ),
    "Salesforce": (
        table([["Subject", "Description", "Age"], *rows(lambda n, t, b: [t, b, n]), [], ["Open cases"], ["By Ann"]]),
        TITLED,
    ),
    "a sheet with units and totals": (
        table(
            [
                ["id", "title", "body", "price"],
                ["", "short name", "what the customer wrote to us", "EUR"],
                *rows(lambda n, t, b: [n, t, b, f"{n},50"])[:40],
                ["", "Subtotal", "", "840,00"],
                *rows(lambda n, t, b: [n, t, b + "_x000D_", f"{n},50"])[40:],
                ["Total", "", "", "3.361,50"],
                ["Exported by Ann on 4 March", "", "", ""],
            ],
            delimiter=";",
        ),
        TITLED,
    ),
    "sqlcmd": (
        table([["id", "title", "body"], ["--", "-----", "----"], *DOCS, [], ["(81 rows affected)"]]).rstrip(),
        TITLED,
    ),
    "pandas' columns": (json.dumps({key: dict(enumerate(one[key] for one in RECORDS)) for key in RECORDS[0]}), TITLED),
    "columns as lists": (json.dumps({key: [one[key] for one in RECORDS] for key in RECORDS[0]}), TITLED),
    "a wrapped list of texts": (json.dumps({"count": 81, "texts": rows(lambda n, _, b: b)}), UNTITLED),
    "GraphQL": (json.dumps({"data": {"repository": {"issues": {"edges": [{"node": x} for x in RECORDS]}}}}), TITLED),
    "records by id": (json.dumps({f"k{n}": one for n, one in enumerate(RECORDS)}), TITLED),
    "Solr": (json.dumps({"responseHeader": {"status": 0}, "response": {"numFound": 81, "docs": RECORDS}}), TITLED),
    "jq": ("\n".join(json.dumps(one, indent=2) for one in RECORDS), TITLED),
    "a _bulk file": ("".join(f'{{"index": {{}}}}\n{json.dumps(one)}\n' for one in RECORDS), TITLED),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_gives_the_clean_texts(tool):
    content, hits = EXPORTS[tool]
    assert read(content).records.hits == hits


def test_what_was_passed_over_is_said():
    assert "notes: 2, 43, 85, 86. --all-rows" in read(EXPORTS["a sheet with units and totals"][0]).summary
    assert (
        "2 lines of titles, units, totals or notes: 1, 5."
        in read("Kettles\n\nid,text\n1,a lid\nid,text\n2,a jug\n", "a.csv").summary
    )
    assert "stock texts left out of: Summary" in read(EXPORTS["Jira with a stock summary"][0]).summary
    assert "under 'tickets'" in read(EXPORTS["Zendesk's API"][0]).summary


def test_a_description_is_read_before_the_comments_and_those_in_order():
    header = ["Summary", *["Comment"] * 11, "Description"]
    content = table([header, ["Lid", *(f"04/Mar/24 10:01 AM;ann;reply {n}" for n in range(11)), "It is loose"]])
    assert read(content).records.hits == [Hit(("Lid",), ("It is loose", *(f"reply {n}" for n in range(11))))]


@pytest.mark.parametrize(
    "odd",
    [["", "Lid", "The lid is loose", ""], ["1", "Lid", "It is loose", "ask us"], ["", "Total", "A total loss", "n/a"]],
)
@pytest.mark.parametrize("place", [0, len(DOCS)])
def test_an_odd_record_is_still_a_record(odd, place):
    body = rows(lambda n, title, text: [n, title, text, n])
    body.insert(place, odd)
    assert read(table([["id", "title", "body", "price"], *body])).records.hits[place] == Hit((odd[1],), (odd[2],))


@pytest.mark.parametrize("flags", [{}, {"title": "title", "text": ["text"]}])
@pytest.mark.parametrize("text", ["The lid is loose", "Great", "蓋が壊れています"])
@pytest.mark.parametrize(
    "odd",
    [{"price": "Free"}, {"price": "M"}, {"id": "DRAFT"}, {"id": "", "price": "Free"}, {"id": "", "price": ""}],
    ids=str,
)
def test_a_first_row_with_text_is_a_record_whatever_its_other_cells_hold(odd, text, flags):
    body = [["Lid", text, *odd.values()], *rows(lambda n, title, body: [title, body, *[n] * len(odd)])]
    reading = read(table([["title", "text", *odd], *body]), **flags)
    assert reading.records.hits == [Hit(("Lid",), (text,)), *TITLED]


def test_a_first_row_with_a_sentence_is_a_record_though_none_of_its_codes_fits():
    body = [["DRAFT", "It is loose", "Free", "soon"], *rows(lambda n, _, text: [n, text, n, day(n)])]
    assert read(table([["id", "text", "price", "due"], *body])).records.hits[0] == Hit((), ("It is loose",))


@pytest.mark.parametrize(
    "units", [["", "", "lb"], ["-", "-", "%"], ["(name)", "(free text)", "(EUR)"], ["name", "what was said", "kg"]]
)
def test_a_row_of_units_is_passed_over(units):
    assert read(table([["title", "text", "size"], units, *rows(lambda n, *texts: [*texts, n])])).records.hits == TITLED


def snippets(content):
    return [hit.snippet[0] for hit in read(content, "a.csv", text=["text"]).records.hits]


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_lone_text_after_an_empty_row_is_a_record(end):
    content = f"text,a,b\na lid,1,2\n\na jug\na spout,3,4\n\nGreat kettle{end}"
    assert snippets(content) == ["a lid", "a jug", "a spout", "Great kettle"]
    assert snippets(f"{content}\nIt leaks{end}")[-2:] == ["Great kettle", "It leaks"]
    assert snippets(f"text,a\na lid,1\n\nGreat kettle{end}") == ["a lid", "Great kettle"]


FUEL = "text,stars\nShell,4\nEsso,3\nAral,5\nAgip,2\nJet,4\n"


@pytest.mark.parametrize("row", ["Total,5", "Total,", "Total", "Sum 41,4", "TOTAL,180", "Texaco,18"])
def test_a_row_is_no_total_for_its_words_alone_or_its_figures_alone(row):
    assert snippets(f"{FUEL}{row}\n")[5:] == [row.partition(",")[0]]
    assert len(snippets(FUEL.replace("Shell,4", f"Shell,5\n{row}"))) == 6


@pytest.mark.parametrize(
    ("figures", "total"),
    [
        (["4", "3", "5"], "12"),
        (["1,200.50", "$800", "(0.25)"], "$2,000.25"),
        (["1.200,50 €", "800", "-0,25"], "2 000,25 €"),
        (["33.33%", "33.33%", "33.33%"], "100%"),
        (["1.2E+03", "5E-01", "2"], "1.2025E+03"),
        (["new", "used", "new"], "3"),
    ],
)
def test_a_row_whose_figures_add_up_is_passed_over_with_the_notes_below_it(figures, total):
    section = [["a lid", one, ""] for one in figures]
    once = table([["text", "n", "m"], *section, ["Total", total, ""], [], ["Source: our shop"]])
    twice = table([["text", "n", "m"], *[*section, ["Subtotal", total, ""]] * 2])
    assert snippets(table([["n", "text"], *([one, "a lid"] for one in figures), [total, "Total"]])) == ["a lid"] * 3
    assert (snippets(once), snippets(twice)) == (["a lid"] * 3, ["a lid"] * 6)


def test_a_count_of_the_rows_is_passed_over_and_a_first_remark_in_brackets_is_not():
    assert len(snippets(f"{FUEL}Total: 5 rows,\n")) == 5
    assert snippets("text\n(no comment)\na lid\na jug\n") == ["(no comment)", "a lid", "a jug"]


def test_all_rows_passes_over_nothing():
    reading = read(EXPORTS["a sheet with units and totals"][0] + "id;title;body;price\n\nBy Ann\n", all_rows=True)
    assert (len(reading.records.hits), reading.records.hits[0].title) == (len(DOCS) + 6, ("short name",))
    assert "Passed over" not in reading.summary
    with pytest.raises(BadInput, match="delete any title above the header"):
        read("Kettles\nid,text\n1,a lid\n", all_rows=True)


def test_titles_that_only_look_like_stock_and_lines_that_only_look_like_stamps_are_kept():
    assert read(table([["title", "body"], *rows(lambda n, _, b: [f"Pixel {n % 4}", b])])).records.hits[0].title
    assert read(table([["title", "n"], *rows(lambda n, *_: [f"Call {n}", n])])).records.hits[0].title == ("Call 1",)
    log = ["2024-03-04 10:01:22 - The lid is open (again)", "2024-03-04 10:01;the jug is too hot; wait"]
    assert read("\n".join(log), file_format="text").records.hits == [Hit((), (line,)) for line in log]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_can_be_named(encoding):
    mark = "\ufeff" * (encoding == "utf-16-le")
    records = read(f'{mark}"id"\ttext\r\nx\tGroße Füllmenge\r\n'.encode(encoding), encoding=encoding).records
    assert (records.ids[0].id, records.hits) == ("x", [Hit((), ("Große Füllmenge",))])


def test_a_column_that_starts_late_in_a_long_file_is_found():
    chance = random.Random(1)
    late = [{"note": f"the lid is {chance.random()} mm too wide"} for _ in range(500)]
    content = "\n".join(map(json.dumps, [{"title": title} for _, title, _ in DOCS] * 60 + late))
    assert read(content).records.hits[-1] == Hit((), (late[-1]["note"],))


@pytest.fixture
def tiny_buffers(monkeypatch):
    """So that small files take the ways of large ones."""
    monkeypatch.setattr(source, "_CHUNK", 7)
    monkeypatch.setattr(json_stream, "MAX_BYTES", 1000)


WRAPPED = {
    "array": lambda records: records,
    "export": lambda records: {"meta": {"n": 1.50}, "data": {"items": records}, "users": [{"id": 1}]},
    "response": lambda records: {"took": 1, "hits": {"hits": [{"_source": one} for one in records]}},
}


@pytest.mark.parametrize("shape", WRAPPED)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_too_long_to_hold_gives_the_same_records(shape, indent, tiny_buffers):
    content = json.dumps(WRAPPED[shape]([{**one, "x": float("-inf")} for one in RECORDS]), indent=indent)
    assert read(content, "a.json").records.hits == TITLED
    with pytest.raises(BadInput, match="cut off"):
        read(content[:-1], "a.json")


def test_comments_are_passed_over_wherever_the_buffer_ends(tiny_buffers):
    content = '// kettles\n[/* the "first" */ {"text": "a // lid", // more\n "n": 1}, {"text": "a /* jug */"}]\n'
    assert read(content, "a.json").records.hits == [Hit((), ("a // lid",)), Hit((), ("a /* jug */",))]


@given(st.lists(st.text(min_size=1, max_size=20), min_size=1), st.integers(1, 40))
def test_where_the_buffer_ends_changes_nothing(texts, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "MAX_BYTES", 300)
        patch.setattr(source, "_CHUNK", chunk)
        content = "\n".join(json.dumps({"text": text, "n": 12345.678e20}) for text in texts)
        assert [row.cells["text"] for row in read(content, "a.jsonl", text=["text"]).content.rows("")] == texts


def test_free_text_among_many_short_answers_is_not_taken_for_ticked_boxes():
    answers = [*(body for _, _, body in DOCS[:20]), *["No, thank you, all is well"] * 61]
    content = table([["title", "Anything else?"], *rows(lambda n, title, _: [title, answers[n - 1]])])
    assert [hit.snippet for hit in read(content).records.hits] == [(answer,) for answer in answers]
