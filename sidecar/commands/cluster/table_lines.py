"""The rows of a CSV or TSV file, with their line numbers."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from sidecar.commands.cluster.source import Source
from sidecar.routes.records import MAX_BYTES, BadInput

_NUMBER = re.compile(r"[-+]?[\d.,]+|[\d/.T -]*\d:\d\d[\d:.,Z+-]*")  # or a time

csv.field_size_limit(2 * MAX_BYTES + 4)  # out of reach: our own limit strikes first


class Line(NamedTuple):
    number: int
    cells: list[str]
    raw: str
    after_a_gap: bool  # the row above is empty

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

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
        return cells if list(map(str.strip, cells)) == self.cells else self.cells


def lines(source: Source, delimiter: str, *, check_quotes: bool = True) -> Iterator[Line]:
    """The rows that are not empty."""
    taken: list[str] = []  # the lines of the row in hand
    number, size, after_a_gap, ran_on = 1, 0, False, False

    def feed() -> Iterator[str]:
        nonlocal size, ran_on
        for line in source.lines():
            if size > MAX_BYTES:
                break
            taken.append(line)
            size += len(line)
            yield line
        ran_on = True  # the reader asks for more before it gives a row only inside a quote

    for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
        raw = "".join(taken)
        # A stray quote is harmless within its line, but one that runs on would swallow the rows below it.
        if check_quotes and (ran_on or (len(taken) > 1 and not _is_well_quoted(raw, delimiter))):
            where = f" within the limit of {MAX_BYTES >> 20} MB for a record" if size > MAX_BYTES else ""
            cure = "close it, or save the file again if it was cut off"
            raise BadInput(f"line {number} opens a quote that is not closed{where}; {cure}")
        stripped = list(map(str.strip, cells))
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
