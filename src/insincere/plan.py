"""Fitting members into the time that is left, from measured speed."""

import math
from dataclasses import dataclass

from insincere.recipe import SMALL, Recipe, Size, ideal_size, recipe_for
from insincere.settings import Settings

GOOD_ENSEMBLE = 10  # the leaders' gains levelled off near here
LEADERS_WIDTH = 128
LEAST_SHARE = 0.06  # a later member is not started for less of its steps than this
LEAST_EVEN_SHARE = 0.8
LEAST_SECONDS = 1.0


@dataclass(frozen=True)
class Speed:
    """Rows a second on one worker, for a network of this width."""

    training: float
    scoring: float
    width: int

    def at_width(self, width: int) -> "Speed":
        factor = (self.width / width) ** 1.5  # part of the work is linear in it, part quadratic
        return Speed(self.training * factor, self.scoring * factor, width)


@dataclass(frozen=True)
class Load:
    positives: int
    negatives: int
    scored: int  # rows that each member predicts

    @property
    def ideal(self) -> Size:
        return ideal_size(self.positives + self.negatives)

    def seconds(self, recipe: Recipe, speed: Speed) -> tuple[float, float]:
        """To train a whole member, and to score with it."""
        speed = speed.at_width(recipe.network.width)
        drawn = recipe.rows_drawn(self.positives, self.negatives)
        return drawn / speed.training, self.scored / speed.scoring


def choose_size(settings: Settings, load: Load, speed: Speed, seconds: float, workers: int) -> Size:
    """The ideal size if a good ensemble of it fits; narrower than the leaders only if none does."""

    def members_that_fit(size: Size) -> float:
        return workers * seconds / sum(load.seconds(recipe_for(settings, size, 0), speed))

    ideal = load.ideal
    leaders = ideal._replace(
        width=min(ideal.width, LEADERS_WIDTH), projection=min(ideal.projection, LEADERS_WIDTH)
    )
    thinned = leaders._replace(negatives=min(ideal.negatives, 0.3))
    for size in (ideal, leaders):
        if members_that_fit(size) >= min(GOOD_ENSEMBLE, settings.members):
            return size
    if members_that_fit(thinned) >= workers:
        return thinned
    return thinned._replace(width=SMALL.width)


def seconds_for_member(
    training: float, scoring: float, left: float, turns: int, first: bool
) -> float | None:
    """What the next of a worker's `turns` may take, or None if it is not worth starting.

    Near the end, time is divided evenly if that trims each member only a little. Otherwise
    members stay whole, and a short one takes what is left.
    """
    whole = training + scoring
    if left < 1.3 * scoring + max(0 if first else LEAST_SHARE * training, LEAST_SECONDS):
        return None
    rounds = math.ceil(left / whole - LEAST_SHARE)
    divide = 1 < rounds <= min(turns, 4) and left / rounds > LEAST_EVEN_SHARE * whole
    return left / rounds if divide else left


def scoring_reserve(scoring: float, allowed: float) -> float:
    """Room for a machine three times slower where that is cheap, and for some slack always."""
    return 0.3 + min(3 * scoring, 1.2 * scoring + 0.05 * allowed)
