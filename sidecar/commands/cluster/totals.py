"""Rows of totals. A name such as "Total" is also a brand, so the figures beside it must add up the rows above."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

_FIGURE = re.compile(
    r"(?P<sign>[-−+(]?)[$€£¥]? ?(?P<digits>[\d.,'’ \xa0\u202f]{0,30}\d)[.,]?(?:[eE](?P<power>[-+]?\d\d?))?\s?[%$€£¥)]?"
)
_LABEL = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe|ergebnis)?|total général|итого|合計|合计)"
    r"(?: (?:rows|records|count))?\W*(?:(?P<count>\d[\d.,]*)(?: \w+)?\W*)?",
    re.I,
)
_LONGEST_LABEL = 60
_DECIMAL_MARKS = ".,"  # `1.234` can be read either way, so a column is summed once with each
_FEWEST_RECORDS = 3  # the sum of fewer is too often a later row's value by chance
_ROUNDING = 0.001  # of a sum. A spreadsheet adds up exact values, and saves rounded ones


@dataclass
class _Sums:
    """Of a stretch of records."""

    records: int = 0
    by_column: dict[tuple[int, str], float] = field(default_factory=lambda: defaultdict(float))  # and decimal mark

    def are_given_by(self, column: int, cell: str) -> bool:
        """Whether a cell holds its column's sum or, in a column without figures, the number of records."""
        return any(
            _agree(value, self.by_column.get((column, mark), self.records)) for mark, value in _values(cell).items()
        )


class Totals:
    """Follows one pass over a table, from top to bottom."""

    def __init__(self) -> None:
        self._whole, self._section = _Sums(), _Sums()  # a section ends with its subtotal

    def add(self, record: Sequence[str]) -> None:
        self._whole.records += 1
        self._section.records += 1
        for column, cell in enumerate(record):
            for mark, value in _values(cell).items():
                self._whole.by_column[column, mark] += value
                self._section.by_column[column, mark] += value

    def closes_a_section(self, cells: Sequence[str]) -> bool:
        """Returns whether a row is a total of the records so far, or a subtotal. If so, a new section begins."""
        label = _label(cells)
        if not label:
            return False
        stretches = [sums for sums in (self._whole, self._section) if sums.records >= _FEWEST_RECORDS]
        has_a_sum = any(sums.are_given_by(column, cell) for sums in stretches for column, cell in enumerate(cells))
        has_the_count = self._whole.records in _values(label["count"] or "").values()  # "Total: 81 rows"
        if has_a_sum or has_the_count:
            self._section = _Sums()
        return has_a_sum or has_the_count


def may_be_a_total(cells: Sequence[str]) -> bool:
    return _label(cells) is not None


def _label(cells: Sequence[str]) -> re.Match[str] | None:
    """The name of a total, if the row has one and otherwise only figures."""
    texts = (cell for cell in cells if cell and not _FIGURE.fullmatch(cell))
    label = _LABEL.fullmatch(next(texts, "")[:_LONGEST_LABEL])
    return label if label and next(texts, None) is None else None


def _values(cell: str) -> dict[str, float]:
    """What a figure is worth under each decimal mark that it can be read with. Empty if the cell is no figure."""
    figure = _FIGURE.fullmatch(cell)
    if not figure:
        return {}
    digits = figure["digits"]
    factor = (-1 if figure["sign"] in ("-", "−", "(") else 1) * 10.0 ** int(figure["power"] or 0)
    if digits.isdecimal():
        return dict.fromkeys(_DECIMAL_MARKS, factor * float(digits))
    marks = [mark for mark in _DECIMAL_MARKS if digits.count(mark) <= 1]
    return {mark: factor * float(re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")) for mark in marks}


def _agree(figure: float, total: float) -> bool:
    return total != 0 and abs(figure - total) <= _ROUNDING * abs(total)
