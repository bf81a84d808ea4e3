"""CSV and TSV, as spreadsheets, people and other tools save them."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sidecar.commands.cluster.columns import plain
from sidecar.commands.cluster.non_records import Sieve
from sidecar.commands.cluster.source import Content, Row, Source
from sidecar.commands.cluster.table_lines import Line, lines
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
        width, sieve, last, is_record = len(self.headings), self._sieve, None, True
        notes: list[Line] = []  # lone cells that stand apart. They are closing notes, unless a record follows.
        for line in lines(self.source, self.delimiter):
            stands_apart = len(line.cells) == 1 and (line.after_a_gap or not is_record)
            if line.number <= self._header.number:
                if line != self._header:
                    yield line, False
            elif any(line.cells[width:]):
                cure = f"put quotes around each text that holds {self.delimiter!r}"
                cure += "" if sieve else ", and delete any title above the header"
                raise BadInput(f"line {line.number} has {len(line.cells)} cells and the header has {width}; {cure}")
            elif sieve and width > 2 and stands_apart and len(notes) < _MOST_NOTES:
                notes, is_record = [*notes, line], False
            else:
                is_record = not sieve or sieve.is_record(line.cells)
                yield from ((one, is_record and (not sieve or sieve.is_record(one.cells))) for one in notes)
                yield line, is_record
                last, notes = line, []
        yield from ((one, False) for one in notes)
        if last is None:
            raise BadInput("the file has a header and no rows; add the texts below it")
        if is_record and len(last.cells) < len(self._header.filled) and not last.raw.endswith(("\n", "\r")):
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
