"""The one training loop, for every recipe."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from insincere.batches import Batcher, draw_chances
from insincere.budget import Guard
from insincere.devices import Device
from insincere.engine import Engine, claim
from insincere.features import Features
from insincere.member import Lesson, Member, Order
from insincere.metrics import epoch_figures
from insincere.model import word_table
from insincere.plan import Speed, scoring_reserve
from insincere.recipe import Network, Phase, Recipe
from insincere.schedule import Schedule
from insincere.split import MOST_SEEN, Rows, Scores, Split

STEPS_A_STRETCH = 10
PROBE_STEPS = 5


class Trainer:
    """What a worker keeps between members: the features, the word table and compiled networks."""

    def __init__(self, features: Features, device: Device) -> None:
        claim(device)
        self.features, self.device = features, device
        self.batcher = Batcher(features.tokens)
        self.targets = features.targets()
        self.table = word_table(features.table(), features.settings.train_vectors)
        # A CPU is quickest while a batch fits its cache, a GPU with far more.
        self.scoring_tokens = 2**13 if device.gpu is None else 2**17
        self.engines: dict[Network, Engine] = {}

    def engine(self, network: Network) -> Engine:
        if network not in self.engines:
            engine = self.engines[network] = Engine(network, self.table, self.device.cudnn)
            # Graphs are optimised at their first run, which no step's time should include.
            batch = self.batcher.batch(np.arange(2))
            engine.step_graph(*batch, self.targets[:2], np.zeros(4, np.float32))
            engine.logits(batch)
        return self.engines[network]

    def logits(self, engine: Engine, rows: Rows, guard: Guard) -> NDArray[np.float64]:
        logits = np.zeros(len(rows))
        for places in self.batcher.in_length_order(rows, self.scoring_tokens) if len(rows) else []:
            logits[places] = engine.logits(self.batcher.batch(rows[places]))
            guard.alive()
        if not np.isfinite(logits).all():
            raise FloatingPointError("the predictions turned NaN")
        return logits

    def measure(self, order: Order, lesson: Lesson, guard: Guard) -> Speed:
        """Time steps from short to long, and the scoring of one batch of middling length."""
        training = Training(self, order, lesson, guard)
        phase, lengths = order.recipe.phases[-1], self.batcher.lengths
        epoch = sorted(next(training.epochs(phase)), key=lambda rows: lengths[rows].max())
        steps = [epoch[int((n + 0.6) / PROBE_STEPS * len(epoch))] for n in range(PROBE_STEPS)]
        batches = self.batcher.in_length_order(np.arange(len(lengths)), self.scoring_tokens)
        scored = batches[(len(batches) - 1) // 2]
        for _ in range(2):  # the first pass pays for memory and, on a GPU, for tuning
            started = time.monotonic()
            for rows in steps:
                training.step(rows, phase, rate=0.0)
                guard.alive()
            training.checked_losses()
            trained = time.monotonic()
            self.logits(training.engine, scored, guard)
        typical_rows = lengths[scored].sum() / lengths.mean()
        return Speed(
            training=sum(map(len, steps)) / (trained - started),
            scoring=float(typical_rows / (time.monotonic() - trained)),
            width=order.recipe.network.width,
        )

    def train(self, order: Order, lesson: Lesson, guard: Guard) -> Member:
        return Training(self, order, lesson, guard).run()


@dataclass
class Tally:
    rows: int = 0
    seconds: float = 0.0
    epochs: list[dict[str, float]] = field(default_factory=list)


class Training:
    """One member, from fresh weights to its scores."""

    def __init__(self, trainer: Trainer, order: Order, lesson: Lesson, guard: Guard) -> None:
        self.trainer, self.order, self.guard = trainer, order, guard
        self.split: Split = lesson.split
        self.recipe: Recipe = order.recipe
        self.rows = self.split.fit if order.watched else self.split.labelled
        self.random = np.random.default_rng(order.seed)
        self.tally = Tally()
        labels = trainer.features.labels[self.rows]
        doubts = np.zeros(len(labels)) if lesson.linear is None else lesson.linear[self.rows]
        self.chances = draw_chances(labels, doubts, self.recipe.negatives)
        self.engine = trainer.engine(self.recipe.network)
        if self.recipe.network.train_vectors:
            trainer.table.embeddings.assign(trainer.features.table())
        self.engine.restart(order.seed, math.log(labels.sum() / self.chances[labels == 0].sum()))

    def run(self) -> Member:
        schedules = [self.run_phase(place) for place in range(len(self.recipe.phases))]
        started = time.monotonic()
        judged = [self.split.held, self.split.seen] if self.order.watched else [self.rows[:0]] * 2
        rows = np.concatenate([*judged, self.split.test])
        logits = self.trainer.logits(self.engine, rows, self.guard)
        scoring_speed = len(rows) / max(time.monotonic() - started, 1e-3)
        training_speed = self.tally.rows / max(self.tally.seconds, 1e-3)
        return Member(
            self.order,
            Scores(*np.split(logits, np.cumsum([len(part) for part in judged]))),
            self.tally.epochs,
            share_trained=sum(s.taken for s in schedules) / sum(s.steps for s in schedules),
            schedule_reached=schedules[-1].progress,
            rows_trained=self.tally.rows,
            training_seconds=self.tally.seconds,
            speed=Speed(
                training_speed, max(scoring_speed, training_speed), self.recipe.network.width
            ),
        )

    def run_phase(self, place: int) -> Schedule:
        phase = self.recipe.phases[place]
        schedule = self.schedule(phase, later=self.recipe.phases[place + 1 :])
        self.engine.restart_optimizer()
        epochs = self.epochs(phase)
        while not schedule.finished:
            groups = next(epochs)
            for start in range(0, len(groups), STEPS_A_STRETCH):
                if not schedule.finished:
                    self.run_stretch(groups[start : start + STEPS_A_STRETCH], phase, schedule)
            self.end_epoch(place, phase)
        return schedule

    def run_stretch(self, groups: list[Rows], phase: Phase, schedule: Schedule) -> None:
        """Timed as a whole, because a GPU runs behind the host until the losses are read."""
        started, taken_before = time.monotonic(), schedule.taken
        for rows in groups:
            self.step(rows, phase, schedule.next_rate())
            self.tally.rows += len(rows)
            self.guard.allows(schedule.progress, 1)
            if schedule.finished:
                break
        self.checked_losses()
        schedule.took(seconds := time.monotonic() - started, schedule.taken - taken_before)
        self.tally.seconds += seconds

    def schedule(self, phase: Phase, later: tuple[Phase, ...]) -> Schedule:
        steps = self.steps_an_epoch(phase) * phase.epochs
        speed = self.order.speed
        if speed is None:
            return Schedule(phase, steps)
        judged = len(self.split.held) + 3 * len(self.split.seen) if self.order.watched else 0
        reserve = scoring_reserve((len(self.split.test) + judged) / speed.scoring, self.guard.left)
        later_share = 1 - phase.epochs / sum(one.epochs for one in (phase, *later))
        deadline = self.guard.deadline - later_share * max(self.guard.left - reserve, 0)
        return Schedule(phase, steps, deadline, reserve, phase.batch / speed.training)

    def steps_an_epoch(self, phase: Phase) -> int:
        return max(round(self.chances.sum() / phase.batch), 1)

    def epochs(self, phase: Phase) -> Iterator[list[Rows]]:
        while True:
            drawn = self.rows[self.random.random(len(self.rows)) < self.chances]
            yield self.trainer.batcher.shuffled(drawn, self.steps_an_epoch(phase), self.random)

    def step(self, rows: Rows, phase: Phase, rate: float) -> None:
        batch = self.trainer.batcher.batch(rows)
        self.engine.step(batch, self.trainer.targets[rows], phase.aims, rate)

    def checked_losses(self) -> tuple[float, float]:
        losses = self.engine.losses()
        if not np.isfinite(losses).all():
            raise FloatingPointError("the loss turned NaN")
        return losses

    def end_epoch(self, place: int, phase: Phase) -> None:
        label_loss, sentiment_loss = self.checked_losses()
        self.engine.model.reset_metrics()
        epoch = {"epoch": len(self.tally.epochs) + 1, "phase": place + 1.0}
        if phase.aims.bce or phase.aims.soft_f1:
            epoch["label_loss"] = label_loss
        if phase.aims.sentiment:
            epoch["sentiment_loss"] = sentiment_loss
        if self.order.watched and "label_loss" in epoch:
            held = self.split.held[:: math.ceil(len(self.split.held) / MOST_SEEN)]
            for name, rows in (("train", self.split.seen), ("validation", held)):
                logits = self.trainer.logits(self.engine, rows, self.guard)
                epoch |= epoch_figures(name, self.trainer.features.labels[rows], logits)
        self.tally.epochs.append(epoch)
        shown = ("label_loss", "sentiment_loss", "validation_loss", "validation_f1")
        figures = [f"{key.replace('_', ' ')} {epoch[key]:.4f}" for key in shown if key in epoch]
        self.guard.listener(f"epoch {epoch['epoch']}: {', '.join(figures)}")
