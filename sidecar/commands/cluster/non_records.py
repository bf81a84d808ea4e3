"""Rows of a table that are no records: units or descriptions under the header, and totals or notes further down."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

Cells = Sequence[str]

MOST_UNDER_THE_HEADER = 3  # Qualtrics has two: the questions, and their ids

_FEWEST_EXAMPLES = 3
_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?[\d.,' \xa0]*\d[.,]? ?[%$€£¥)]?")
_DIGIT = re.compile(r"\d")
_NO_VALUE = re.compile(r"|\W+|#?n\W?[/.]?a\W?|nan|null|nil|none|unknown|tb[acd]|pending|new", re.I)
_ANNOTATION = re.compile(r'\([^()]*\)|\[[^][]*\]|<[^<>]*>|\{"ImportId".*\}|[-=_:+ ]{2,}')
_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe|ergebnis)?|total général|итого|合計|合计)"
    r"(?: (?:rows|records|count))?\W*(?:\d[\d.,]*(?: \w+)?\W*)?",
    re.I,
)


@dataclass(frozen=True)
class _Kind:
    """What a column holds, if all its values are numbers, dates or ids."""

    is_number: bool
    spaces: int
    lengths: frozenset[int]

    @classmethod
    def of(cls, values: Sequence[str]) -> "_Kind | None":
        if len(values) < _FEWEST_EXAMPLES or not all(map(_is_code, values)):
            return None
        is_number = all(map(_NUMBER.fullmatch, values))
        return cls(is_number, max(value.count(" ") for value in values), frozenset(map(len, values)))

    def fits(self, cell: str) -> bool:
        if self.is_number:  # or nearly, such as `<5` or `3*`
            return bool(_DIGIT.search(cell)) and _is_code(cell) and not _ANNOTATION.fullmatch(cell)
        if _DIGIT.search(cell):
            return cell.count(" ") <= self.spaces and not _ANNOTATION.fullmatch(cell)
        return self.lengths == {len(cell)} and len(cell) > 7 and cell.isalnum()  # a random id can lack digits


class Sieve:
    """Learns from the first rows what each column holds."""

    def __init__(self, header: Cells, first_rows: Sequence[Cells]) -> None:
        self._header = header
        # The last rows of a short table may be its total.
        middle = [row for row in first_rows[MOST_UNDER_THE_HEADER:-1] if not _is_total(row)]
        columns = ([row[at] for row in middle if at < len(row) and _has_value(row[at])] for at in range(len(header)))
        self._kinds = {at: kind for at, values in enumerate(columns) if (kind := _Kind.of(values))}
        self.under_the_header = len(list(takewhile(self._describes, first_rows[:-1][:MOST_UNDER_THE_HEADER])))

    def is_footer(self, cells: Cells, *, stands_apart: bool) -> bool:
        """A total, or a note such as "Exported on 4 March". `stands_apart` says that no record is right above it."""
        if _is_total(cells):
            return len(self._header) > 1
        if len(cells) == 1 and len(self._header) > 2 and (stands_apart or not _letters(cells[0])):
            return True
        key = self._kinds.get(0)
        return bool(key and not any(cells[1:]) and _has_value(cells[0]) and not key.fits(cells[0]))

    def _describes(self, cells: Cells) -> bool:
        filled = [(cell, name) for cell, name in zip(cells, self._header, strict=False) if cell]
        typed = [(kind, cells[at]) for at, kind in self._kinds.items() if at < len(cells) and _has_value(cells[at])]
        if any(kind.fits(cell) for kind, cell in typed):
            return False
        if typed or all(_ANNOTATION.fullmatch(cell) for cell, _ in filled):
            return True
        # SurveyMonkey leaves the ids and dates empty, and says of each question what kind it is.
        is_terse = all(cell.count(" ") < 3 for cell, _ in filled)
        repeats = sum(_letters(cell) == _letters(name) != "" for cell, name in filled)
        return (is_terse and len(self._kinds) > 2) or (repeats > 1 and 2 * repeats >= len(filled))


def _is_total(cells: Cells) -> bool:
    filled = filter(None, cells)
    return bool(_TOTAL.fullmatch(next(filled, "")[:60])) and all(map(_NUMBER.fullmatch, filled))


def _has_value(cell: str) -> bool:
    return not _NO_VALUE.fullmatch(cell)


def _is_code(cell: str) -> bool:
    """A number, a date or an id, and not words with a number among them."""
    digits = len(_DIGIT.findall(cell[:80]))
    return digits > 0 and len(cell) < 80 and (" " not in cell or 5 * digits >= 2 * len(cell))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
