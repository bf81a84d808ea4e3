"""Holds a streamed body, which must be hashed before its first byte can be sent."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple

from sidecar.proxy.allowance import Allowance
from sidecar.proxy.body import CHUNK
from sidecar.wire.errors import ApiError

_SMALL = 1 << 20  # bytes. A body up to this size stays in memory
_LEFT_FREE = 16 << 20  # of the temporary folder, which also holds the metrics
_LARGEST_OVERFLOW = 100 << 20  # the cluster's own default limit for a body

# What the disk does not take is held in memory, for one body at a time. Bodies that waited for each other's room on
# the disk could wait for ever.
_overflow = Allowance(_LARGEST_OVERFLOW)


class Spooled(NamedTuple):
    chunks: Iterator[bytes]
    size: int
    sha256: str


@contextlib.contextmanager
def spooled(chunks: Iterable[bytes]) -> Iterator[Spooled]:
    """Reads the body to its end. Its start goes to a temporary file, and the rest to memory once the disk is full."""
    digest, size = hashlib.sha256(), 0
    file: IO[bytes] | None = None
    in_memory = bytearray()
    is_disk_full = False
    with contextlib.ExitStack() as held:
        for chunk in chunks:
            digest.update(chunk)
            size += len(chunk)
            in_memory += chunk
            if len(in_memory) > _LARGEST_OVERFLOW:
                reason = "the body must be stored before it is signed, and the sidecar's temporary folder is full"
                raise ApiError(503, "spool_exception", reason)
            if len(in_memory) > _SMALL and not is_disk_full:
                with contextlib.suppress(OSError):
                    file = file or held.enter_context(tempfile.TemporaryFile(buffering=0))
                    if shutil.disk_usage(tempfile.gettempdir()).free > _LEFT_FREE:
                        del in_memory[: file.write(in_memory)]
                if in_memory:
                    is_disk_full = True
                    held.enter_context(_overflow.take(_LARGEST_OVERFLOW))
        yield Spooled(_replayed(file, in_memory), size, digest.hexdigest())


def _replayed(file: IO[bytes] | None, rest: bytearray) -> Iterator[bytes]:
    if file:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, CHUNK), b"")
    while rest:
        yield bytes(rest[:CHUNK])
        del rest[:CHUNK]
