"""Finds the patterns that log lines were written from: their constant words, without the values that fill them.

A pattern is a tuple of words and marks. `Lease 7 lost, retrying` has `("Lease", VALUE, "lost", ",", "retrying")`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from clustering import Hit
from clustering.text.log_lines import message_of
from sidecar.topics.large_sample import log_words

Pattern = tuple[str, ...]

VALUE = "*"
PAUSES = (":", ",")  # a phrase can run across these, but not across a value or a `STOP`
STOP = "."
_MARKS = {VALUE, STOP, *PAUSES}

_MOST_CHARS, _MOST_TOKENS = 600, 60  # that are read of a line
_FEW_VALUES, _MANY_VALUES = 3, 8  # different words in one place, which make it a value's place

_JUDGED_LINES = 100
_FEWEST_LINES = 12
_MOST = 0.55  # of the lines
_FROM_A_PATTERN = 0.4  # of the distinct lines share their pattern with another
_NEARLY_ALL_COPIED, _MANY_COPIED = 0.85, 0.55  # of all the lines do
_FEWEST_COPIED_LINES = 30
_SEVERAL_MESSAGES = 3  # one mail that was sent many times is no log
_HEADER_CHARS = 120  # in which a line has its time and its level
_MOST_WORDS = 30

_DIGITS = re.compile(r"\d+")
# A status is the one number that is part of the message. Of a line in an access log, it is all of the message.
_STATUS = re.compile(r"((?:[Ss]tatus(?:[_ ]?[Cc]ode)?|HTTP))[:= ] ?([1-5]\d\d)(?![\w.])")
_ACCESS = re.compile(r' (HTTP/[\d.]++)" ([1-5]\d\d) ')
_PART_OF_A_STATUS = re.compile(r"[1-5]\d\d|HTTP/[1-9][\d.]*")
_BRACKETS = re.compile(r'\[[^]\n"]{0,160}+]')
_BEFORE_A_FIELD = re.compile(r"(?:,|(?<=[1-5]\d\d))(?= [\w.]++(?:=|: 0))")  # as in "refused, client: 0"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"""
      (?P<value>  \w++\[0\] | \[[^\s\]]*+\] | <\w++> | (?<!\w)'[^'\n]{{0,80}}'(?!\w) )  # sshd[7], [main], 'name'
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
_UNIT = re.compile(r"(?<=0) (?:[KMGT]i?B|B|ms)\b")
_STAMP = re.compile(r"\d:\d\d?:\d|^\W{0,2}\d{6}")  # a time of day, or a date or seconds in digits alone
_TIME = re.compile(r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:0 )?[A-Z][a-z]{2} +0(?= 0:0)")
_SYSLOG_HEADER = re.compile(r"^(?:<0>)?[A-Z][a-z]{2} +0 0:0:0 \S+ \S+: ")  # the time, the host and the program
_PROGRAM = re.compile(rf"\w\)?\[0\]: |{_SYSLOG_HEADER.pattern}")


def line_of(hit: Hit) -> str:
    """A hit's message. Fields of one word, such as a level or a host, are left out if another has several."""
    values = [message_of(value) for value in (*hit.title, *hit.snippet)]
    return "\n".join([value for value in values if " " in value] or values)


def are_log_lines(hits: Sequence[Hit]) -> bool:
    """Whether the texts are untitled, and have a log's header or come from a few patterns."""
    hits = hits[:_JUDGED_LINES]
    titled = sum(any(" " in title for title in hit.title) for hit in hits)
    if len(hits) < _FEWEST_LINES or 2 * titled > len(hits):
        return False
    lines = [line for line in map(line_of, hits) if line]
    if len(lines) < _FEWEST_LINES:
        return False

    def are_most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(line)) for line in lines) > _MOST * len(lines)

    if are_most(_has_header):
        return True
    seem_written_by_people = are_most(_is_long) or are_most(log_words.is_personal)
    if seem_written_by_people and not are_most(_has_time):
        return False
    return _come_from_patterns(lines, strictly=are_most(_has_sentences))


def find(lines: Sequence[str]) -> list[Pattern]:
    """The pattern of each line."""
    masked = list(map(_masked, lines))
    tokens_of = {line: _tokens(line) for line in set(masked)}
    counts = Counter(tokens_of[line] for line in masked)
    pattern_of = dict(_generalised((), sorted(counts), 0, counts))
    return [pattern_of[tokens_of[line]] for line in masked]


def is_word(token: str) -> bool:
    return token not in _MARKS


def has_phrase(tokens: Pattern) -> bool:
    """Whether some run of constant words has two that say something."""
    runs = (run for are_words, run in groupby(tokens, is_word) if are_words)
    return any(sum(not log_words.is_link(word) for word in run) >= 2 for run in runs)


def _has_time(line: str) -> bool:
    return bool(_STAMP.search(line[:_HEADER_CHARS]))


def _has_header(line: str) -> bool:
    """Whether a line starts with a time, and with a level or a program's name."""
    start = line[:_HEADER_CHARS]
    return _has_time(start) and (log_words.has_level(start) or bool(_PROGRAM.search(_DIGITS.sub("0", start))))


def _is_long(line: str) -> bool:
    return line.count(" ") >= _MOST_WORDS


def _has_sentences(line: str) -> bool:
    return line.endswith((".", "?", "!")) and ". " in line.rstrip(". ")


