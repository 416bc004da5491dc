"""A member is one network of the ensemble: what a worker is asked to train, and what comes back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from insincere.data.split import Scores
from insincere.models.recipe import Recipe
from insincere.settings import Settings
from insincere.training.plan import Speed

Weights = list[NDArray[np.float32]]
USUAL_TRIAL_SIZE = 4


def trial_size(settings: Settings) -> int:
    """The first members, which take the encoders in turn and decide what later ones are."""
    return settings.watched or USUAL_TRIAL_SIZE


@dataclass(frozen=True)
class TrainingJob:
    index: int  # among the members of its split; it decides the encoder and the seed
    recipe: Recipe
    speed: Speed
    attempt: int = 0  # gives another seed, in case the first led to NaN

    @property
    def validated(self) -> bool:
        """Whether it keeps off the validation rows, so that they can judge it."""
        settings = self.recipe.model.settings
        # The exact threshold is that of the very blend submitted, so it needs every member.
        return settings.cut == "exact" or settings.watched is None or self.index < settings.watched

    def seed(self, split_seed: int) -> int:
        sequence = np.random.SeedSequence([split_seed, self.index, self.attempt])
        return int(sequence.generate_state(1)[0] // 2)


@dataclass(frozen=True)
class Member:
    job: TrainingJob
    scores: Scores  # logits; there are none for labelled rows that it trained on
    weights: Weights  # with trained word vectors last, if there are any
    epochs: list[dict[str, float]]
    share_trained: float  # of the recipe's steps
    last_rate_share: float  # the last step's learning rate, as a share of the peak
    schedule_reached: float
    rows_trained: int
    training_seconds: float
    seconds: float
    speed: Speed
