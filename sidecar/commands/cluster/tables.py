"""CSV and TSV, as spreadsheets, people and other tools save them."""

from collections.abc import Iterable, Iterator

from sidecar.commands.cluster.content import Content, Original, Row
from sidecar.commands.cluster.non_records import Sieve
from sidecar.commands.cluster.source import Source
from sidecar.commands.cluster.table_layout import Layout
from sidecar.commands.cluster.table_lines import Line, lines
from sidecar.records import BadInput, some_of


class Table(Content):
    def __init__(self, source: Source, layout: Layout) -> None:
        self._source = source
        self._header = header = layout.header
        if not layout.is_familiar and header.is_data:
            raise BadInput(
                f"line {header.number} does not look like a header; add one, name a column with --text, "
                "or read each line as one text with --format text"
            )
        self._headings = dict(zip(_names(header.cells), header.cells, strict=True))
        self._sieve = Sieve(header.cells, [line.cells for line in layout.below if not self._is_header(line)])
        self._passed_over: list[int] = []
        self.delimiter = layout.delimiter
        self.description = f"a table with its header on line {header.number}"

    def rows(self) -> Iterator[Row]:
        self._passed_over = []
        for line, is_record in self._body():
            if is_record:
                yield self._by_name(line.cells)
            else:
                self._passed_over.append(line.number)

    def originals(self) -> Iterator[Original]:
        for line, is_record in self._body():
            cells = self._by_name(line.verbatim(self.delimiter))
            yield Original(cells, cells if is_record else None)

    def heading(self, column: str) -> str:
        return self._headings[column]

    def remark(self) -> str:
        if not self._passed_over:
            return ""
        which = "lines {} are no records" if len(self._passed_over) > 1 else "line {} is no record"
        return f"{which.format(some_of(map(str, self._passed_over))).capitalize()}, but units, a total or the like."

    def _by_name(self, cells: list[str]) -> dict[str, str]:
        return dict(zip(self._headings, cells + [""] * (len(self._headings) - len(cells)), strict=False))

    def _is_header(self, line: Line) -> bool:
        """Files that were joined repeat it."""
        cells, names = line.cells, self._header.cells
        return cells[1:] == names[1:] and cells[0].lstrip("\ufeff").strip('"') == names[0]

    def _body(self) -> Iterator[tuple[Line, bool]]:
        """Each row under the header, and whether it is a record."""
        width, last, is_record = len(self._headings), None, True
        descriptions: list[list[str]] = []
        for line in lines(self._source, self.delimiter):
            if line.number <= self._header.number or self._is_header(line):
                continue
            if any(line.cells[width:]):
                raise BadInput(
                    f"line {line.number} has {len(line.cells)} cells and the header has {width}; "
                    f"put quotes around each text that holds {self.delimiter!r}"
                )
            if len(descriptions) < self._sieve.under_the_header:
                descriptions.append(line.cells)
            is_record = line.cells not in descriptions and not self._sieve.is_footer(
                line.cells, stands_apart=line.after_a_gap or not is_record
            )
            last = line
            yield line, is_record
        if last is None:
            raise BadInput("the file has a header and no rows; add the texts below it")
        if is_record and len(last.cells) < len(self._header.filled) and not last.raw.endswith(("\n", "\r")):
            raise BadInput(f"line {last.number} ends early; the file seems cut off, so save or copy it again")


def _names(cells: Iterable[str]) -> list[str]:
    """Every column gets a name of its own, so that none hides another."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        names[cell if cell and cell not in names else f"{cell or 'column'} {place}"] = None
    return list(names)
