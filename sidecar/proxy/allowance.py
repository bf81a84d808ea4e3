"""A number of bytes that the requests of one worker may hold between them."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterator


class Allowance:
    """Requests get their share in the order in which they asked, so small ones never starve a large one."""

    def __init__(self, size: int) -> None:
        self._size = self._free = size
        self._changed = threading.Condition()
        self._waiting: deque[object] = deque()

    @contextlib.contextmanager
    def take(self, wanted: int) -> Iterator[None]:
        """Waits until that much is free. Whoever wants more than there is gets all of it."""
        wanted, me = min(wanted, self._size), object()
        with self._changed:
            self._waiting.append(me)
            self._changed.wait_for(lambda: self._waiting[0] is me and self._free >= wanted)
            self._waiting.popleft()
            self._free -= wanted
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._free += wanted
                self._changed.notify_all()
