"""Texts to cluster that come from a file or a posted list, and the limits and errors that their readers share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from clustering import MAX_CHARS, MAX_HITS, Hit
from sidecar.outcome import HitId
from sidecar.wire.jsontext import Json, listed

T = TypeVar("T")

MAX_BYTES = 10 * 1024 * 1024

_NAMES_SHOWN = 12
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in a saved log; its `m` would join the next word


class BadInput(ValueError):
    """The message is one line that names the cause and the cure."""


@dataclass(frozen=True)
class Records:
    ids: Sequence[HitId]
    hits: Sequence[Hit]
    query: str = ""


def within_limit(records: Iterable[T]) -> list[T]:
    """Stops reading at the first record past the limit."""
    taken = list(islice(records, MAX_HITS + 1))
    if len(taken) > MAX_HITS:
        raise BadInput(f"more than the limit of {MAX_HITS:,} documents; give at most {MAX_HITS} at a time")
    return taken


def hit_id(value: Json, number: int, index: Json = None) -> HitId:
    """A record with no id gets its number."""
    if isinstance(value, dict | list | bool):
        raise BadInput(f"the id of document {number} must be a string or a number")
    return HitId(index if isinstance(index, str) else None, str(number if value in (None, "") else value))


def texts(values: Iterable[Json]) -> tuple[str, ...]:
    """The strings of some fields, as far as they will be read. A number or a null says nothing about a topic."""
    strings = (one[:MAX_CHARS] for value in values for one in listed(value) if isinstance(one, str) and one)
    return tuple(COLOUR_CODE.sub("", one) for one in islice(strings, MAX_CHARS))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some_of(names: Iterable[str]) -> str:
    """Names for a message, which stays short however many and long they are."""
    shown = [name[:40] for name in islice(names, _NAMES_SHOWN + 1)]
    return ", ".join(shown[:_NAMES_SHOWN] + ["…"] * (len(shown) > _NAMES_SHOWN))
