"""Members and the linear model to one set of scores and one cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from insincere.member import Member
from insincere.metrics import f1, sigmoid
from insincere.plan import LEAST_SHARE
from insincere.settings import Settings
from insincere.split import Scores
from insincere.threshold import Floats, best_cut

USUAL_WEIGHTS = (0.85, 0.25)  # of the networks' mean logit and the linear model's
USUAL_SPREAD = 0.15  # a small holdout moves the weights little; a large one decides them
CUT_LEAN = 0.9  # in cross-validation, a little below the expected cut lost least F1


@dataclass(frozen=True)
class Blend:
    scores: Scores  # chances, not logits
    threshold: float
    holdout_f1: float
    members: int
    linear_weight: float


def blend(
    linear: Scores | None, members: Sequence[Member], labels: NDArray[np.int8], settings: Settings
) -> Blend | None:
    """`labels` are the held-out rows'. The order in which members finished makes no difference."""
    members = sorted(members, key=lambda member: member.order.index)
    # A network that the clock barely let start must not take the linear model's place.
    least = LEAST_SHARE if linear and not settings.blend_linear else 0
    usable = any(member.order.watched and member.share_trained >= least for member in members)
    networks = [mean_of(members)] if usable else []
    linears = [linear] if linear and (settings.blend_linear or not networks) else []
    if not (parts := networks + linears):
        return None
    held, seen, test = (
        np.column_stack([*columns, np.ones(len(columns[0]))])
        for columns in zip(*((part.held, part.seen, part.test) for part in parts), strict=True)
    )
    weights = np.array([*(USUAL_WEIGHTS if len(parts) == 2 else [1.0]), 0.0])
    if len(parts) == 2 or settings.cut == "expected":
        weights = calibrated(weights, held, labels)
    scores = Scores(*(sigmoid(logits @ weights) for logits in (held, seen, test)))
    threshold = cut_for(scores, labels, settings)
    linear_weight = weights[-2] / weights[:-1].sum() if linears else 0.0
    held_f1 = f1(labels, scores.held >= threshold)
    return Blend(scores, threshold, held_f1, len(members) if networks else 0, float(linear_weight))


def mean_of(members: Sequence[Member]) -> Scores:
    """Each cell has an equal say, however quick. A member that the clock shortened has less."""
    watched = [member for member in members if member.order.watched]

    def mean(group: Sequence[Member], part: str) -> Floats:
        cells = np.array([member.order.recipe.network.cell for member in group])
        weights = np.array([member.share_trained for member in group])
        for cell in set(cells):
            weights[cells == cell] *= weights[cells == cell].max() / weights[cells == cell].sum()
        return np.asarray(np.average([getattr(one.scores, part) for one in group], 0, weights))

    return Scores(mean(watched, "held"), mean(watched, "seen"), mean(members, "test"))


def calibrated(usual: Floats, logits: Floats, labels: NDArray[np.int8]) -> Floats:
    """Logistic regression by Newton's method, drawn towards the `usual` weights."""
    pull = np.append(np.full(len(usual) - 1, USUAL_SPREAD**-2), 0.1)
    weights = usual
    for _ in range(25):
        chances = sigmoid(logits @ weights)
        slope = logits.T @ (chances - labels) + pull * (weights - usual)
        curvature = (logits.T * (chances * (1 - chances))) @ logits + np.diag(pull)
        step = np.linalg.solve(curvature, slope)
        weights = weights - step / max(1, np.abs(step).max())
        weights[:-1] = np.maximum(weights[:-1], 1e-3)  # never turn a ranking upside down
    return weights


def cut_for(scores: Scores, labels: NDArray[np.int8], settings: Settings) -> float:
    """The exact cut follows a few held-out rows' luck; the expected one uses every score."""
    if settings.cut == "exact":
        return best_cut(labels, scores.held)[0]
    chances = np.concatenate([scores.held, scores.test])
    return CUT_LEAN * best_cut(chances, chances)[0]
