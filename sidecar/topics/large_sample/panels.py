"""The rising facets that a worker has in hand at once. A dashboard sends them in one request, or in one each."""

import threading
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(eq=False)
class Panel:
    """One of them. What it knows of the others grows for as long as it is in hand."""

    background: Hashable  # with the caller
    since: float  # when the first began, of the panels that have overlapped since
    at_once: int = 1  # the most that were in hand, itself included
    shares_background: bool = False


class Panels:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._in_hand: set[Panel] = set()

    def add(self, panel: Panel) -> None:
        with self._lock:
            self._in_hand.add(panel)
            panel.since = min(one.since for one in self._in_hand)
            with_background = Counter(one.background for one in self._in_hand)
            for one in self._in_hand:
                one.at_once = max(one.at_once, len(self._in_hand))
                one.shares_background |= with_background[one.background] > 1

    def remove(self, panel: Panel) -> None:
        with self._lock:
            self._in_hand.discard(panel)
