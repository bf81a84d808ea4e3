"""Reads the message of a log line that is written as JSON or as logfmt, or that ends in a stack trace.

The line is scanned for pairs and not parsed, since a snippet may have lost its end.
"""

import json
import re

# The names that logging libraries and shippers give to the message, and to the error that goes with it.
_MESSAGE_NAMES = {"msg", "message", "short_message", "log", "event", "body", "textpayload", "m", "mt"}
_ERROR_NAMES = {"err", "error", "errmsg", "error_message", "errormessage", "exception", "cause", "reason"}
_TRACE_NAMES = {"stack", "stack_trace", "stacktrace", "traceback", "exc_info"}
_ALL_NAMES = _MESSAGE_NAMES | _ERROR_NAMES | _TRACE_NAMES
_MOST_WRAPPINGS = 3  # a shipper puts a program's whole line inside a record of its own
_FEWEST_PAIRS = 3  # of logfmt that names no message

_STRING = r'"((?:[^"\\]++|\\.)*+)(?:"|\\?$)'
_JSON_PAIR = re.compile(rf"{_STRING}(?:\s*+:\s*+(?:{_STRING}|(\d++))?)?")
_LOGFMT_PAIR = re.compile(rf"([\w.@/-]++)=(?:{_STRING}|(\S*+))\s*+")
_START_OF_JSON = re.compile(r'\{\s*+"[^"\n]{1,64}"\s*+:')
# Syslog and container runtimes write a time and a few names before the record.
_HEADER = re.compile(r'(?=\S{0,4} {0,2}\d[^\n]{0,20}\d:\d\d)(?:[^\s{="]++ ++){1,8}')
_TWO_WORDS = re.compile(r"[^\W\d_]{2}[,:]? [^\W\d_]{2}")
_LETTER = re.compile(r"[^\W\d_]")
_STATUS_NAME = re.compile(r"status(?:_?code)?$", re.IGNORECASE)
_STATUS, _FAILED_STATUS = re.compile(r"[1-5]\d\d"), re.compile(r"[45]\d\d")

# The few lines before the first frame of a trace, as Java, JavaScript, .NET and Python write it.
_BEFORE_A_TRACE = re.compile(r"((?:.*+\n){0,4}?)(?:[\t ]++at \S.*[\d)]\r?$|Traceback \(most recent)", re.MULTILINE)
_EXCEPTION = re.compile(r"^(?:Caused by: )?+([\w.$]+(?:(?<=[a-z]): .*|Error|Exception))\r?$", re.MULTILINE)


def message_of(text: str) -> str:
    """The message and the error of a JSON or logfmt record, each on a line. Any other text is returned as it is.

    Of a stack trace at the end, only the last exception is kept.
    """
    for _ in range(_MOST_WRAPPINGS):
        if "=" not in text and '{"' not in text and not text.startswith("{"):
            break
        message = _message(_pairs(text.strip()))
        if not message:
            break
        text = message
    return _without_frames(text)


def names_message_or_error(name: str) -> bool:
    """Whether a record's field of this name holds its message, its error or a stack trace."""
    return _last_part(name) in _ALL_NAMES


def _without_frames(text: str) -> str:
    """The lines before a final stack trace, and its last exception: the root cause in Java, the outcome in Python."""
    start = _BEFORE_A_TRACE.match(text) if "\n" in text else None
    if not start:
        return text
    last_lines = text.rstrip().rsplit("\n", 2)[-2:]
    ends_in_the_trace = any(line.startswith((" ", "\t")) for line in last_lines)
    if not (ends_in_the_trace or _HEADER.match(text)):  # a person goes on writing
        return text
    return "\n".join([*start[1].splitlines(), *_EXCEPTION.findall(text, start.end())[-1:]])


def _pairs(line: str) -> list[tuple[str, str]]:
    """The names and the values of a record. Empty if the line is no record."""
    header = _HEADER.match(line)
    record = line[header.end() :] if header else line
    pairs = _json_pairs(record) if _START_OF_JSON.match(record) else _logfmt_pairs(record)
    # Unless the record names a message, the words before it may be the message.
    if header and not any(_last_part(name) in _MESSAGE_NAMES for name, _ in pairs):
        return []
    return pairs


def _json_pairs(record: str) -> list[tuple[str, str]]:
    is_followed_by_text = "\n" in record and not record.endswith("}")
    if is_followed_by_text:
        return []
    return [(name, _unescaped(text) or number) for name, text, number in _JSON_PAIR.findall(record) if text or number]


def _logfmt_pairs(record: str) -> list[tuple[str, str]]:
    pairs, position = [], 0
    while pair := _LOGFMT_PAIR.match(record, position):
        name, quoted, bare = pair.groups("")
        pairs.append((name, _unescaped(quoted) or bare))
        position = pair.end()
    is_all_pairs = " " not in record[position:]  # but for a last name that was cut short
    names_a_message = any(_last_part(name) in ("msg", "message") for name, _ in pairs)
    return pairs if is_all_pairs and (names_a_message or len(pairs) >= _FEWEST_PAIRS) else []


def _message(pairs: list[tuple[str, str]]) -> str:
    """The values that are named as a message or an error. Without a message, also those that have several words.

    An HTTP status follows with its name, as in `status 502`, if the request failed or the record has no message.
    """
    worded = [(_last_part(name), value.strip()) for name, value in pairs if _LETTER.search(value)]
    messages = [value for name, value in worded if name in _MESSAGE_NAMES]
    errors = [value for name, value in worded if name in _ERROR_NAMES]
    causes = [cause for name, value in worded if name in _TRACE_NAMES for cause in _EXCEPTION.findall(value)[-1:]]
    wanted = _FAILED_STATUS if messages else _STATUS
    statuses = [f"{name} {value}" for name, value in pairs if wanted.fullmatch(value) and _STATUS_NAME.search(name)]
    if not messages and not statuses:
        messages = [value for name, value in worded if name not in _TRACE_NAMES and _TWO_WORDS.search(value)]
    return "\n".join(dict.fromkeys([*map(_without_frames, [*messages, *errors]), *causes, *statuses[:1]]))


def _last_part(name: str) -> str:
    """`message` for `error.message`, `@message` and `MESSAGE`."""
    return name.rpartition(".")[2].lstrip("@_").lower()


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    try:
        decoded: str = json.loads(f'"{value}"', strict=False)
    except ValueError:
        return value
    return decoded.encode("utf8", "replace").decode()  # an escape can stand for half a character
