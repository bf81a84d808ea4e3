"""Remembers answers for a while, each for the caller who got it, and lets equal questions share the work."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from cachetools import TLRUCache

from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy.call import Call

V = TypeVar("V")

EVERYONE = None  # in place of a call, for an answer that shows nothing of what one caller may read

Lifetime = float | Callable[[V], float]  # seconds, or a function of the answer that gives them. 0 keeps nothing
_Key = tuple[bytes | None, Hashable]


def _late_call() -> TopicsError:
    return TopicsError("failed", "the window query did not finish within the budget", Unresolved.LATE)


class _Kept(NamedTuple, Generic[V]):
    answer: V
    seconds: float
    size: int


class Memo(Generic[V]):
    """Holds answers up to a total of `size`, and drops the least recently used. An error is never kept."""

    def __init__(
        self,
        size: int,
        lifetime: Lifetime[V] = math.inf,
        size_of: Callable[[V], int] = lambda _: 1,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._lifetime, self._size_of = lifetime, size_of
        self._lock = threading.Lock()
        self._under_way: dict[_Key, tuple[Future[V], Lifetime[V]]] = {}
        self._kept: TLRUCache[_Key, _Kept[V]] = TLRUCache(
            size, ttu=lambda _key, kept, now: now + kept.seconds, timer=clock, getsizeof=lambda kept: kept.size
        )

    def get(self, call: Call | None, question: Hashable) -> V | None:
        """The answer that is remembered, or None."""
        with self._lock:
            kept = self._kept.get(_key(call, question))
        return kept.answer if kept else None

    def put(self, call: Call | None, question: Hashable, answer: V) -> None:
        with self._lock:
            self._keep(_key(call, question), answer, self._lifetime)

    def forget(self, call: Call | None, question: Hashable) -> None:
        with self._lock:
            self._kept.pop(_key(call, question), None)

    def answer(
        self,
        call: Call | None,
        question: Hashable,
        work: Callable[[], V],
        deadline: float,
        late: Callable[[], Exception] = _late_call,
    ) -> V:
        """The answer that is remembered or under way, or else that of `work`, which runs in this thread.

        Another thread may have had less time, so after its error, or an answer that is not to be kept, `work` gets its
        own try. Raises `late()` if another thread's work outlasts the deadline.
        """
        own: Future[V] = Future()
        while (shared := self.share(call, question, own)) is not own:
            if not wait([shared], deadline - time.monotonic()).done:
                raise late()
            if not shared.exception() and _seconds(shared.result(), self._lifetime):
                return shared.result()
        try:
            own.set_result(work())
        except BaseException as error:
            own.set_exception(error)
        return own.result()

    def share(
        self, call: Call | None, question: Hashable, own: Future[V], lifetime: Lifetime[V] | None = None
    ) -> Future[V]:
        """The future of the answer that is remembered or under way. If there is none, `own`, which you must settle."""
        key = _key(call, question)
        with self._lock:
            self._settle(key)  # a future wakes its waiters before it runs its callbacks
            if kept := self._kept.get(key):
                remembered: Future[V] = Future()
                remembered.set_result(kept.answer)
                return remembered
            if key in self._under_way:
                return self._under_way[key][0]
            self._under_way[key] = own, self._lifetime if lifetime is None else lifetime
        own.add_done_callback(partial(self._on_done, key))
        return own

    def _on_done(self, key: _Key, _: Future[V]) -> None:
        with self._lock:
            self._settle(key)

    def _settle(self, key: _Key) -> None:
        """If the work on a key has ended, keep its answer."""
        if key in self._under_way and self._under_way[key][0].done():
            future, lifetime = self._under_way.pop(key)
            if not future.exception():
                self._keep(key, future.result(), lifetime)

    def _keep(self, key: _Key, answer: V, lifetime: Lifetime[V]) -> None:
        kept = _Kept(answer, _seconds(answer, lifetime), self._size_of(answer))
        self._kept.pop(key, None)
        if kept.seconds and kept.size <= self._kept.maxsize:
            self._kept[key] = kept


def _seconds(answer: V, lifetime: Lifetime[V]) -> float:
    return lifetime(answer) if callable(lifetime) else lifetime


def _key(call: Call | None, question: Hashable) -> _Key:
    return call.identity if call else None, question
