"""The kernel's own scheduler, played through at given speeds."""

import heapq
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from insincere.data.split import MAX_VALIDATION_ROWS
from insincere.models.recipe import FULL, Recipe
from insincere.pipeline.scheduler import Measure, Scheduler, Train, slots_in_rounds
from insincere.pipeline.stage import Scale
from insincere.settings import QUORA_TRAIN_ROWS, Settings
from insincere.training.plan import Speed, Workload, scoring_reserve

QUORA = Scale(train_rows=QUORA_TRAIN_ROWS, positives=80_810, test_rows=375_806)
# Assumptions, not measurements. Scoring is taken to be four times as quick as training.
ASSUMED_STEP_SECONDS = 0.025
ASSUMED_T4 = Speed(
    FULL.batch / ASSUMED_STEP_SECONDS, 4 * FULL.batch / ASSUMED_STEP_SECONDS, FULL.width
)
ASSUMED_PREPARATION_SECONDS = 240


class PlannedMember(NamedTuple):
    fit: int
    recipe: Recipe
    share: float  # of its steps
    seconds: float


@dataclass(frozen=True)
class Ensemble:
    members: list[PlannedMember]
    seconds: float

    def __str__(self) -> str:
        if not self.members:
            return "no network"
        values = self.members[0].recipe.values
        cells = Counter(member.recipe.model.cell for member in self.members)
        text = (
            f"{' and '.join(f'{count} {cell}' for cell, count in cells.items())} networks of width "
            f"{values.width}, batch {values.batch}, {values.epochs} epochs and "
            f"{values.negatives:.0%} of the negatives in each"
        )
        if short := [member.share for member in self.members if member.share < 1]:
            share = min(sum(short) / len(short), 0.99)
            text += f" ({len(short)} shortened to {share:.0%} of their steps)"
        return text


def workloads(settings: Settings, scale: Scale, folds: int) -> list[Workload]:
    share = 1 - 1 / folds if folds else 1
    rows, positives = round(share * scale.train_rows), round(share * scale.positives)
    scored = scale.rows - rows + round(min(settings.holdout * rows, MAX_VALIDATION_ROWS))
    return [Workload(positives, rows - positives, scored)] * max(folds, 1)


def plan_ensemble(
    settings: Settings,
    loads: list[Workload],
    speeds: Collection[Speed],
    seconds: float,
    workers: int,
) -> Ensemble:
    def speed_of(recipe: Recipe) -> Speed:
        cell, width = recipe.model.cell, recipe.model.width
        nearest = min(speeds, key=lambda speed: (speed.cell != cell, abs(speed.width - width)))
        return Speed(nearest.training, nearest.scoring, nearest.width, cell).at_width(width)

    slots = slots_in_rounds(settings, loads)
    scheduler = Scheduler(slots, workers := max(min(workers, len(slots)), 1))
    members, now = [], 0.0
    free_at = [(now, worker) for worker in range(workers)]
    while free_at:
        now, worker = heapq.heappop(free_at)
        task = scheduler.next_task(worker, seconds - now)
        if isinstance(task, Measure):
            scheduler.measured(worker, task, speed_of(task.recipe), seconds=0)
            heapq.heappush(free_at, (now, worker))
        elif isinstance(task, Train):
            training, scoring = task.slot.workload.seconds(task.job.recipe, task.job.speed)
            trained = min(training, max(task.seconds - scoring_reserve(scoring, task.seconds), 0))
            members.append(
                PlannedMember(task.slot.fit, task.job.recipe, trained / training, trained + scoring)
            )
            scheduler.trained(worker, task, task.job.speed)
            heapq.heappush(free_at, (now + trained + scoring, worker))
    return Ensemble(members, now)


def on_two_t4s(settings: Settings, folds: int) -> Ensemble:
    seconds = settings.budget - ASSUMED_PREPARATION_SECONDS
    return plan_ensemble(
        settings, workloads(settings, QUORA, folds), [ASSUMED_T4], seconds, workers=2
    )
