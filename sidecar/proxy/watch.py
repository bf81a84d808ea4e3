"""Lets the work that a thread does for a search time its waits for the cluster, and break them off."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Protocol


class WaitClock:
    """Adds up the time spent inside `with`, by one thread. Any other may read it."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = 0.0, None  # the waits that have ended, and when the last began

    @property
    def seconds(self) -> float:
        ended, since = self._state
        return ended if since is None else ended + time.monotonic() - since

    def __enter__(self) -> None:
        self._state = self.seconds, time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._state = self.seconds, None


class Work(Protocol):
    @property
    def cluster_wait(self) -> WaitClock: ...

    def stop_if_unwanted(self) -> None:
        """Raises if nobody waits for the work any more."""


_work: ContextVar[Work | None] = ContextVar("work", default=None)


@contextlib.contextmanager
def working_on(work: Work) -> Iterator[None]:
    token = _work.set(work)
    try:
        yield
    finally:
        _work.reset(token)


def waiting_for_the_cluster() -> contextlib.AbstractContextManager[None]:
    work = _work.get()
    return work.cluster_wait if work else contextlib.nullcontext()


def stop_if_unwanted() -> None:
    if work := _work.get():
        work.stop_if_unwanted()
