"""A hit's text, as the check looks through it."""

from collections.abc import Sequence

from clustering import Hit


def text_of(hit: Hit) -> str:
    return "\n".join(filter(None, (joined(hit.title), joined(hit.snippet))))


def joined(values: str | Sequence[str]) -> str:
    return values if isinstance(values, str) else "\n".join(values)
