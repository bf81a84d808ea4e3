"""The message of a log line that is written as JSON or as logfmt."""

import json

import pytest

from clustering.text.log_lines import message_of

RECORD = {"ts": "2025-03-04T10:00:07Z", "level": "error", "agent": "Go client", "msg": "No route to host", "try": 3}
LOGFMT = 'ts=2025-03-04T10:00:07Z level=error agent="Go client" msg="No route to host" try=3'


@pytest.mark.parametrize(
    "line",
    [
        json.dumps(RECORD),
        json.dumps(RECORD, separators=(",", ":")),
        json.dumps(RECORD, indent=2),
        json.dumps(RECORD).partition('", "try')[0],
        json.dumps({"log": json.dumps(RECORD) + "\n", "stream": "stderr"}),
        json.dumps({"log": LOGFMT}),
        json.dumps({"tags": ["a", "b"], "fields": {"@Message": "No route to host"}}),
        json.dumps({"level": "error", "what": "No route to host"}),
        f"2025-03-04T10:00:07.1Z stderr F {json.dumps(RECORD)}",
        LOGFMT,
        LOGFMT.removesuffix("y=3"),
        f"Mar  4 10:00:07 web-1 agent[71]: {LOGFMT}",
    ],
)
def test_a_record_gives_its_message(line):
    assert message_of(line) == "No route to host"


def test_the_error_follows_the_message_on_a_line_of_its_own():
    assert message_of(r'err="open \"caf\u00e9\": denied" msg=failed id=7') == 'failed\nopen "café": denied'


@pytest.mark.parametrize(
    "text",
    [
        "",
        "No route to host",
        "E=mc2 is the best known formula",
        'Set msg="hello there" and it fails',
        'It answers {"message": "not found"} for every page',
        '{"message": "not found"}\nis all that I get from the server',
        "2025-03-04 10:00:07 Lease lost id=7 holder=web-1 age=30",
        '{"status": 200, "path": "/"}',
        "a=1 b=2 c=3",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert message_of(text) == text
