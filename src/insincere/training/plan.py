"""Fitting members into the time that is left, from measured speed."""

import math
from dataclasses import dataclass

from insincere.models.recipe import SMALL, Recipe, SizeDefaults, defaults_for, recipe_for
from insincere.settings import Settings

GOOD_ENSEMBLE = 10  # the competition's leaders saw their gains level off near here
LEADERS_WIDTH = 128
FEWEST_NEGATIVES = 0.15
# With the first share of its steps a network is nearly as good as a whole one, and with the second
# as good as a whole one of half the width.
NEARLY_WHOLE, EVEN_WITH_NARROW = 0.75, 0.6
COST_EXPONENT = 1.5  # part of a network's work is linear in its width, and part quadratic

MIN_SHARE_OF_STEPS = 0.06  # a later member is not started for less than this
MIN_TRAINING_SECONDS = 1.0
SCORING_SLACK = 1.3
# Among the last few members, time is divided evenly if each keeps this share of it.
MAX_EVEN_ROUNDS, MIN_EVEN_SHARE = 4, 0.8

# The time kept for a member's predictions allows for a machine that turns this much slower, if
# that takes only a small share of the member's time. It always allows for a little.
WORST_SLOWDOWN, USUAL_SLOWDOWN, RESERVE_SHARE, RESERVE_SECONDS = 3, 1.2, 0.05, 0.3


@dataclass(frozen=True)
class Speed:
    """Rows a second on one worker, for a network of this width."""

    training: float
    scoring: float
    width: int
    cell: str = ""

    def at_width(self, width: int) -> "Speed":
        factor = (self.width / width) ** COST_EXPONENT
        return Speed(self.training * factor, self.scoring * factor, width, self.cell)


@dataclass(frozen=True)
class Workload:
    positives: int
    negatives: int
    scored: int  # the rows that each member predicts

    @property
    def rows(self) -> int:
        return self.positives + self.negatives

    def seconds(self, recipe: Recipe, speed: Speed) -> tuple[float, float]:
        """To train a whole member, and to score with it."""
        speed = speed.at_width(recipe.model.width)
        drawn = recipe.rows_drawn(self.positives, self.negatives)
        return drawn / speed.training, self.scored / speed.scoring


def affordable_defaults(
    settings: Settings, workload: Workload, speed: Speed, seconds: float, workers: int
) -> SizeDefaults:
    """The size that suits the rows if a good ensemble of it fits, and else a cheaper one."""

    def members_that_fit(defaults: SizeDefaults) -> float:
        recipe = recipe_for(settings, defaults, speed.cell)
        return workers * seconds / sum(workload.seconds(recipe, speed))

    ideal = defaults_for(settings, workload.rows)
    if settings.size or ideal.size == SMALL.size:
        return ideal
    if members_that_fit(ideal) >= min(GOOD_ENSEMBLE, settings.members):
        return ideal
    narrower = ideal._replace(width=min(ideal.width, LEADERS_WIDTH))
    if members_that_fit(narrower) >= NEARLY_WHOLE * workers:
        return narrower
    thinned = narrower._replace(negatives=FEWEST_NEGATIVES)
    if members_that_fit(thinned) >= EVEN_WITH_NARROW * workers:
        return thinned
    return thinned._replace(width=SMALL.width)


def seconds_for_member(
    training: float, scoring: float, left: float, members_left: int, first: bool
) -> float | None:
    """What a worker's next member may take, or None if it is not worth starting.

    Near the end, time is divided evenly if that trims each member only a little. Otherwise
    members stay whole, and a short one takes what is left.
    """
    least_training = max(0 if first else MIN_SHARE_OF_STEPS * training, MIN_TRAINING_SECONDS)
    if left < SCORING_SLACK * scoring + least_training:
        return None
    whole = training + scoring
    rounds = math.ceil(left / whole - MIN_SHARE_OF_STEPS)
    if 1 < rounds <= min(members_left, MAX_EVEN_ROUNDS) and left / rounds > MIN_EVEN_SHARE * whole:
        return left / rounds
    return left


def scoring_reserve(scoring: float, allowed: float) -> float:
    affordable = USUAL_SLOWDOWN * scoring + RESERVE_SHARE * allowed
    return RESERVE_SECONDS + min(WORST_SLOWDOWN * scoring, affordable)
