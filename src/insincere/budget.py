"""The clock: when the run began, when each part must end, and how a stage keeps to that."""

import math
import sys
import time
import timeit
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

from insincere.errors import UserError

PREPARATION_SHARE = 0.4  # what is still unscanned or unscored by then is worth less than training


class Progress(NamedTuple):
    done: float
    total: float


@dataclass
class Guard:
    """What a stage knows of time: its deadline, and who listens for signs of life."""

    deadline: float = math.inf
    listener: Callable[[Progress | str], None] = lambda news: None
    progress: Progress = field(default=Progress(0, 1), init=False)
    last_report: float = field(default=-math.inf, init=False)

    @property
    def left(self) -> float:
        return self.deadline - time.monotonic()

    def allows(self, done: float, total: float) -> bool:
        """Report progress, and say whether there is time to go on."""
        self.progress = Progress(done, total)
        self.alive(urgent=done >= total)
        return self.left > 0

    def alive(self, urgent: bool = False) -> None:
        if urgent or time.monotonic() - self.last_report > 0.2:
            self.last_report = time.monotonic()
            self.listener(self.progress)


@dataclass(frozen=True)
class Budget:
    seconds: float
    start: float

    @property
    def used(self) -> float:
        return time.monotonic() - self.start

    @property
    def left(self) -> float:
        return self.seconds - self.used

    @property
    def preparation_ends(self) -> float:
        return self.start + self.seconds * PREPARATION_SHARE

    @property
    def work_ends(self) -> float:
        """Workers are stopped here, which leaves time to write the files and exit."""
        return self.start + self.seconds - min(0.9 + 0.015 * self.seconds, 30)

    def too_small(self, needed: float) -> UserError:
        enough = math.ceil(2 * max(needed, self.seconds) + 5)
        return UserError(
            f"a budget of {self.seconds:g} s cannot fit even the linear model on this machine; "
            f"--budget {enough} would, and networks need more"
        )


def process_start() -> float:
    """When this process began, on the monotonic clock."""
    created = psutil.Process().create_time()
    if sys.platform == "linux":  # there, the wall-clock form is only right to a second
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - (created - psutil.boot_time())
    else:
        age = time.time() - created
    return time.monotonic() - age


def seconds_to_first_submission(csv_bytes: int) -> float:
    """An estimate made before reading anything, scaled by a short test of this machine."""
    text = str(list(range(10_000))).encode()
    # The best of several, because a passing spike of load must not get a run refused.
    best = min(timeit.repeat(lambda: zlib.compress(text), number=1, repeat=5))
    slowness = min(max(best / 0.002, 1), 3)
    return slowness * (3 + csv_bytes / 8e6)
