"""Splits a log line into the words and marks of its message, and leaves out its header and its values."""

import re

from clustering.logs import wording

Tokens = tuple[str, ...]

VALUE = "*"
PAUSES = (":", ",")  # a phrase can run across these, but not across a value or a `STOP`
STOP = "."
_MARKS = {VALUE, STOP, *PAUSES}

_MOST_CHARS, _MOST_TOKENS = 600, 60  # that are read of a line
_HEADER_CHARS = 120  # in which a line has its time and its level

_DIGITS = re.compile(r"\d+")
# A status is the one number that is part of the message. Of a line in an access log, it is all of the message.
_STATUS = re.compile(r"((?:[Ss]tatus(?:[_ ]?[Cc]ode)?|HTTP))[:= ] ?([1-5]\d\d)(?![\w.])")
_ACCESS = re.compile(r' (HTTP/[\d.]++)" ([1-5]\d\d) ')
_PART_OF_A_STATUS = re.compile(r"[1-5]\d\d|HTTP/[1-9][\d.]*")
_BRACKETS = re.compile(r'\[[^]\n"]{0,160}+]')
_SINGLE_QUOTES = re.compile(r"(?<!\w)'[^'\n]{0,80}'(?!\w)")
# Python's logging writes `ERROR:app.db:Deadlock`. Analyzers keep that as one word, so a key must have all of it.
_GLUED_HEADER = re.compile(r"[A-Z]{4,8}:[a-zA-Z_.]++:(?=[^\W\d])")
_PAIR = re.compile(r'(?<=\w=)"?([^\s"=]++)"?(?= [\w.]++=|$)')  # the value of `user=ann`, before another pair or the end
_BEFORE_A_FIELD = re.compile(r"(?:,|(?<=[1-5]\d\d))(?= [\w.]++(?:=|: 0))")  # as in "refused, client: 0"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"""
      (?P<value>  \w++\[0\] | \[[^\s\]]*+\] | <\w++> )  # sshd[7], [main], <nil>
    | (?P<quoted> (?<=\ )"[^\W\d]++"(?=\ \w) )  # a key may run across it, as in: role "ann" does not exist
    | (?P<call>   [a-zA-Z_][a-zA-Z_.]*+ ) \(\)
    | (?P<chunk>  [{_UNSPACED}]++ | (?:[^\s{_UNSPACED}=,;:()\[\]{{}}<>|"，。：] | :(?=[^\s0]))++ )
    | (?P<pause>  [:,](?=\ ) )
    | (?P<stop>   [^\ ] | \ {{3,}}+ )  # spaces may part columns
    """,
    re.VERBOSE,
)
# A word may end in a sentence's full stop, or in a number that analyzers part from it, as in `core.7`.
_LETTERS = r"(?:[^\W\d]|[^\x00-\x7f])++"
_CLASS_NAME = r"[a-zA-Z.]+[A-Z][a-zA-Z]++"  # analyzers keep `java.io.IOException` as one word
_WORD_AND_END = re.compile(rf"({_LETTERS}(?:['/]{_LETTERS})?+(?:-{_LETTERS})*+|{_CLASS_NAME})([.!?]++0?)?")
_UNIT = re.compile(r"(?<=0) (?:[KMGT]i?B|B|ms|[AP]M|UTC|GMT|[ECMP][SD]T|[CEW]ES?T)\b")  # or a time's zone
_STAMP = re.compile(r"\d:\d\d?:\d|^\W{0,2}\d{6}")  # a time of day, or a date or seconds in digits alone
_TIME_FIRST = re.compile(r"(?:\W*+[^\W\d]{0,3}+\W*+\d++){1,6}:\d\d:\d")  # after a date, but after no word
_TIME = re.compile(r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:0 )?[A-Z][a-z]{2} +0(?= 0:0)")
_SYSLOG_HEADER = re.compile(r"^(?:<0>)?[A-Z][a-z]{2} +0 0:0:0 \S+ \S+: ")  # the time, the host and the program
_PROGRAM = re.compile(rf"\w\)?\[0\]: |{_SYSLOG_HEADER.pattern}")


def is_word(token: str) -> bool:
    return token not in _MARKS


def has_time(line: str) -> bool:
    return bool(_STAMP.search(line[:_HEADER_CHARS]))


def starts_with_a_time(line: str) -> bool:
    return bool(_TIME_FIRST.match(line))


def has_header(line: str) -> bool:
    """Whether a line starts with a time, and with a level or a program's name."""
    start = line[:_HEADER_CHARS]
    return has_time(start) and (wording.has_level(start) or bool(_PROGRAM.search(_DIGITS.sub("0", start))))


def mask(line: str) -> str:
    """The start of a line, with 0 for each number but a status."""
    line = line[:_MOST_CHARS]
    if access := _ACCESS.search(line):
        return f"{access[1]} {access[2]}"
    if status := _STATUS.search(line):
        before, after = (_DIGITS.sub("0", part) for part in (line[: status.start()], line[status.end() :]))
        return f"{before}{status[1]} {status[2]}{after}"
    return _DIGITS.sub("0", line)


def split(masked: str) -> Tokens:
    """A line's words and marks, from the start of its message. Anything with a 0, and any path, is a value."""
    tokens: list[str] = []
    for found in _TOKEN.finditer(_plain(masked)):
        if found.lastgroup == "chunk":
            new = _read_chunk(found[0])
        else:
            new = [found["call"] or found["quoted"] or found["pause"] or (VALUE if found["value"] else STOP)]
        for token in new:
            if is_word(token) or (tokens and is_word(tokens[-1])):
                tokens.append(token)
            elif tokens:  # of several marks in a row, one is kept
                tokens[-1] = VALUE if token == VALUE else STOP
    message = _without_header(tokens)[:_MOST_TOKENS]
    return tuple(message if not message or is_word(message[-1]) else message[:-1])


def _plain(masked: str) -> str:
    """A masked line without what is no part of its message: the level, dates, units, and names in brackets."""
    line = masked if _GLUED_HEADER.match(masked) else wording.after_the_level(_SYSLOG_HEADER.sub("", masked))
    line = line.replace('\\"', '"')
    line = _SINGLE_QUOTES.sub(lambda found: f"|{found[0][1:-1]}|" if wording.severity([found[0]]) else "0", line)
    line = _UNIT.sub("", _TIME.sub("0", line))
    line = _BRACKETS.sub(lambda found: found[0] if wording.severity([found[0]]) else "0", line)
    line = _PAIR.sub(lambda found: "0" if wording.may_be_a_value(found[1]) else f"{found[1]};", line)
    return _BEFORE_A_FIELD.sub(";", line)


def _read_chunk(chunk: str) -> list[str]:
    if _PART_OF_A_STATUS.fullmatch(chunk):
        return [chunk]
    if (header := _GLUED_HEADER.match(chunk)) and _WORD_AND_END.fullmatch(chunk, header.end()):
        return [chunk.rstrip(".!?0")]
    if word := _WORD_AND_END.fullmatch(chunk):
        is_logger = "." in word[1] and not wording.severity([word[1]])
        return [word[1], STOP] if word[2] or is_logger else [word[1]]
    return [VALUE if any(map(str.isalnum, chunk)) else STOP]


def _without_header(tokens: list[str]) -> list[str]:
    """The tokens from the first clause that has two words in a row, or a word for a fault. Hosts and loggers go."""
    clause_start = 0
    for at, token in enumerate(tokens[:-1]):
        if token == STOP or token in PAUSES:
            clause_start = at + 1
        elif is_word(token) and (is_word(tokens[at + 1]) or wording.severity([token])):
            return tokens[clause_start:]
    return tokens
