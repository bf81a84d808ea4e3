"""The file of `--queries`."""

import re
from typing import BinaryIO

from clustering import MAX_CHARS
from sidecar.routes.records import MAX_BYTES, BadInput

MAX_QUERIES = 10_000

_WITH_A_COUNT = re.compile(r'\t|[,;]"?[\d.,]+%?"?$')


def read(file: BinaryIO) -> list[str]:
    """Each query once, in the order of the file."""
    try:
        return _queries(file.read(MAX_BYTES + 1))
    except BadInput as error:
        raise BadInput(f"{getattr(file, 'name', '<stdin>')}: {error}") from None


def _queries(data: bytes) -> list[str]:
    if len(data) > MAX_BYTES:
        raise BadInput(f"the file is over the limit of {MAX_BYTES >> 20} MB; give only the commonest queries")
    try:
        lines = [line.strip() for line in data.decode("utf-8-sig").splitlines()]
    except UnicodeDecodeError:
        raise BadInput("the file is not UTF-8; save it as UTF-8 text") from None
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise BadInput(f"line {number} holds a NUL; save the file as UTF-8 text")
        if len(line) > MAX_CHARS:
            raise BadInput(f"line {number} is over the limit of {MAX_CHARS:,} characters; give one query a line")
    queries = list(dict.fromkeys(filter(None, lines)))
    if not queries:
        raise BadInput("the file is empty; give one query a line")
    if len(queries) > MAX_QUERIES:
        raise BadInput(f"more than the limit of {MAX_QUERIES:,} queries; give only the commonest")
    if sum(bool(_WITH_A_COUNT.search(query)) for query in queries) > max(1, len(queries) / 2):
        raise BadInput("this is a table of queries and counts; keep only the queries, one a line")
    return queries
