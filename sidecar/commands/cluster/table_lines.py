"""The rows of a CSV or TSV file, with their line numbers."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from sidecar.commands.cluster.source import MAX_RECORD_CHARS, Source
from sidecar.records import BadInput

_NUMBER = re.compile(r"[-+]?[\d.,]+")

csv.field_size_limit(2 * MAX_RECORD_CHARS + 4)  # out of reach: our own limit strikes first


class _Unclosed(BadInput):
    def __init__(self, line: int, where: str = "") -> None:
        cure = "close it, or save the file again if it was cut off"
        super().__init__(f"line {line} opens a quote that is not closed{where}; {cure}")


class Line(NamedTuple):
    number: int
    cells: list[str]
    raw: str
    after_a_gap: bool  # the row above is empty

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """Without the empty cells that pad a title to the width of the table."""
        return max(place for place, cell in enumerate(self.cells, 1) if cell)

    @property
    def is_data(self) -> bool:
        """Numbers and sentences are no names. A question can be one: a survey's is."""
        values = [one for one in self.filled if _NUMBER.fullmatch(one) or (len(one.split()) > 3 and one[-1] != "?")]
        return 2 * len(values) >= len(self.filled)

    def verbatim(self, delimiter: str) -> list[str]:
        """The cells with the spaces around them, unless those only pad the quotes, as in `1, "a, b"`."""
        cells = next(csv.reader(io.StringIO(self.raw, newline=""), delimiter=delimiter))
        return cells if [cell.strip() for cell in cells] == self.cells else self.cells


def lines(source: Source, delimiter: str, *, check_quotes: bool = True) -> Iterator[Line]:
    """The rows that are not empty."""
    taken: list[str] = []  # the lines of the row in hand
    number, size, after_a_gap, at_the_end = 1, 0, False, False

    def feed() -> Iterator[str]:
        nonlocal size, at_the_end
        for line in source.lines():
            if size > MAX_RECORD_CHARS:
                if check_quotes:
                    raise _Unclosed(number, f" within the limit of {MAX_RECORD_CHARS >> 20} MB for a record")
                return
            taken.append(line)
            size += len(line)
            yield line
        at_the_end = True

    for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
        raw = "".join(taken)
        if check_quotes and (at_the_end or (len(taken) > 1 and not _is_well_quoted(raw, delimiter))):
            # The reader asks for a line past the end only inside a quote. A stray quote is harmless within its line,
            # but one that runs on would swallow the rows below it.
            raise _Unclosed(number)
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            yield Line(number, stripped, raw, after_a_gap)
        number, size, after_a_gap = number + len(taken), 0, not any(stripped)
        taken.clear()


def _is_well_quoted(row: str, delimiter: str) -> bool:
    unpadded = re.sub(f'" +(?={re.escape(delimiter)}|$)', '"', row.rstrip("\r\n"))
    try:
        list(csv.reader(io.StringIO(unpadded, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
