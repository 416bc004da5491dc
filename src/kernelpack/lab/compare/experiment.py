"""Runs the fits that a comparison still lacks, a worker per device."""

import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor, as_completed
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
from insincere.vector_files import find_vector_files
from kernelpack.errors import KernelpackError
from kernelpack.lab.compare.arms import Arm
from kernelpack.lab.compare.cache import Cache, digest, file_digest, source_digest, vectors_stamp
from kernelpack.lab.compare.fit import Fit, run_fit
from kernelpack.lab.compare.workbench import Workbench

Outcome = dict[str, Any]
NO_DEADLINE = 10**7


@dataclass(frozen=True)
class Task:
    arm: Arm
    fit: Fit
    cache: Cache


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
        # The test questions count too: the vocabulary comes from both files.
        common = [source_digest(), questions.fingerprint(), file_digest(inputs.test)]
        self.tasks: list[list[Task]] = []
        for arm in arms:
            files = find_vector_files(inputs.folder, arm.settings) if arm.settings.members else []
            cache = Cache(output / "fits", digest([common, list(map(vectors_stamp, files))]))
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
        record = Record(
            self.arms[0].settings, Budget(NO_DEADLINE, time.monotonic()), "", quiet=True
        )
        devices = gpu_devices(len(tasks)) or cpu_devices(len(tasks))
        with (
            tempfile.TemporaryDirectory(prefix="kernelpack-") as scratch,
            ThreadPoolExecutor(len(devices) + 4) as threads,
        ):
            try:
                print("preparing features", flush=True)
                bench = Workbench(self.inputs, Path(scratch), crew, record, threads)
                queue = deque((task, bench.jobs_for(task.arm.settings)) for task in tasks)
                with tqdm(total=len(tasks), unit="fit", disable=None, leave=False) as bar:
                    shifts = [threads.submit(self.serve, crew, one, queue, bar) for one in devices]
                    for shift in as_completed(shifts):
                        shift.result()
            except JobFailed as failure:
                raise KernelpackError(f"{failure}. Finished fits are kept") from failure
            finally:
                crew.dismiss()

    def serve(
        self, crew: Crew, device: Device, queue: deque[tuple[Task, Jobs]], bar: "tqdm[Any]"
    ) -> None:
        with crew.hire(device.environment) as worker:
            while True:
                try:
                    task, jobs = queue.popleft()
                except IndexError:
                    return
                fit = task.fit
                outcome = worker.call(
                    partial(run_fit, fit, self.tested[fit.fold], jobs, device), Guard()
                )
                task.cache.save(fit, outcome)
                bar.update()
                score = outcome["figures"]["average_precision"]
                bar.write(
                    f"{task.arm.name}, fold {fit.fold + 1}, seed {fit.repeat + 1}: AP {score:.4f}"
                )
                sys.stdout.flush()
