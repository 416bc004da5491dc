"""The log: plain lines with the time used and left, and progress bars on a terminal."""

import sys
from contextlib import suppress
from threading import RLock
from typing import Any

from tqdm import tqdm

from insincere.budget import Budget

tqdm.set_lock(RLock())  # only threads write; the default lock would start a helper process


def say(budget: Budget, text: str) -> None:
    line = f"[{clock(budget.used)} used, {clock(budget.left)} left] {text}"
    with suppress(OSError):  # a lost log must not cost the submission
        tqdm.write(line.encode("ascii", "backslashreplace").decode())
        sys.stdout.flush()


def clock(seconds: float) -> str:
    minutes, whole = divmod(max(round(seconds), 0), 60)
    return f"{minutes}:{whole:02}"


def progress_bar(name: str) -> "tqdm[Any]":
    shape = "{desc:32} {percentage:3.0f}%|{bar:30}| {elapsed}"
    return tqdm(desc=name, total=1, disable=None, leave=False, bar_format=shape)
