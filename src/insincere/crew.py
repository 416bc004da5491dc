"""Worker processes as the supervisor sees them: started, called, watched and killed.

A check between batches cannot interrupt a hung GPU call or survive a segfault. A supervisor can.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar, cast

import psutil

from insincere.budget import Guard
from insincere.errors import UserError

T = TypeVar("T")
Job = Callable[[Guard], T]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# glibc otherwise hands large freed blocks back at once, and every reuse pays for fresh pages.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


class JobFailed(Exception):
    """The job raised, or its worker died. Another try may succeed."""


class Dismissed(Exception):
    """The run is ending, so the job was dropped."""


class Worker:
    def __init__(self, environment: Mapping[str, str]) -> None:
        variables = {**os.environ, **ONE_THREAD, **KEEP_FREED_MEMORY, **environment}
        paths = str(Path(__file__).parents[1]), variables.get("PYTHONPATH")
        self.noise = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the worker
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "insincere.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.noise,
            env=variables | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        )
        self.pid = self.process.pid
        self.busy = False
        self.heard = self.worked = time.monotonic()
        self.cpu_seconds = 0.0
        self.peak_bytes = 0
        self.fate: Exception | None = None

    def call(self, job: Job[T], guard: Guard) -> T:
        """Run `job` in the worker, passing its news on to `guard`."""
        self.heard, self.busy = time.monotonic(), True
        try:
            return cast(T, self.converse(job, guard))
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise self.fate or JobFailed(self.cause_of_death()) from None
        finally:
            self.busy = False

    def converse(self, job: Job[T], guard: Guard) -> object:
        assert self.process.stdin and self.process.stdout
        pickle.dump((job, guard.deadline), self.process.stdin)
        self.process.stdin.flush()
        while True:
            kind, content = pickle.load(self.process.stdout)
            self.heard = time.monotonic()
            if kind == "result":
                return content
            if kind == "pid":  # on Windows, the process we started is only a launcher
                self.pid = content
            elif kind == "news":
                guard.listener(content)
            else:
                raise UserError(content) if kind == "refused" else JobFailed(content)

    def cause_of_death(self) -> str:
        code = self.process.wait()
        if code < 0:
            return f"the worker died of signal {-code} ({signal.strsignal(-code)})"
        self.noise.seek(0)
        last_words = self.noise.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"the worker exited with code {code}: {last_words[-300:]}"

    def examine(self, patience: float) -> int:
        """Kill the worker if it has stalled. Return the bytes of memory that it holds."""
        try:
            process = psutil.Process(self.pid)
            cpu_seconds, held = sum(process.cpu_times()[:2]), process.memory_info().rss
        except psutil.Error:
            return 0
        now = time.monotonic()
        if cpu_seconds > self.cpu_seconds:
            self.cpu_seconds, self.worked = cpu_seconds, now
        silent = now - self.heard
        # Loading TensorFlow is silent but busy, and so is a hung GPU call: the busy get longer.
        if self.busy and (min(silent, now - self.worked) > patience or silent > 20 + 3 * patience):
            self.kill(JobFailed(f"the worker froze: no sign of life for {silent:.0f} s"))
        self.peak_bytes = max(self.peak_bytes, held)
        return int(held)

    def kill(self, fate: Exception) -> None:
        self.fate = self.fate or fate
        self.process.kill()

    def close(self) -> None:
        self.kill(Dismissed())
        with suppress(BrokenPipeError), self.noise, self.process:
            pass


class Crew:
    """All live workers. Any thread may hire; one thread watches."""

    def __init__(self) -> None:
        self.workers: set[Worker] = set()
        self.lock = threading.Lock()
        self.dismissed = False
        self.peak_bytes = 0

    @contextmanager
    def hire(self, environment: Mapping[str, str] | None = None) -> Iterator[Worker]:
        with self.lock:
            if self.dismissed:
                raise Dismissed
            try:
                worker = Worker(environment or {})
            except OSError as error:
                raise JobFailed(f"no worker could be started: {error}") from error
            self.workers.add(worker)
        try:
            yield worker
        finally:
            with self.lock:
                self.workers.remove(worker)
            worker.close()

    def watch(self, patience: float) -> None:
        with self.lock:
            held = sum(worker.examine(patience) for worker in self.workers)
        self.peak_bytes = max(self.peak_bytes, held + psutil.Process().memory_info().rss)

    def dismiss(self) -> None:
        with self.lock:
            self.dismissed = True
            for worker in self.workers:
                worker.kill(Dismissed())
