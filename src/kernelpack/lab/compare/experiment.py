"""Runs the fits that a comparison still lacks, a worker per device."""

import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold
from tqdm import tqdm

from insincere.budget import Budget, Guard
from insincere.crew import Crew, JobFailed
from insincere.devices import Device, cpu_devices, gpu_devices
from insincere.inputs import Inputs
from insincere.jobs import Jobs
from insincere.questions import LEAST_OF_A_CLASS, Questions
from insincere.record import Record
from kernelpack.errors import KernelpackError
from kernelpack.lab.compare.arms import Arm
from kernelpack.lab.compare.cache import Cache, digest, file_digest, outside_data, source_digest
from kernelpack.lab.compare.fit import Fit, run_fit
from kernelpack.lab.compare.workbench import Workbench

Outcome = dict[str, Any]
NO_DEADLINE = 10**7
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Task:
    arm: Arm
    fit: Fit
    cache: Cache

    def __str__(self) -> str:
        return f"{self.arm.name}, fold {self.fit.fold + 1}, seed {self.fit.repeat + 1}"


class Experiment:
    def __init__(
        self,
        inputs: Inputs,
        questions: Questions,
        arms: list[Arm],
        folds: int,
        seeds: int,
        output: Path,
    ) -> None:
        self.inputs, self.arms = inputs, arms
        labels = questions.labels
        if np.bincount(labels).min() < max(folds, LEAST_OF_A_CLASS):
            raise KernelpackError(f"{inputs.train} has too few rows of a class for {folds} folds")
        splitter = StratifiedKFold(folds, shuffle=True, random_state=arms[0].settings.seed)
        self.tested = [test for _, test in splitter.split(labels, labels)]
        (output / "fits").mkdir(parents=True, exist_ok=True)
        most = len(arms) * folds * seeds
        self.devices = gpu_devices(most) or cpu_devices(most)
        # The test questions count too: the vocabulary comes from both files.
        common = [source_digest(), questions.fingerprint(), file_digest(inputs.test)]
        common += [self.devices[0].name, self.devices[0].environment["KERAS_BACKEND"]]
        self.tasks: list[list[Task]] = []
        for arm in arms:
            cache = Cache(output / "fits", digest([common, outside_data(arm.settings, inputs)]))
            fits = [Fit(arm.settings, folds, k, n) for n in range(seeds) for k in range(folds)]
            self.tasks.append([Task(arm, fit, cache) for fit in fits])

    def run(self) -> list[list[Outcome]]:
        """For each arm, its outcomes by seed and then by fold."""
        every = {task.fit: task for tasks in self.tasks for task in tasks}
        missing = [task for task in every.values() if not task.cache.path(task.fit).exists()]
        print(f"{len(every) - len(missing)} of {len(every)} fits are already done", flush=True)
        if missing:
            self.complete(missing)
        return [[task.cache.load(task.fit) for task in tasks] for tasks in self.tasks]

    def complete(self, tasks: list[Task]) -> None:
        crew = Crew()
        with (
            tempfile.TemporaryDirectory(prefix="kernelpack-") as scratch,
            ThreadPoolExecutor(len(self.devices) + 8) as threads,
        ):
            budget = Budget(NO_DEADLINE, time.monotonic())
            record = Record(self.arms[0].settings, budget, "", quiet=True)
            bench = Workbench(self.inputs, Path(scratch), crew, record, threads)
            flow = threads.submit(self.work_through, tasks, bench)
            try:
                while not wait([flow], timeout=0.2).done:
                    crew.watch(PATIENCE_SECONDS)
                flow.result()
            except KeyboardInterrupt:
                print("stopped; finished fits are kept, and the same command resumes")
                raise
            finally:
                crew.dismiss()

    def work_through(self, tasks: list[Task], bench: Workbench) -> None:
        """A failed fit ends its own worker; the others go on, so that their fits are kept."""
        print("preparing features", flush=True)
        queue = deque((task, bench.jobs_for(task.arm.settings)) for task in tasks)
        with tqdm(total=len(tasks), unit="fit", disable=None, leave=False) as bar:
            serve = partial(self.serve, bench.crew, queue, bar)
            for shift in wait([bench.threads.submit(serve, one) for one in self.devices]).done:
                shift.result()

    def serve(
        self, crew: Crew, queue: deque[tuple[Task, Jobs]], bar: "tqdm[Any]", device: Device
    ) -> None:
        with crew.hire(device.environment) as worker:
            while True:
                try:
                    task, jobs = queue.popleft()
                except IndexError:
                    return
                job = partial(run_fit, task.fit, self.tested[task.fit.fold], jobs, device)
                try:
                    outcome = worker.call(job, Guard())
                except JobFailed as failure:
                    raise KernelpackError(f"{task}: {failure}. Finished fits are kept") from failure
                task.cache.save(task.fit, outcome)
                bar.update()
                bar.write(f"{task}: AP {outcome['figures']['average_precision']:.4f}")
                sys.stdout.flush()
