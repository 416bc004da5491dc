"""A learning-rate schedule that always reaches its end: short of time, it takes longer strides."""

import math
import time

from insincere.recipe import Phase

WARM_UP = 0.15
MOST_RESERVE_GROWTH = 3  # what slows the steps will slow the scoring too


class Schedule:
    """With enough time the rates depend on the step alone, so runs repeat exactly."""

    def __init__(
        self,
        phase: Phase,
        steps: int,
        deadline: float = math.inf,
        reserve: float = 0.0,
        step_seconds: float = 1.0,
    ) -> None:
        """`reserve` is the seconds to leave before the deadline, at the expected `step_seconds`."""
        self.phase, self.steps, self.deadline = phase, steps, deadline
        self.reserve = reserve
        self.expected = self.step_seconds = step_seconds
        self.taken = 0
        self.progress = 0.0

    @property
    def finished(self) -> bool:
        return self.progress >= 1

    def next_rate(self) -> float:
        reserve = self.reserve * min(max(self.step_seconds / self.expected, 1), MOST_RESERVE_GROWTH)
        fit = (self.deadline - reserve - time.monotonic()) / self.step_seconds
        left = max(int(min(self.steps - self.taken, fit)), 1)
        stride = (1 - self.progress) / left
        middle = self.progress + stride / 2
        self.progress = 1.0 if left == 1 else self.progress + stride
        self.taken += 1
        return self.phase.rate * (one_cycle(middle) if self.phase.schedule == "cosine" else 1)

    def took(self, seconds: float, steps: int) -> None:
        """Steps vary with their length, so average over a few dozen. One pause is no trend."""
        each = min(seconds / steps, 4 * self.step_seconds)
        self.step_seconds += (each - self.step_seconds) * steps / 30


def one_cycle(progress: float) -> float:
    if progress < WARM_UP:
        return progress / WARM_UP
    return (1 + math.cos(math.pi * (progress - WARM_UP) / (1 - WARM_UP))) / 2
