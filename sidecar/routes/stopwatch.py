"""The time that the sidecar adds to a search."""

import contextlib
import time
from collections.abc import Callable, Iterator


class Stopwatch:
    """It runs from the start of a request, but not while the cluster answers the search or the caller reads."""

    def __init__(self, started: float) -> None:
        self._started = started

    def added(self) -> float:
        return time.monotonic() - self._started

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._started += time.monotonic() - began

    def from_the_cluster(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        while True:
            with self.paused():
                chunk = next(chunks, None)
            if chunk is None:
                return
            yield chunk

    def to_the_caller(self, chunks: Iterator[bytes], at_the_end: Callable[[], None]) -> Iterator[bytes]:
        try:
            for chunk in chunks:
                with self.paused():
                    yield chunk
        finally:
            at_the_end()
