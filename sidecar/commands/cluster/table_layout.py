"""Which delimiter a table has, and which of its lines is the header."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from sidecar.commands.cluster.columns import plain
from sidecar.commands.cluster.source import Source
from sidecar.commands.cluster.table_lines import Line, lines
from sidecar.records import BadInput

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 50
_WIDE_TITLES = 8


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Line
    below: list[Line]  # the first rows
    is_familiar: bool  # the header has a name that we know, or that a flag gave
    agreement: float  # the share of the rows that have as many cells as the header

    @property
    def is_surely_a_table(self) -> bool:
        """Texts, one a line, have commas too, but not equally many, and with a space after each."""
        if len(self.header.cells) == 1:
            return self.is_familiar and self.header.number == 1
        is_regular = self.agreement == 1 and f"{self.delimiter} " not in self.header.raw
        return is_regular or (self.is_familiar and self.agreement > 0.5)


def find_layout(source: Source, familiar: set[str]) -> Layout:
    layouts = [found for delimiter in _DELIMITERS if (found := _layout(source, delimiter, familiar))]
    if len(layouts) < len(_DELIMITERS) and all(len(one.header.cells) == 1 for one in layouts):
        raise BadInput("every row is empty; give a file with a header and some texts")
    # In a table of one column, a cell that holds the delimiter is quoted. Any other delimiter stays text.
    return max(layouts, key=_likelihood)


def _likelihood(layout: Layout) -> tuple[bool, bool, bool, float]:
    """Texts can hold a delimiter so evenly that one of them looks like a header, but it is still a sentence."""
    return layout.is_familiar, len(layout.header.cells) > 1, not layout.header.is_data, layout.agreement


def _layout(source: Source, delimiter: str, familiar: set[str]) -> Layout | None:
    sample = list(islice(lines(source, delimiter, check_quotes=False), _SAMPLE_ROWS))
    if not sample:
        return None
    known = {line.number: sum(plain(cell) in familiar for cell in line.filled) for line in sample}
    widths = Counter(line.width for line in sample)
    usual = max(widths, key=lambda width: (widths[width], width))
    # A title above the header is mostly narrower than the table.
    first, *others = (line for line in sample if line.width >= usual or known[line.number] > 1)

    def outranks_first(line: Line) -> bool:
        """One familiar name alone could be a value, in a column such as `kind`."""
        stands_apart = usual == 1 or first.is_data or line.number - 1 not in known
        is_likelier = known[line.number] > max(known[first.number], 0 if stands_apart else 1)
        return is_likelier and (not line.is_data or known[line.number] == len(line.filled))

    header = next(filter(outranks_first, others[:_WIDE_TITLES]), first)
    below = [line for line in sample if line.number >= header.number]
    agreement = sum(len(line.cells) == len(header.cells) for line in below) / len(below)
    return Layout(delimiter, header, below[1:], known[header.number] > 0, agreement)
