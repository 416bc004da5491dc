"""One arm on one fold with one seed: a whole small run, with the fold as its test set."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.metrics import average_precision_score

from insincere.budget import Guard
from insincere.coverage import coverage, unknown_counts
from insincere.devices import Device
from insincere.ensemble import blend
from insincere.jobs import Jobs, resident_trainer
from insincere.member import Lesson, order_for
from insincere.metrics import f1, log_loss
from insincere.recipe import ideal_size, recipe_for
from insincere.results import describe
from insincere.settings import Settings
from insincere.split import MOST_HELD, Rows, make_split


@dataclass(frozen=True)
class Fit:
    settings: Settings
    folds: int
    fold: int
    repeat: int


def run_fit(fit: Fit, test: Rows, jobs: Jobs, device: Device, guard: Guard) -> dict[str, Any]:
    """The cut comes from rows held out within the training folds, as in a real run."""
    labels = np.asarray(jobs.shelf.get("labels"))
    seed = (fit.settings.seed + fit.repeat) * fit.folds + fit.fold
    settings = replace(fit.settings, seed=seed)
    train = np.setdiff1d(np.arange(len(labels)), test)
    split = make_split(labels, train, test, settings.holdout, seed)
    recipes = [recipe_for(settings, ideal_size(len(train)), n) for n in range(settings.members)]
    for recipe in recipes:  # compiling is paid once a worker, so it is no arm's time
        resident_trainer(jobs, device).engine(recipe.network)

    started = time.monotonic()
    needs_linear = settings.blend_linear or not recipes or recipes[0].negatives < 1
    lesson = Lesson(split, jobs.linear(split, guard) if needs_linear else None)
    members = [
        resident_trainer(jobs, device).train(order_for(settings, recipe, index), lesson, guard)
        for index, recipe in enumerate(recipes)
    ]
    linear = None if lesson.linear is None else split.scores(lesson.linear)
    result = blend(linear, members, labels[split.held], settings)
    assert result
    scores = result.scores
    kept = slice(MOST_HELD // fit.folds)
    shown = np.random.default_rng(seed).permutation(len(test))[kept]
    rows = np.concatenate([test[shown], split.seen])
    unknown = {"unknown_words": unknown_counts(jobs.features(), rows)} if recipes else {}
    return {
        "figures": {
            "f1": f1(labels[test], scores.test >= result.threshold),
            "f1_at_half": f1(labels[test], scores.test >= 0.5),
            "average_precision": float(average_precision_score(labels[test], scores.test)),
            "loss_gap": loss(labels[test], scores.test) - loss(labels[split.seen], scores.seen),
            "seconds": time.monotonic() - started,
        },
        "coverage": coverage(jobs.features()) if recipes else None,
        "threshold": result.threshold,
        "linear_weight": result.linear_weight,
        "members": [describe(member, str(device), 0) for member in members],
        "rows": {
            "row": rows.tolist(),
            "part": ["validation"] * len(shown) + ["train"] * len(split.seen),
            "score": np.append(scores.test[shown], scores.seen).tolist(),
            **unknown,
        },
    }


def loss(labels: NDArray[np.int8], chances: NDArray[np.float64]) -> float:
    return log_loss(labels, logit(np.clip(chances, 1e-7, 1 - 1e-7)))
