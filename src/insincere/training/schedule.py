"""A learning-rate schedule that always reaches its end. Short of time, it takes fewer steps."""

import math
import time
from collections.abc import Callable

from insincere.models.recipe import Phase

MAX_RESERVE_GROWTH = 3  # what slows the steps will slow the scoring too
STEPS_AVERAGED = 30  # steps vary with the length of their rows
MAX_SLOWDOWN_BELIEVED = 4  # one pause is no trend


class Schedule:
    """With enough time the rates depend on the step alone, so runs repeat exactly."""

    def __init__(
        self, phase: Phase, steps: int, deadline: float, reserve: float, step_seconds: float
    ) -> None:
        """`reserve` is the seconds to leave before the deadline, at the expected `step_seconds`."""
        self.phase, self.steps, self.deadline = phase, steps, deadline
        self.reserve = reserve
        self.expected_step_seconds = self.step_seconds = step_seconds
        self.steps_taken = 0
        self.progress = 0.0

    @property
    def finished(self) -> bool:
        return self.progress >= 1

    def next_rate(self) -> float:
        slowdown = min(max(self.step_seconds / self.expected_step_seconds, 1), MAX_RESERVE_GROWTH)
        seconds_left = self.deadline - self.reserve * slowdown - time.monotonic()
        steps_left = max(
            int(min(self.steps - self.steps_taken, seconds_left / self.step_seconds)), 1
        )
        stride = (1 - self.progress) / steps_left
        middle = self.progress + stride / 2
        self.progress = 1.0 if steps_left == 1 else self.progress + stride
        self.steps_taken += 1
        return self.phase.learning_rate * SHAPES[self.phase.schedule](middle)

    def record_time(self, seconds: float, steps: int) -> None:
        each = min(seconds / steps, MAX_SLOWDOWN_BELIEVED * self.step_seconds)
        self.step_seconds += (each - self.step_seconds) * steps / STEPS_AVERAGED


def trapezoid(progress: float, warm_up: float = 0.05, decay: float = 0.7) -> float:
    """It gets further in few steps than a cosine, which spends its last fifth near zero."""
    return min(progress / warm_up, 1, (1 - progress) / decay)


def cosine(progress: float, warm_up: float = 0.15) -> float:
    if progress < warm_up:
        return progress / warm_up
    return (1 + math.cos(math.pi * (progress - warm_up) / (1 - warm_up))) / 2


# From the share of the steps that are done, to the share of the peak rate.
SHAPES: dict[str, Callable[[float], float]] = {
    "trapezoid": trapezoid,
    "cosine": cosine,
    "constant": lambda progress: 1,
}
