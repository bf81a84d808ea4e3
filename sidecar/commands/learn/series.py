"""Indices whose names differ only by a date or a rollover's number. They hold one collection, so they share a part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

_LONGEST_LIST = 3000  # bytes of names in one URL. The cluster takes a request line of 4 kB

# A bare year or any other number may be a tenant's, so `tenant-2024` belongs to no series.
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATE_OR_ROLLOVER = re.compile(
    rf"""(?<!\d)(?:
        {_YEAR} [._-] {_MONTH} (?: [._-] {_DAY} (?: [._-] [012]\d )? )?  # 2024.03, 2024-03-31, 2024.03.31.23
      | {_YEAR} (?: [._-]?w | \. ) [0-5]\d                               # weeks: 2024-w13, 2024.13
      | {_YEAR} {_MONTH} {_DAY}                                          # 20240331
      | (?<=-) 0\d{{5}} $                                                # -000002
    )(?!\d)""",
    re.VERBOSE | re.ASCII,
)


def name_of(index: str) -> str:
    """Returns `logs-NNNN.NN.NN` for `logs-2024.03.31`. No index has a capital in its name, so none is mistaken."""
    return _DATE_OR_ROLLOVER.sub(lambda found: re.sub(r"\d", "N", found[0]), index)


@dataclass(frozen=True)
class Series:
    name: str
    indices: Sequence[str]  # oldest first

    @property
    def pattern(self) -> str:
        """Matches its later indices too, and nothing else: `logs-*` would take in `logs-of-another-team`."""
        return self.name.replace("N", "[0-9]")

    def to_sample(self) -> str:
        """Returns as many of the indices as one URL holds, evenly spread and with the newest, joined by commas."""
        for step in range(1, len(self.indices)):
            chosen = ",".join(self.indices[::-step])
            if len(quote(chosen, safe=",")) <= _LONGEST_LIST:
                return chosen
        return self.indices[-1]
