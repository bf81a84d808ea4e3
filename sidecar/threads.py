"""Pools of threads for a process that may not be allowed another one."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

_HELPERS = 24
_HELPERS_FOR_A_REQUEST = 5


class Threads(ThreadPoolExecutor):
    def start(self, task: Callable[[], T]) -> tuple[Future[T], bool]:
        """The task's future, and False if it needed a thread that could not be started.

        `submit` raises then, and gives no future for a task that it has queued all the same. Such a task is run when
        a thread comes free, unless it is cancelled.
        """
        future: Future[T] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except BaseException as error:
                    future.set_exception(error)

        try:
            self.submit(run)
        except RuntimeError:
            return future, False
        return future, True


class Helpers:
    """Lets one request wait for several calls at once."""

    def __init__(self, name: str) -> None:
        self._threads = Threads(_HELPERS, name)

    def begin(self, task: Callable[[], T]) -> Callable[[], T]:
        """A function to call once for the result. It runs the task itself if no helper has come free by then."""
        future, _ = self._threads.start(task)
        return lambda: task() if future.cancel() else future.result()

    def each(self, task: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """The results, in order. The calling thread works too, so it never waits for a helper to come free."""
        left = deque(enumerate(items))
        results: dict[int, T] = {}

        def work() -> None:
            while True:
                try:
                    number, item = left.popleft()
                except IndexError:
                    return
                results[number] = task(item)

        helpers = [self._threads.start(work)[0] for _ in range(min(len(items) - 1, _HELPERS_FOR_A_REQUEST))]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[number] for number in range(len(items))]
