"""Rows of a table that are no records: units or descriptions under the header, and notes further down.

To lose a record is worse than to cluster a row of units, so a row with text is passed over only on a sure sign.
"""

import re
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from sidecar.commands.cluster.totals import may_be_a_total

Cells = Sequence[str]

_MOST_DESCRIPTIONS = 3  # Qualtrics has two: the questions, and their ids
_NO_VALUE = re.compile(r"|\W+|#?n\W?[/.]?a\W?|nan|null|nil|none|unknown|tb[acd]|pending|new", re.I)
_ANNOTATION = re.compile(r'\([^()]*\)|\[[^][]*\]|<[^<>]*>|\{"ImportId".*\}|[-=_:+ %$€£¥]+')
_UNIT = re.compile(r"\W?(?:in )?(?:[kcm]?[gm]|(?i:eur|usd|gbp|chf|jpy|[dmy]+(?:\W[dmy]+){2}|int|number|date))\W?")
_OF_A_SURVEY = {"Open-Ended Response", "ResponseID"}  # the second header of SurveyMonkey, and of an old Qualtrics


class Sieve:
    """Learns from the first rows which columns hold codes: numbers, dates or ids."""

    def __init__(self, first_rows: Sequence[Cells]) -> None:
        self._header = first_rows[0]
        rows = [row for row in first_rows if not self.is_header(row)][:-1]  # a short table's last may be its total
        self._rows = rows
        self._examples = [row for row in rows[_MOST_DESCRIPTIONS:] if not may_be_a_total(row)]
        self._starts_with_codes = self._holds_codes(0)
        self._descriptions = list(takewhile(self._describes, rows[:_MOST_DESCRIPTIONS]))

    def is_header(self, cells: Cells) -> bool:
        """Files that were joined repeat it."""
        first = self._header[0]
        return first in cells[0] and cells[1:] == self._header[1:] and _letters(cells[0]) == _letters(first)

    def names_codes(self) -> bool:
        """Whether the first row has words above every column of codes. It is then a header, however wordy."""
        above = [cell for column, cell in enumerate(self._header) if cell and self._holds_codes(column)]
        return bool(above) and all(_has_value(cell) and not _is_code(cell) for cell in above)

    def is_record(self, cells: Cells) -> bool:
        if self.is_header(cells) or cells in self._descriptions:
            return False
        if len(cells) == 1 and len(self._header) > 2 and not _letters(cells[0]):  # a line of dashes
            return False
        has_words_for_an_id = self._starts_with_codes and _has_value(cells[0]) and not _is_code(cells[0])
        has_no_text = not any(cells[1:]) or may_be_a_total(cells)  # "Exported on 4 March", or "Total" and figures
        return not (has_words_for_an_id and has_no_text)

    def starts_with_its_text(self) -> bool:
        """Whether the first column is the one with the most text, so that a row with only that cell lacks little."""
        lengths = [sum(map(len, column)) for column in zip_longest(*self._rows, fillvalue="")]
        return not lengths or lengths[0] == max(lengths)

    def _holds_codes(self, column: int) -> bool:
        values = [row[column] for row in self._examples if column < len(row) and row[column]]
        return all(_is_code(one) or not _has_value(one) for one in values) and sum(map(_is_code, values)) > 2

    def _describes(self, cells: Cells) -> bool:
        texts: list[str] = []
        misfits: list[str] = []  # words in a column of codes
        echoes = 0
        for column, (cell, name) in enumerate(zip(cells, self._header, strict=False)):
            if _has_value(cell):
                holds_codes = self._holds_codes(column)
                if holds_codes and _is_code(cell) and not _ANNOTATION.fullmatch(cell):
                    return False
                (misfits if holds_codes else texts).append(cell)
                echoes += _letters(cell) == _letters(name)  # as "Start Date" does under `StartDate`
        if any(map(_UNIT.fullmatch, misfits)) or _OF_A_SURVEY.intersection(cells):
            return True
        if echoes > 1 and (misfits or 2 * echoes >= len(texts)):
            return True
        if texts := [one for one in texts if not _ANNOTATION.fullmatch(one)]:  # a second header has single words
            return len(misfits) > 1 and all(one.isascii() and " " not in one for one in texts)
        filled = list(filter(None, cells))
        is_one_remark = len(filled) == 1 and bool(_letters(filled[0]))  # such as "(no comment)"
        return bool(misfits) or (all(map(_ANNOTATION.fullmatch, filled)) and not is_one_remark)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _has_value(cell: str) -> bool:
    return not _NO_VALUE.fullmatch(cell)


def _is_code(cell: str) -> bool:
    """A number, a date or an id, and not words with a number among them."""
    digits = sum(map(str.isdigit, cell)) if len(cell) < 80 else 0
    return digits > 0 and (" " not in cell or 5 * digits >= 2 * len(cell))
