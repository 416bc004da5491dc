"""Owns the clock: watches the workers, ends the run in time and settles how it went."""

import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

from insincere.budget import Budget
from insincere.crew import Crew, JobFailed
from insincere.errors import UserError
from insincere.features import Shelf
from insincere.jobs import Jobs
from insincere.pipeline import Pipeline
from insincere.record import Record
from insincere.results import Results

LAST_RESORT_SECONDS = 0.4
MOST_THREADS = 512  # they only wait, so none may ever queue behind another
OUT_OF_TIME = "the deadline came before the work in hand was done"


def supervise(record: Record, source: Path | None, output: Path, prepare_only: bool) -> None:
    """Raises UserError if the run ends without real predictions."""
    output.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=output).close()  # refuse now if nothing could be written
    crew, results = Crew(), Results(output, record)
    with (
        last_resort(record.budget, succeeded=lambda: bool(results.published)),
        noting_signals() as signals,
    ):
        with (
            tempfile.TemporaryDirectory(prefix="insincere-", ignore_cleanup_errors=True) as scratch,
            ThreadPoolExecutor(MOST_THREADS) as threads,
        ):
            jobs = Jobs(record.settings, Shelf(Path(scratch)))
            pipeline = Pipeline(jobs, crew, record, results, threads)
            flow = threads.submit(pipeline.run, source, prepare_only)
            try:
                stop = watch(flow, crew, record.budget, signals)
            finally:
                crew.dismiss()
        if results.behind and record.budget.left > 2:  # the scratch folder's space is free again
            results.publish()
        record.facts["peak_bytes"] = crew.peak_bytes
        cause = stop or explain(flow.exception())
        if cause == OUT_OF_TIME and not results.published and not record.problems:
            cause = str(record.budget.too_small(pipeline.seconds_needed))
        conclude(record, results, cause, prepare_only)


def watch(flow: Future[None], crew: Crew, budget: Budget, signals: list[str]) -> str | None:
    """Why the pipeline must be stopped, or None once it has ended by itself."""
    patience = min(max(budget.seconds / 15, 3), 120)
    while not wait([flow], timeout=0.05).done:
        if signals:
            return f"stopped by {signals[0]}"
        if time.monotonic() > budget.work_ends:
            return OUT_OF_TIME
        crew.watch(patience)
    return None


def explain(error: BaseException | None) -> str | None:
    if error is None:
        return None
    return str(error) if isinstance(error, UserError | JobFailed) else repr(error)


def conclude(record: Record, results: Results, cause: str | None, prepare_only: bool) -> None:
    if not results.published and (cause or not prepare_only):
        record.problems.append(cause or "no predictions could be made or written")
        results.write_record("failed", finished=True)
        raise UserError(record.problems[-1])
    if cause:
        record.lose(cause)
    status = "degraded" if record.problems else "complete"
    results.write_record(status, finished=True)
    kept = (
        "the arrays are prepared" if prepare_only else f"{results.folder / 'submission.csv'} stands"
    )
    record.say(f"{status}: {kept}" + ", in spite of the problems above" * bool(record.problems))


@contextmanager
def noting_signals() -> Iterator[list[str]]:
    """Ctrl-C and SIGTERM end the run as the deadline would, keeping what it has."""
    received: list[str] = []
    before = {
        number: signal.signal(
            number, lambda number, _: received.append(signal.Signals(number).name)
        )
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def last_resort(budget: Budget, succeeded: Callable[[], bool]) -> Iterator[None]:
    """Exit in time even if the supervisor itself is stuck, say on a disk or on its log."""
    seconds = max(budget.left - LAST_RESORT_SECONDS, 0.5)
    timer = threading.Timer(seconds, lambda: os._exit(0 if succeeded() else 1))
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
