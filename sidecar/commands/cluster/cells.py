"""What tools add to the text of a cell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from clustering import MAX_CHARS
from sidecar.routes.records import COLOUR_CODE
from sidecar.wire.jsontext import Json

_WHEN = r"\d{1,4}[/.-]\w{1,4}[/.-]\d{2,4}[ T]\d{1,2}:\d\d"
# Who wrote a comment, and when. Jira has `04/Mar/24 10:01 AM;agent.a;the text`, and ServiceNow has a line
# `2024-03-04 10:01:22 - Ann Lee (Work notes)` above each entry.
_BY_JIRA = r"[^;\n]{0,16};(?:[^;\s]{1,130}+ ?){0,3}+;"
_BY_SERVICENOW = r"[^\n-]{0,16} - [^\n]{1,80}\) ?\r?\n"
_STAMP = re.compile(f"^{_WHEN}(?:{_BY_JIRA}|{_BY_SERVICENOW})", re.M)
_DIGITS = re.compile(r"\d+")
_STOCK_SHARE = 0.15
_STOCK_CHARS = 80
# A serial number takes many values. The model number in "Pixel 8" takes few.
_FEWEST, _MANY = 5, 20


def read(values: Iterable[Json]) -> tuple[str, ...]:
    """The texts of some cells, as far as they will be read."""
    found: list[str] = []
    room = MAX_CHARS
    for value in values:
        for text in value if isinstance(value, list) else (value,):
            if isinstance(text, str) and (text := _bare(text[: 4 * MAX_CHARS])[:MAX_CHARS]):
                found.append(text)
                if (room := room - len(text)) <= 0:
                    return tuple(found)
    return tuple(found)


def pattern(text: str) -> str:
    """What texts that differ only in their numbers have in common."""
    return _DIGITS.sub("0", text) if len(text) <= _STOCK_CHARS else text


def stock_patterns(values: Sequence[str]) -> set[str]:
    """Of texts that a tool made up with a serial number or a date, such as "Customer call 7"."""
    by_pattern = defaultdict(list)
    for value in values:
        by_pattern[pattern(value)].append(value)
    return {
        key
        for key, alike in by_pattern.items()
        if len(alike) >= _STOCK_SHARE * len(values) and len(set(alike)) >= max(_FEWEST, min(len(alike) / 2, _MANY))
    }


def _bare(text: str) -> str:
    if "\x1b" in text:
        text = COLOUR_CODE.sub("", text)
    if "_" in text:
        text = text.replace("_x000D_", "")  # Excel's spelling of a carriage return
    return _STAMP.sub("", text).strip() if text[:1].isdigit() else text
