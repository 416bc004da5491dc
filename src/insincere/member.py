"""What a worker is asked to train, and what it sends back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from insincere.plan import Speed
from insincere.recipe import Recipe
from insincere.settings import Settings
from insincere.split import Scores, Split


@dataclass(frozen=True)
class Order:
    index: int
    recipe: Recipe
    seed: int
    watched: bool  # it keeps off the held-out rows, so they can judge it
    speed: Speed | None = None


@dataclass(frozen=True)
class Lesson:
    """The rows to learn from, and the linear model's logit for every row, if it has one."""

    split: Split
    linear: NDArray[np.float64] | None


@dataclass(frozen=True)
class Member:
    order: Order
    scores: Scores
    epochs: list[dict[str, float]]
    share_trained: float  # of the recipe's steps
    schedule_reached: float  # 1 once the learning-rate schedule has run to its end
    rows_trained: int
    training_seconds: float
    speed: Speed


def order_for(
    settings: Settings, recipe: Recipe, index: int, speed: Speed | None = None, attempt: int = 0
) -> Order:
    seed = int(np.random.SeedSequence([settings.seed, index, attempt]).generate_state(1)[0] // 2)
    # The exact cut is that of the very blend submitted, so then every member must be watched.
    watched = settings.cut == "exact" or settings.watched is None or index < settings.watched
    return Order(index, recipe, seed, watched, speed)
