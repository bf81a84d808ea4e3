"""A data stream keeps its documents in indices of its own. A point in time reports those, and not the stream."""

import re

# `.ds-logs-web-000001`. Elasticsearch puts a date before the number, and a prefix before an index that has aged.
_BACKING_INDEX = re.compile(r"(?P<remote>[^:]*:)?(?:[\w-]+-)?\.ds-(?P<stream>.+?)(?:-\d{4}\.\d\d\.\d\d)?-\d{6,}")


def stream_of(index: str) -> str:
    """The name of the stream that an index belongs to. Any other name is given back as it is."""
    found = _BACKING_INDEX.fullmatch(index)
    return f"{found['remote'] or ''}{found['stream']}" if found else index
