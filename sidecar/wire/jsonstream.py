"""Edits the replies to searches as they pass, holding only what follows their hits."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count

from sidecar.wire.jsonscan import OPENING, Scanner, last_key

Edit = Callable[[int, bytes], bytes]  # of a search's number and its reply. It changes nothing before the hits' end

_STAND_IN = b'{"hits":{}'
_TAIL = 256  # bytes that surely hold a reply's last bracket, and the UBI plugin's `ext` before it


def edit_the_end(chunks: Iterable[bytes], edit: Callable[[bytes], bytes]) -> Iterator[bytes]:
    """For an edit that needs only the last bracket. It looks at nothing else."""
    held = b""
    for chunk in chunks:
        held += chunk
        yield held[:-_TAIL]
        held = held[-_TAIL:]
    yield edit(held)


def edit_each(chunks: Iterable[bytes], edit: Edit, *, is_multi: bool) -> Iterator[bytes]:
    """`edit` gets each search's reply with empty hits, which have been passed on by then."""
    scanner, numbers = Scanner(more=chunks), count()
    depth, wanted = 0, 3 if is_multi else 1
    while piece := scanner.through_a_bracket():
        depth += (piece[-1] in b"{[") - (piece[-1] in b"]}")
        if depth == wanted and piece.endswith(b"{"):
            yield piece[:-1]
            yield from _one(scanner, partial(edit, next(numbers)))
            depth -= 1
        else:
            yield piece


def _one(scanner: Scanner, edit: Callable[[bytes], bytes]) -> Iterator[bytes]:
    held, passed, may_pass = [b"{"], 0, True
    while (piece := scanner.through_a_bracket()).endswith(OPENING):
        may_pass = may_pass and b'"aggregations"' not in piece
        if may_pass and last_key(piece) == "hits" and piece.endswith(b"{"):
            yield b"".join((*held, piece))
            yield from scanner.rest_of_the_value()
            held, passed, may_pass = [_STAND_IN], len(_STAND_IN), False
        else:
            held += [piece, *scanner.rest_of_the_value()]
    yield edit(b"".join((*held, piece)))[passed:]
