"""The stages in order. Each runs in a worker process; a thread here waits for it.

read -> tokens -+- linear model -> first submission -+
     -> sentiment ------------------------------------+-> members, until time or the limit
vectors, a process per file --------------------------+
"""

from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from insincere.budget import seconds_to_first_submission
from insincere.coverage import coverage, unknown_counts
from insincere.crew import Crew
from insincere.devices import Device, cpu_devices, gpu_devices
from insincere.errors import UserError
from insincere.inputs import find_inputs
from insincere.jobs import Jobs, Rollcall
from insincere.member import Lesson
from insincere.plan import Load
from insincere.preparation import Preparation
from insincere.record import Record
from insincere.results import Results, Roll
from insincere.roster import Roster
from insincere.split import Split, make_split
from insincere.vector_files import find_vector_files


@dataclass
class Pipeline:
    jobs: Jobs
    crew: Crew
    record: Record
    results: Results
    threads: Executor
    seconds_needed: float = 0.0  # for a first submission

    def run(self, folder: Path | None, prepare_only: bool) -> None:
        settings, start = self.jobs.settings, self.threads.submit
        prepare = Preparation(self.jobs, self.crew, self.record)
        inputs = find_inputs(folder)
        networks = settings.members > 0
        files = find_vector_files(inputs.folder, settings) if networks else []
        self.seconds_needed = seconds_to_first_submission(inputs.csv_bytes)
        if self.record.budget.left < self.seconds_needed / 2:
            raise self.record.budget.too_small(self.seconds_needed)

        vectors = {file.name: start(prepare.vectors, file) for file in files}
        rollcall = prepare.read(inputs)
        sentiment = start(prepare.sentiment) if networks and settings.sentiment_weight else None
        prepare.tokens()
        split = self.split(rollcall)
        features_ready = start(self.gather, vectors, sentiment, split)
        if prepare_only:
            features_ready.result()
            return

        logits = prepare.linear(split)
        if logits is not None:
            self.results.add_linear(split.scores(logits))
        if networks:
            self.jobs.shelf.put("lesson", Lesson(split, logits))
            self.train_members(rollcall, split, features_ready)

    def split(self, rollcall: Rollcall) -> Split:
        settings, labels = self.jobs.settings, rollcall.labels
        train, test = np.arange(len(labels)), len(labels) + np.arange(len(rollcall.test_ids))
        split = make_split(labels, train, test, settings.holdout, settings.seed)
        self.results.roll = Roll(split, labels, rollcall.test_ids)
        return split

    def gather(
        self, vectors: dict[str, Future[bool]], sentiment: Future[None] | None, split: Split
    ) -> bool:
        """Wait for the features, and say whether networks can be trained on them."""
        names = [name for name, found in vectors.items() if found.result()]
        if sentiment:
            sentiment.result()
        if names:
            self.jobs.shelf.put("vector names", names)
            features = self.jobs.features()
            known = self.record.facts["coverage"] = coverage(features)
            self.results.columns = {"unknown_words": unknown_counts(features, split.judged)}
            self.record.say(
                f"vectors cover {known['tokens']:.2%} of tokens and {known['words']:.1%} of words"
            )
        return bool(names)

    def train_members(self, rollcall: Rollcall, split: Split, features_ready: Future[bool]) -> None:
        devices = self.devices()
        self.record.facts["devices"] = list(map(str, devices))
        positives = int(rollcall.labels.sum())
        load = Load(positives, len(rollcall.labels) - positives, len(split.test) + len(split.held))
        roster = Roster(
            self.jobs, self.crew, self.record, self.results, load, len(devices), features_ready
        )
        for shift in [self.threads.submit(roster.serve, *slot) for slot in enumerate(devices)]:
            shift.result()
        if not any(blend["members"] for blend in self.results.history):
            self.record.lose("no network got into the submission")

    def devices(self) -> list[Device]:
        most = self.jobs.settings.members
        try:
            if gpus := gpu_devices(most):
                return gpus
            self.record.say("no GPU found: training on the CPU")
        except UserError as failure:
            self.record.lose(f"{failure}; stepping down to the CPU")
        return cpu_devices(most)
