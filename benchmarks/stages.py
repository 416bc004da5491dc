"""Each stage alone on one core, so that its time is not shared with the others."""

import importlib
import io
import math
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from insincere.batches import Batcher
from insincere.budget import Guard
from insincere.crew import Crew, Job, T
from insincere.features import Shelf
from insincere.inputs import find_inputs
from insincere.jobs import Jobs
from insincere.questions import read_questions
from insincere.settings import resolve
from insincere.split import make_split
from insincere.tokens import tokenize
from insincere.vector_files import find_vector_files
from kernelpack.lab.sample import cut_rows, write_rows

CHECKOUT = str(Path(__file__).parents[1])  # workers import this module too


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def load_libraries(guard: Guard) -> None:
    for stage in ("questions", "sentiment", "linear"):
        importlib.import_module(f"insincere.{stage}")


def stage_costs(folder: Path, preset: str, share: float = 1.0) -> dict[str, Cost]:
    """Without the time and memory of an idle worker, which would hide how a stage grows."""
    settings, inputs = resolve({"preset": preset}), find_inputs(folder)
    file = find_vector_files(folder, settings)[0]
    costs = {}

    def run(name: str, job: Job[T]) -> T:
        crew = Crew()
        with crew.hire({"PYTHONPATH": CHECKOUT}) as worker, ThreadPoolExecutor(1) as thread:
            worker.call(load_libraries, Guard())
            idle, started = worker.examine(math.inf), time.perf_counter()
            call = thread.submit(worker.call, job, Guard())
            while not wait([call], timeout=0.01).done:
                crew.watch(patience=math.inf)
            costs[name] = Cost(time.perf_counter() - started, max(worker.peak_bytes - idle, 1))
        return call.result()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if share < 1:
            questions = read_questions(inputs, settings)
            train, test = len(questions.labels), len(questions.ids) - len(questions.labels)
            rows = cut_rows(questions, round(share * train), round(share * test), seed=0)
            write_rows(scratch, questions, *rows, settings)
            inputs = find_inputs(scratch)
        jobs = Jobs(settings, Shelf(scratch))
        labels = run("read", partial(jobs.read, inputs)).labels
        run("tokens", jobs.tokens)
        run("sentiment", jobs.sentiment)
        run("vectors", partial(jobs.vectors, file))
        everything = np.arange(len(labels))
        run("linear", partial(jobs.linear, make_split(labels, everything, everything[:0], 0.1, 0)))
    return costs


def inflate_and_scan_seconds(folder: Path) -> float:
    """The floor for GloVe: look at the first word of every line, and parse nothing."""
    [file] = find_vector_files(folder, resolve({"vectors": "glove"}))
    started = time.perf_counter()
    with file.open() as stream:
        for line in io.BufferedReader(stream, 2**20):
            line[: line.find(b" ")]
    return time.perf_counter() - started


def batch_pipeline(folder: Path, batch: int = 512) -> tuple[float, float]:
    """Rows a second of one shuffled epoch, and the share of it that is padding."""
    settings = resolve({})
    questions = read_questions(find_inputs(folder), settings)
    batcher, rows = Batcher(tokenize(questions.texts, settings)), np.arange(len(questions.labels))
    targets, cells = np.zeros((len(rows), 4), np.float32), 0
    started = time.perf_counter()
    for group in batcher.shuffled(rows, max(len(rows) // batch, 1), np.random.default_rng(0)):
        cells += len(targets[group]) * batcher.batch(group).forward.shape[1]
    return len(rows) / (time.perf_counter() - started), 1 - batcher.lengths[rows].sum() / cells
