"""A pool of threads for a process that may not be allowed another one."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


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
