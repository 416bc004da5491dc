"""A learning-rate schedule that always reaches its end: short of time, it takes longer strides."""

import math
import time

from insincere.recipe import Phase

WARM_UP = 0.15


class Schedule:
    """With enough time the rates depend on the step alone, so runs repeat exactly."""

    def __init__(self, phase: Phase, steps: int, deadline: float, reserved_steps: float) -> None:
        """The reserve is counted in steps, so that it grows when the machine slows."""
        self.phase, self.steps = phase, steps
        self.deadline, self.reserved_steps = deadline, reserved_steps
        self.taken = 0
        self.progress = 0.0
        self.step_seconds = 0.0

    @property
    def finished(self) -> bool:
        return self.progress >= 1

    def next_rate(self) -> float:
        left = self.steps - self.taken
        if self.taken:
            fit = (self.deadline - time.monotonic()) / self.step_seconds - self.reserved_steps
            left = max(int(min(left, fit)), 1)
        stride = (1 - self.progress) / left
        middle = self.progress + stride / 2
        self.progress = 1.0 if left == 1 else self.progress + stride
        self.taken += 1
        return self.phase.rate * (one_cycle(middle) if self.phase.schedule == "cosine" else 1)

    def took(self, seconds: float) -> None:
        """Steps vary with their length class, so average over a few dozen."""
        weight = 1 / min(self.taken, 30)
        self.step_seconds += weight * (max(seconds, 1e-6) - self.step_seconds)


def one_cycle(progress: float) -> float:
    if progress < WARM_UP:
        return progress / WARM_UP
    return (1 + math.cos(math.pi * (progress - WARM_UP) / (1 - WARM_UP))) / 2
