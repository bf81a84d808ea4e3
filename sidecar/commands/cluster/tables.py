"""CSV and TSV, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sidecar.commands.cluster.columns import Row, plain
from sidecar.records import MAX_BYTES, BadInput

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 50
_WIDE_TITLES = 8
_NUMBER = re.compile(r"[-+]?[\d.,]+")

csv.field_size_limit(MAX_BYTES)


class _Line(NamedTuple):
    number: int
    cells: list[str]
    raw: str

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


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: _Line
    is_familiar: bool  # the header has a name that we know, or that a flag gave
    agreement: float  # the share of the rows that have as many cells as the header

    @property
    def is_surely_a_table(self) -> bool:
        """Texts, one a line, have commas too, but not equally many, and with a space after each."""
        if len(self.header.cells) == 1:
            return self.is_familiar and self.header.number == 1
        is_regular = self.agreement == 1 and f"{self.delimiter} " not in self.header.raw
        return is_regular or (self.is_familiar and self.agreement > 0.5)


def find_layout(text: str, familiar: set[str]) -> Layout:
    layouts = [found for delimiter in _DELIMITERS if (found := _layout(text, delimiter, familiar))]
    if len(layouts) < len(_DELIMITERS) and all(len(one.header.cells) == 1 for one in layouts):
        raise BadInput("every row is empty; give a file with a header and some texts")
    # In a table of one column, a cell that holds the delimiter is quoted. Any other delimiter stays text.
    return max(layouts, key=lambda one: (one.is_familiar, len(one.header.cells) > 1, one.agreement))


def rows(text: str, layout: Layout) -> Iterator[Row]:
    header = layout.header
    if not layout.is_familiar and header.is_data:
        raise BadInput(
            f"line {header.number} does not look like a header; add one, name a column with --text, "
            "or read each line as one text with --format text"
        )
    names = _names(header.cells)
    last = header
    for line in _lines(text, layout.delimiter, check_quotes=True):
        if line.number <= header.number or line.cells == header.cells:  # joined files repeat their header
            continue
        if any(line.cells[len(names) :]):
            raise BadInput(
                f"line {line.number} has {len(line.cells)} cells and the header has {len(names)}; "
                f"put quotes around each text that holds {layout.delimiter!r}"
            )
        last = line
        yield dict(zip(names, line.cells, strict=False))
    if last is header:
        raise BadInput("the file has a header and no rows; add the texts below it")
    if len(last.cells) < len(header.filled) and not text.endswith(("\n", "\r")):
        raise BadInput(f"line {last.number} ends early; the file seems cut off, so save or copy it again")


def _layout(text: str, delimiter: str, familiar: set[str]) -> Layout | None:
    sample = list(islice(_lines(text, delimiter), _SAMPLE_ROWS))
    if not sample:
        return None
    known = {line.number: sum(plain(cell) in familiar for cell in line.filled) for line in sample}
    widths = Counter(line.width for line in sample)
    usual = max(widths, key=lambda width: (widths[width], width))
    # A title above the header is mostly narrower than the table.
    first, *others = (line for line in sample if line.width >= usual or known[line.number] > 1)

    def outranks_first(line: _Line) -> bool:
        """One familiar name alone could be a value, in a column such as `kind`."""
        stands_apart = usual == 1 or first.is_data or line.number - 1 not in known
        is_likelier = known[line.number] > max(known[first.number], 0 if stands_apart else 1)
        return is_likelier and (not line.is_data or known[line.number] == len(line.filled))

    header = next(filter(outranks_first, others[:_WIDE_TITLES]), first)
    below = [line for line in sample if line.number >= header.number]
    agreement = sum(len(line.cells) == len(header.cells) for line in below) / len(below)
    return Layout(delimiter, header, known[header.number] > 0, agreement)


def _names(cells: Iterable[str]) -> list[str]:
    """Every column gets a name of its own, so that none hides another."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        names[cell if cell and cell not in names else f"{cell or 'column'} {place}"] = None
    return list(names)


def _lines(text: str, delimiter: str, *, check_quotes: bool = False) -> Iterator[_Line]:
    """The rows that are not empty."""
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    number, start = 1, 0
    for cells in reader:
        end = source.tell()
        if check_quotes and (reader.line_num > number or end == len(text)):
            _check_quotes(text[start:end], delimiter, number, spans_lines=reader.line_num > number)
        if cells and any(stripped := [cell.strip() for cell in cells]):
            yield _Line(number, stripped, text[start:end])
        number, start = reader.line_num + 1, end


def _check_quotes(row: str, delimiter: str, number: int, *, spans_lines: bool) -> None:
    """A stray quote is harmless within its line. One that runs on would swallow the rows below it."""
    unpadded = re.sub(f'" +(?={re.escape(delimiter)}|$)', '"', row.rstrip("\r\n"))
    try:
        list(csv.reader(io.StringIO(unpadded, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if spans_lines or "end of data" in str(error):
            raise BadInput(
                f"line {number} opens a quote that is not closed; close it, or save the file again if it was cut off"
            ) from None
