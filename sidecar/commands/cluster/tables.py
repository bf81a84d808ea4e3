"""CSV and TSV, as spreadsheets, people and other tools save them."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sidecar.commands.cluster.columns import plain
from sidecar.commands.cluster.non_records import Sieve
from sidecar.commands.cluster.source import Content, Row, Source
from sidecar.commands.cluster.table_lines import Line, lines
from sidecar.commands.cluster.totals import Totals, may_be_a_total
from sidecar.routes.records import BadInput

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 50
_WIDE_TITLES = 8
_MOST_NOTES = 10


def find(source: Source, familiar: set[str], *, all_rows: bool) -> "Table":
    """The likeliest of the tables that the delimiters give."""
    samples = {one: list(islice(lines(source, one, check_quotes=False), _SAMPLE_ROWS)) for one in _DELIMITERS}
    tables = [Table(source, one, sample, familiar, all_rows) for one, sample in samples.items() if sample]
    if len(tables) < len(_DELIMITERS) and all(len(one.headings) == 1 for one in tables):
        raise BadInput("every row is empty; give a file with a header and some texts")
    return max(tables, key=lambda one: one.likelihood)


class Table(Content):
    def __init__(self, source: Source, delimiter: str, sample: list[Line], familiar: set[str], all_rows: bool) -> None:
        self.source, self.delimiter = source, delimiter
        header, is_familiar = _header(sample, familiar)
        table = sample[sample.index(header) :]
        agreement = sum(len(line.cells) == len(header.cells) for line in table) / len(table)
        sieve = Sieve([line.cells for line in table])
        is_data = header.is_data and not sieve.names_codes()
        # Texts can hold a delimiter so evenly that one of them looks like a header, but it is still a sentence.
        self.likelihood = is_familiar, len(header.cells) > 1, not is_data, agreement
        if len(header.cells) == 1:
            self.is_certain = is_familiar and header.number == 1
        else:  # Texts, one a line, have commas too, but not equally many, and with a space after each.
            is_even = agreement == 1 and f"{delimiter} " not in header.raw
            self.is_certain = agreement > 0.5 if is_familiar else is_even and not is_data  # a log has no header
        self._lacks_header = is_data and not is_familiar and not all_rows
        self._header = sample[0] if all_rows else header
        self._sieve = None if all_rows else sieve
        self.description = f"a table with its header on line {self._header.number}"
        self.headings = names = {}
        for place, cell in enumerate(self._header.cells, 1):  # a name of its own for each, so that none hides another
            names[cell if cell and cell not in names else f"{cell or 'column'} {place}"] = cell

    def _rows(self, verbatim: bool) -> Iterator[Row]:
        if self._lacks_header:
            cure = "add one, name a column with --text, or read each line as one text with --format text"
            raise BadInput(f"line {self._header.number} does not look like a header; {cure}")
        for line, is_record in self._sifted():
            values = line.verbatim(self.delimiter) if verbatim else line.cells
            cells = dict(zip(self.headings, values + [""] * (len(self.headings) - len(values)), strict=False))
            is_above = line.number < self._header.number or (self._sieve and self._sieve.is_header(line.cells))
            yield Row({} if is_above else cells, cells if is_record else None, line.number)

    def _sifted(self) -> Iterator[tuple[Line, bool]]:
        """Each row but the header, and whether it is a record."""
        totals, last_row, was_record = Totals(), None, True
        apart: list[Line] = []  # lone cells after a gap or a total. What they are depends on what follows them

        def judged(line: Line) -> tuple[Line, bool]:
            if not self._sieve:
                return line, True
            is_record = not totals.closes_a_section(line.cells) and self._sieve.is_record(line.cells)
            if is_record:
                totals.add(line.cells)
            return line, is_record

        for line in lines(self.source, self.delimiter):
            if line.number <= self._header.number:
                if line != self._header:
                    yield line, False
                continue
            self._require_no_more_cells(line)
            is_lone = len(line.cells) == 1 and len(self.headings) > 2
            if is_lone and (line.after_a_gap or apart or not was_record) and len(apart) < _MOST_NOTES:
                apart.append(line)
                continue
            yield from map(judged, apart)
            apart.clear()
            last_row, was_record = judged(line)
            yield last_row, was_record

        if last_row is None and not apart:
            raise BadInput("the file has a header and no rows; add the texts below it")
        # Closing notes stand below a table's total, or come as a block that has nothing in the column of texts.
        is_below_a_total = last_row and not was_record and may_be_a_total(last_row.cells)
        if self._sieve and (is_below_a_total or (len(apart) > 1 and not self._sieve.starts_with_its_text())):
            yield from ((line, False) for line in apart)
        else:
            yield from map(judged, apart)
        if last_row and was_record and not apart:
            self._require_an_end(last_row)

    def _require_no_more_cells(self, line: Line) -> None:
        width = len(self.headings)
        if any(line.cells[width:]):
            cure = f"put quotes around each text that holds {self.delimiter!r}"
            cure += "" if self._sieve else ", and delete any title above the header"
            raise BadInput(f"line {line.number} has {len(line.cells)} cells and the header has {width}; {cure}")

    def _require_an_end(self, last: Line) -> None:
        is_short = len(last.cells) < len(self._header.filled)
        if is_short and not last.after_a_gap and not last.raw.endswith(("\n", "\r")):
            raise BadInput(f"line {last.number} ends early; the file seems cut off, so save or copy it again")


def _header(sample: list[Line], familiar: set[str]) -> tuple[Line, bool]:
    """Also says whether it has a name that we know, or that a flag gave."""

    def known(line: Line) -> int:
        return sum(plain(cell) in familiar for cell in line.filled)

    widths = Counter(line.width for line in sample)
    usual = max(widths, key=lambda width: (widths[width], width))
    # A title above the header is mostly narrower than the table.
    first, *others = islice((line for line in sample if line.width >= usual or known(line) > 1), 1 + _WIDE_TITLES)
    to_beat = known(first)
    for line, names in zip(others, map(known, others), strict=True):
        is_sure = names > 1 or usual == 1 or line.after_a_gap or first.is_data  # one name could be a value of `kind`
        if names > to_beat and is_sure and (not line.is_data or names == len(line.filled)):
            return line, True
    return first, to_beat > 0
