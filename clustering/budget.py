"""The time budget: caps from fixed costs, so that replicas agree, and a deadline as the backstop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

SEARCH_SHARE = 0.25  # of the budget; the rest is for the other stages, the window query and a busy machine


@dataclass(slots=True)
class Budget:
    seconds: float
    deadline: float
    clock: Callable[[], float]
    iterations: int = 0
    capped: bool = False

    @classmethod
    def starting(cls, seconds: float, deadline: float | None, clock: Callable[[], float]) -> Self:
        """A budget that starts now. Without a deadline, it ends when its seconds are up."""
        return cls(seconds, clock() + seconds if deadline is None else deadline, clock)

    def cap(self, wanted: int, seconds_each: float, share: float = 1.0) -> int:
        """How many iterations to run. `share` is the caller's part of all the searching. Never reads the clock."""
        return max(1, int(min(wanted, self.seconds * SEARCH_SHARE * share / seconds_each)))

    def expired(self) -> bool:
        """Ask only when there is work that a yes would leave out: it marks the result as capped."""
        self.capped = self.capped or self.clock() >= self.deadline
        return self.capped

    def run(self, advance: Callable[[int], object], iterations: int, seconds_each: float) -> None:
        """Call `advance(count)` in slices of about 5 ms until the iterations are done or the deadline strikes."""
        size = max(1, int(0.005 / seconds_each))
        for done in range(0, iterations, size):
            if done and self.expired():
                return
            count = min(size, iterations - done)
            advance(count)
            self.iterations += count
