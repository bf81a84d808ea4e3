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


JAVA = (
    "java.lang.RuntimeException: boom\n\tat a.B.run(B.java:7)\nCaused by: java.io.IOException: Disk full\n\t... 9 more"
)
PYTHON = 'Traceback (most recent call last):\n  File "a.py", line 7, in run\n    save()\nOSError: Disk full'


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"Job failed\n{JAVA}", "Job failed\njava.lang.RuntimeException: boom\njava.io.IOException: Disk full"),
        (f"Job failed\n{PYTHON}\n", "Job failed\nOSError: Disk full"),
        (f"10:00:07 Job failed\n{PYTHON}\nDETAIL: 0 left\nHINT: free some", "10:00:07 Job failed\nOSError: Disk full"),
        ("TypeError: no id\n    at total (/app/cart.js:7:1)", "TypeError: no id"),
        (json.dumps({"message": "Job failed", "stack_trace": JAVA}), "Job failed\njava.io.IOException: Disk full"),
        (json.dumps({"message": f"Job failed\n{PYTHON}", "level": "error"}), "Job failed\nOSError: Disk full"),
    ],
)
def test_a_stack_trace_gives_its_last_exception(line, expected):
    assert message_of(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('{"path":"/","agent":"Go client","status":200}', "status 200"),
        ("method=GET path=/ status_code=404", "status_code 404"),
        ('{"res":{"statusCode":502},"msg":"request completed"}', "request completed\nstatusCode 502"),
        ('{"res":{"statusCode":200},"msg":"request completed"}', "request completed"),
    ],
)
def test_a_status_is_kept_if_it_failed_or_is_all_that_the_record_says(line, expected):
    assert message_of(line) == expected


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
        '{"size": 200, "path": "/"}',
        "It fails:\njava.io.IOException: closed\n\tat a.B.run(B.java:7)\n\nThis began with the upgrade.",
        "We meet\n  at the station\n  at noon",
        "a=1 b=2 c=3",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert message_of(text) == text
