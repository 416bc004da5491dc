"""The one training loop, for every recipe."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from insincere.data.labels import LabelArray
from insincere.data.split import NO_ROWS, Floats, Rows, Scores, Split
from insincere.features.columns import Columns
from insincere.models.recipe import Phase, Recipe
from insincere.training.batches import Batcher, sampling_probabilities
from insincere.training.engine import Engine
from insincere.training.member import Member, TrainingJob, Weights
from insincere.training.plan import Speed, scoring_reserve
from insincere.training.schedule import Schedule
from timeguard import Guard

STEPS_TIMED_TOGETHER = 10  # a GPU runs behind the host until the losses are read
# The learning curves are drawn from so few rows that they add little to an epoch's time.
MIN_EVALUATED_ROWS, EVALUATED_SHARE = 4000, 0.015


class Epochs:
    """Draws the rows of each epoch, in batches."""

    def __init__(
        self,
        batcher: Batcher,
        rows: Rows,
        labels: LabelArray,
        linear_logits: Floats | None,
        recipe: Recipe,
        seed: int,
    ) -> None:
        self.batcher, self.rows, self.labels = batcher, rows, labels
        self.random = np.random.default_rng(seed)
        logits = np.zeros(len(rows)) if linear_logits is None else linear_logits[rows]
        self.probabilities = sampling_probabilities(labels[rows], logits, recipe.values.negatives)

    @property
    def prior_logit(self) -> float:
        labels = self.labels[self.rows]
        return math.log(labels.sum() / self.probabilities[labels == 0].sum())

    def steps(self, phase: Phase) -> int:
        return max(round(self.probabilities.sum() / phase.batch_size), 1)

    def draw(self, phase: Phase) -> list[Rows]:
        drawn = self.rows[self.random.random(len(self.rows)) < self.probabilities]
        return self.batcher.shuffled(drawn, self.steps(phase), self.random)


@dataclass
class TrainingLoop:
    """One member, from fresh weights to its scores."""

    engine: Engine
    job: TrainingJob
    split: Split
    epochs: Epochs
    targets: Columns
    evaluate: Callable[[LabelArray, Floats], dict[str, float]]
    guard: Guard
    rows_trained: int = 0
    training_seconds: float = 0.0
    last_rate: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)

    def run(self) -> Member:
        started, recipe = time.perf_counter(), self.job.recipe
        schedules = [self.run_phase(number) for number in range(len(recipe.phases))]
        self.engine.require_gradients()
        trained = time.perf_counter()
        parts = self.scored_rows()
        logits = self.engine.logits(np.concatenate(parts), self.guard)
        scoring_speed = len(logits) / (time.perf_counter() - trained)
        training_speed = self.rows_trained / self.training_seconds
        # Scoring very few rows is mostly overhead, and says little of the speed.
        speeds = training_speed, max(scoring_speed, training_speed)
        return Member(
            job=self.job,
            scores=Scores(*np.split(logits, np.cumsum([len(part) for part in parts[:-1]]))),
            weights=self.weights() if recipe.model.settings.save_model else [],
            epochs=self.history,
            share_trained=sum(s.steps_taken for s in schedules) / sum(s.steps for s in schedules),
            last_rate_share=self.last_rate / recipe.phases[-1].learning_rate,
            schedule_reached=schedules[-1].progress,
            rows_trained=self.rows_trained,
            training_seconds=self.training_seconds,
            seconds=time.perf_counter() - started,
            speed=Speed(*speeds, recipe.model.width, recipe.model.cell),
        )

    def scored_rows(self) -> tuple[Rows, ...]:
        split = self.split
        return split.scored if self.job.validated else (NO_ROWS, NO_ROWS, split.fold, split.test)

    def weights(self) -> Weights:
        embedding = self.engine.model.embedding
        return self.engine.get_weights() + (embedding.get_weights() if embedding.trainable else [])

    def run_phase(self, number: int) -> Schedule:
        phase = self.job.recipe.phases[number]
        schedule = self.schedule(phase, later=self.job.recipe.phases[number + 1 :])
        self.engine.restart_optimizer()
        while not schedule.finished:
            batches = self.epochs.draw(phase)
            for start in range(0, len(batches), STEPS_TIMED_TOGETHER):
                if not schedule.finished:
                    self.run_steps(batches[start : start + STEPS_TIMED_TOGETHER], phase, schedule)
            self.end_epoch(number, phase)
        return schedule

    def run_steps(self, batches: list[Rows], phase: Phase, schedule: Schedule) -> None:
        started, steps_before = time.perf_counter(), schedule.steps_taken
        for rows in batches:
            self.last_rate = schedule.next_rate()
            self.engine.step(rows, self.targets[rows], phase.loss_weights, self.last_rate)
            self.rows_trained += len(rows)
            self.guard.advance(schedule.progress, 1)
            if schedule.finished:
                break
        self.engine.losses()
        seconds = time.perf_counter() - started
        schedule.record_time(seconds, schedule.steps_taken - steps_before)
        self.training_seconds += seconds

    def schedule(self, phase: Phase, later: tuple[Phase, ...]) -> Schedule:
        last_evaluation = sum(map(len, self.evaluated_rows().values()))
        rows_to_score = sum(map(len, self.scored_rows())) + last_evaluation
        reserve = scoring_reserve(rows_to_score / self.job.speed.scoring, self.guard.left)
        later_share = 1 - phase.epochs / sum(one.epochs for one in (phase, *later))
        deadline = self.guard.deadline - later_share * max(self.guard.left - reserve, 0)
        steps = self.epochs.steps(phase) * phase.epochs
        return Schedule(phase, steps, deadline, reserve, phase.batch_size / self.job.speed.training)

    def evaluated_rows(self) -> dict[str, Rows]:
        if not self.job.validated:
            return {}
        most = max(MIN_EVALUATED_ROWS, EVALUATED_SHARE * len(self.split.train))
        parts = {"train": self.split.train_sample, "validation": self.split.validation}
        return {part: rows[:: math.ceil(len(rows) / most)] for part, rows in parts.items()}

    def end_epoch(self, number: int, phase: Phase) -> None:
        weights = phase.loss_weights
        names = ["label", *self.job.recipe.model.settings.target_weights]
        used = [weights.bce + weights.soft_f1, *weights.auxiliary]
        losses = zip(names, self.engine.losses(), used, strict=True)
        figures = {f"{name}_loss": loss for name, loss, weight in losses if weight}
        self.engine.reset_losses()
        shown = [*figures, "validation_loss", "validation_f1"]
        for part, rows in self.evaluated_rows().items() if "label_loss" in figures else ():
            results = self.evaluate(self.epochs.labels[rows], self.engine.logits(rows, self.guard))
            figures |= {f"{part}_{name}": value for name, value in results.items()}
        self.history.append({"epoch": len(self.history) + 1, "phase": number + 1.0, **figures})
        words = [f"{key.replace('_', ' ')} {figures[key]:.4f}" for key in shown if key in figures]
        self.guard.log(f"epoch {len(self.history)}: {', '.join(words)}")
