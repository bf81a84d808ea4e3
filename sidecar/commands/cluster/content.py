"""What the reader of each format gives."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sidecar.jsontext import Json, Object

Row = Mapping[str, Json]  # a record's values, by column


class Original(NamedTuple):
    """A row as the file has it, to be written out again."""

    cells: Row  # for a table
    record: Object | None  # for JSON Lines; None for a row that is no record, such as a total


class Content:
    description: str  # completes "Read 3 records from"
    query = ""
    delimiter = ","

    def rows(self) -> Iterator[Row]:
        """The records. This and `originals` read the file anew at each call."""
        raise NotImplementedError

    def originals(self) -> Iterator[Original]:
        return (Original(row, dict(row)) for row in self.rows())

    def heading(self, column: str) -> str:
        """The name that the file gives a column."""
        return column

    def remark(self) -> str:
        """What the last call of `rows` passed over."""
        return ""