def _come_from_patterns(lines: Sequence[str], *, strictly: bool) -> bool:
    """Whether many lines differ from another only in their values, or are copies, as a message may have no values."""
    tokens_of = {line: _tokens(_masked(line)) for line in set(lines)}
    variants = _recurring(Counter(tokens_of.values()))
    copies = _recurring(Counter(tokens_of[line] for line in lines))
    share_copied = sum(copies) / len(lines) if len(lines) >= _FEWEST_COPIED_LINES else 0
    if share_copied >= _NEARLY_ALL_COPIED:
        return True
    are_copies_of_several = share_copied >= _MANY_COPIED and len(copies) >= _SEVERAL_MESSAGES
    return not strictly and (are_copies_of_several or sum(variants) >= _FROM_A_PATTERN * len(tokens_of))


def _recurring(counts: Counter[Pattern]) -> list[int]:
    return [count for tokens, count in counts.items() if count > 1 and any(map(is_word, tokens))]


def _masked(line: str) -> str:
    """The start of a line, with 0 for each number but a status."""
    line = line[:_MOST_CHARS]
    if access := _ACCESS.search(line):
        return f"{access[1]} {access[2]}"
    if status := _STATUS.search(line):
        before, after = (_DIGITS.sub("0", part) for part in (line[: status.start()], line[status.end() :]))
        return f"{before}{status[1]} {status[2]}{after}"
    return _DIGITS.sub("0", line)


def _plain(masked: str) -> str:
    """A masked line without what is no part of its message: the level, dates, units, and names in brackets."""
    line = log_words.after_the_level(_SYSLOG_HEADER.sub("", masked))
    line = _UNIT.sub("", _TIME.sub("0", line))
    line = _BRACKETS.sub(lambda found: found[0] if log_words.severity([found[0]]) else "0", line)
    return _BEFORE_A_FIELD.sub(";", line)


def _tokens(masked: str) -> Pattern:
    """A line's words and marks, from the start of its message. Anything with a 0, and any path, is a value."""
    tokens: list[str] = []
    for found in _TOKEN.finditer(_plain(masked)):
        if found.lastgroup == "chunk":
            new = _read_chunk(found[0])
        else:
            new = [found["call"] or found["pause"] or (VALUE if found["value"] else STOP)]
        for token in new:
            if is_word(token) or (tokens and is_word(tokens[-1])):
                tokens.append(token)
            elif tokens:  # of several marks in a row, one is kept
                tokens[-1] = VALUE if token == VALUE else STOP
    message = _without_header(tokens)[:_MOST_TOKENS]
    return tuple(message if not message or is_word(message[-1]) else message[:-1])


def _read_chunk(chunk: str) -> list[str]:
    if _PART_OF_A_STATUS.fullmatch(chunk):
        return [chunk]
    if word := _WORD_AND_END.fullmatch(chunk):
        is_logger = "." in word[1] and not log_words.severity([word[1]])
        return [word[1], STOP] if word[2] or is_logger else [word[1]]
    return [VALUE if any(map(str.isalnum, chunk)) else STOP]


def _without_header(tokens: list[str]) -> list[str]:
    """The tokens from the first clause that has two words in a row, or a word for a fault. Hosts and loggers go."""
    clause_start = 0
    for at, token in enumerate(tokens[:-1]):
        if token == STOP or token in PAUSES:
            clause_start = at + 1
        elif is_word(token) and (is_word(tokens[at + 1]) or log_words.severity([token])):
            return tokens[clause_start:]
    return tokens


def _generalised(
    start: Pattern, lines: list[Pattern], at: int, counts: Counter[Pattern]
) -> Iterator[tuple[Pattern, Pattern]]:
    """Each of the lines with its pattern. Their tokens before `at` all have the pattern `start`."""
    if len(lines) == 1:
        yield lines[0], start + lines[0][at:]
        return
    yield from ((line, start) for line in lines if len(line) == at)
    longer = [line for line in lines if len(line) > at]
    with_values = _with_a_value_at(at, start, longer)
    branches: dict[str, list[Pattern]] = defaultdict(list)
    for line in longer:
        branches[VALUE if line in with_values else line[at]].append(line)

    # Free text, such as a user's query, goes on differently in every line.
    if has_phrase(start):
        unrepeated = [token for token, branch in branches.items() if all(counts[line] == 1 for line in branch)]
        free = [token for token in unrepeated if is_word(start[-1]) or len(branches[token]) == 1]
        if len(free) >= _FEW_VALUES:
            yield from ((line, start) for token in free for line in branches.pop(token))
    for token, branch in branches.items():
        yield from _generalised((*start, token), branch, at + 1, counts)


def _with_a_value_at(at: int, start: Pattern, lines: list[Pattern]) -> set[Pattern]:
    """The lines whose word at this place is a value, such as a user's name: many words stand between the same ones."""
    is_named = has_phrase(start)
    by_sequel: dict[Pattern, list[Pattern]] = defaultdict(list)
    for line in lines:
        if line[at] == VALUE or (is_word(line[at]) and log_words.may_be_a_value(line[at])):
            by_sequel[line[at + 1 : at + (2 if is_named else 4)]].append(line)
    found: set[Pattern] = set()
    for sequel, alike in by_sequel.items():
        # In "Failed to read the file" and "Failed to lock the file", the word that differs is the message.
        is_named_later = bool(start) and not log_words.is_link(start[-1]) and has_phrase(sequel)
        needed = _FEW_VALUES if is_named or is_named_later else _MANY_VALUES
        if len({line[at] for line in alike}) >= needed and (start or has_phrase(sequel)):
            found.update(alike)
    return found
