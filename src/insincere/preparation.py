"""The stages before any network, each run in a worker of its own and given a second try."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from insincere.crew import Crew, Job, JobFailed
from insincere.errors import UserError
from insincere.inputs import Inputs
from insincere.jobs import Jobs, Rollcall
from insincere.record import Record, Stage
from insincere.split import Split
from insincere.vector_files import VectorFile

T = TypeVar("T")


@dataclass(frozen=True)
class Preparation:
    jobs: Jobs
    crew: Crew
    record: Record

    def read(self, inputs: Inputs) -> Rollcall:
        def sum_up(stage: Stage, rollcall: Rollcall) -> None:
            train, test = len(rollcall.labels), len(rollcall.test_ids)
            self.record.facts["data"] = rollcall.facts
            stage.total = train + test
            share = rollcall.labels.mean()
            stage.summary = f"{train:,} to train on ({share:.1%} positive), {test:,} to predict"

        job = partial(self.jobs.read, inputs)
        return self.run("read", job, self.record.budget.work_ends, sum_up)

    def tokens(self) -> None:
        def sum_up(stage: Stage, counts: tuple[int, int]) -> None:
            stage.total = counts[0]
            stage.summary = f"{counts[0]:,} tokens of {counts[1]:,} words"

        self.run("tokens", self.jobs.tokens, self.record.budget.work_ends, sum_up)

    def vectors(self, file: VectorFile) -> bool:
        """Whether the file gave any."""

        def sum_up(stage: Stage, result: tuple[float, str]) -> None:
            coverage, loss = result
            stage.summary = f"covers {coverage:.2%} of tokens"
            if loss or not coverage:
                stage.outcome = "cut short"
                self.record.lose(loss or f"{file} holds no word of the questions")

        job = partial(self.jobs.vectors, file)
        result = self.attempt(f"vectors {file.name}", job, sum_up)
        return bool(result and result[0])

    def sentiment(self) -> None:
        def sum_up(stage: Stage, result: tuple[str, int]) -> None:
            self.record.facts["sentiment_lexicon"], unscored = result
            stage.summary = f"VADER, with the lexicon of {result[0]}"
            if unscored:
                stage.outcome = "cut short"
                self.record.lose(f"the deadline left {unscored:,} rows without a sentiment target")

        self.attempt("sentiment", self.jobs.sentiment, sum_up)

    def linear(self, split: Split) -> NDArray[np.float64] | None:
        def sum_up(stage: Stage, logits: object) -> None:
            stage.summary = f"fitted, with {len(split.held):,} rows held out"
            if stage.done < stage.total and stage.seconds > stage.allowed:
                stage.outcome = "cut short"
                self.record.lose("the deadline stopped the linear model before it had converged")

        return self.attempt("linear", partial(self.jobs.linear, split), sum_up)

    def attempt(self, name: str, job: Job[T], sum_up: Callable[[Stage, T], None]) -> T | None:
        """For a stage that the run can do without."""
        try:
            return self.run(name, job, self.record.budget.preparation_ends, sum_up)
        except (JobFailed, UserError) as failure:
            self.record.lose(f"{failure}; going on without it")
            return None

    def run(self, name: str, job: Job[T], deadline: float, sum_up: Callable[[Stage, T], None]) -> T:
        def once() -> T:
            with (
                self.crew.hire() as worker,
                self.record.stage(name, worker, deadline) as (stage, guard),
            ):
                result = worker.call(job, guard)
                sum_up(stage, result)
                return result

        try:
            return once()
        except JobFailed as failure:
            self.record.lose(f"{name} failed: {failure}; trying again")
        try:
            return once()
        except JobFailed as failure:
            raise JobFailed(f"{name} failed twice: {failure}") from failure
