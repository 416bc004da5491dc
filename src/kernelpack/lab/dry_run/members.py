"""The kernel's own plan, played through at a given speed."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from insincere.plan import Load, Speed, choose_size, scoring_reserve, seconds_for_member
from insincere.recipe import Recipe, recipe_for
from insincere.settings import Settings

QUORA = Load(positives=80_810, negatives=1_225_312, scored=425_806)
# An assumption, not a measurement: 25 ms for a step of 512 rows.
ASSUMED_T4 = Speed(training=512 / 0.025, scoring=4 * 512 / 0.025, width=256)
ASSUMED_PREPARATION_SECONDS = 240


@dataclass(frozen=True)
class Ensemble:
    recipe: Recipe
    shares: list[float]  # of its steps that each member gets
    seconds_each: float
    seconds: float

    def __str__(self) -> str:
        if not self.shares:
            return "no member fits"
        network, phase = self.recipe.network, self.recipe.phases[-1]
        text = (
            f"{len(self.shares)} members of width {network.width}, batch {phase.batch}, "
            f"{phase.epochs} epochs, {self.recipe.negatives:.0%} of the negatives an epoch"
        )
        if short := [share for share in self.shares if share < 1]:
            text += f" ({len(short)} shortened to {sum(short) / len(short):.0%} of their steps)"
        return text


def plan_ensemble(
    settings: Settings, load: Load, speeds: Collection[Speed], seconds: float, workers: int
) -> Ensemble:
    def nearest(width: int) -> Speed:
        return min(speeds, key=lambda speed: abs(speed.width - width))

    workers = max(min(workers, settings.members), 1)
    size = choose_size(settings, load, nearest(load.ideal.width), seconds, workers)
    recipe = recipe_for(settings, size, 0)
    training, scoring = load.seconds(recipe, nearest(recipe.network.width))
    shares: list[float] = []
    used, each = 0.0, 0.0
    while turns := math.ceil((settings.members - len(shares)) / workers):
        allowed = seconds_for_member(training, scoring, seconds - used, turns, first=not shares)
        if allowed is None:
            break
        trained = min(training, max(allowed - scoring_reserve(scoring, allowed), 0))
        shares += [trained / training] * min(workers, settings.members - len(shares))
        used, each = used + trained + scoring, each or trained + scoring
    return Ensemble(recipe, shares, each, used)


def on_two_t4s(settings: Settings) -> Ensemble:
    seconds = settings.budget - ASSUMED_PREPARATION_SECONDS
    return plan_ensemble(settings, QUORA, [ASSUMED_T4], seconds, workers=2)
