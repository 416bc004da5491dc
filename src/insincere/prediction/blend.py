"""The members and the linear model of one split, to one set of probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from insincere.data.labels import LabelArray
from insincere.data.sample_submission import PROBABILITY_METRICS
from insincere.data.split import Floats, Scores
from insincere.prediction.calibration import fit_weights
from insincere.prediction.metrics import log_loss, logit, sigmoid
from insincere.settings import Settings
from insincere.training.gains import Gains
from insincere.training.member import Member
from insincere.training.plan import MIN_SHARE_OF_STEPS

USUAL_NETWORKS_WEIGHT, USUAL_LINEAR_WEIGHT = 0.85, 0.25


@dataclass(frozen=True)
class BlendWeights:
    """A row's score is the sigmoid of this weighted sum of logits."""

    members: list[float]
    linear: float
    bias: float

    def probabilities(self, members: Sequence[Floats], linear: Floats | None) -> Floats:
        total = sum(weight * logits for weight, logits in zip(self.members, members, strict=True))
        return sigmoid(
            np.asarray(total + (0 if linear is None else self.linear * linear) + self.bias)
        )

    @property
    def linear_share(self) -> float:
        return self.linear / (self.linear + sum(self.members))


@dataclass(frozen=True)
class Blend:
    members: list[Member]
    weights: BlendWeights
    scores: Scores  # those of labelled rows leave out the members that trained on them

    @property
    def encoder_weights(self) -> dict[str, float]:
        weights = np.array(self.weights.members)
        groups = by_encoder(self.members).items()
        return {cell: float(weights[places].sum()) for cell, places in groups}


def blend(
    linear: Scores | None, members: Sequence[Member], labels: LabelArray, settings: Settings
) -> Blend | None:
    """`labels` are the validation rows'. The order in which members finished plays no part."""
    members = usable_members(members, replaces_linear=bool(linear) and not settings.blend_linear)
    if members and not settings.blend_linear:
        linear = None
    if not members and not linear:
        return None
    validated = [member for member in members if member.job.validated]
    by_cell, linear_weight, bias = fit_blend(validated, linear, labels, settings)

    def weights_of(group: list[Member]) -> BlendWeights:
        return BlendWeights(member_weights(group, by_cell).tolist(), linear_weight, bias)

    def probabilities(group: list[Member], part: str) -> Floats:
        logits = [getattr(member.scores, part) for member in group]
        return weights_of(group).probabilities(logits, getattr(linear, part, None))

    scores = Scores(
        validation=probabilities(validated, "validation"),
        train_sample=probabilities(validated, "train_sample"),
        fold=probabilities(members, "fold"),
        test=probabilities(members, "test"),
    )
    return Blend(members, weights_of(members), scores)


def usable_members(members: Sequence[Member], replaces_linear: bool) -> list[Member]:
    """All or none. Without a validated member there is no telling what the others are worth."""
    # A network that the clock barely let start must not take the linear model's place.
    least = MIN_SHARE_OF_STEPS if replaces_linear else 0
    if any(member.job.validated and member.share_trained >= least for member in members):
        return sorted(members, key=lambda member: member.job.index)
    return []


def by_encoder(members: Sequence[Member]) -> dict[str, list[int]]:
    """The places of each encoder's members."""
    places: dict[str, list[int]] = {}
    for place, member in enumerate(members):
        places.setdefault(member.job.recipe.model.cell, []).append(place)
    return places


def member_weights(members: Sequence[Member], by_cell: Mapping[str, float]) -> Floats:
    """An encoder's members share its weight, and one that the clock shortened gets less of it.

    An encoder that was never validated gets the mean weight, at the others' expense.
    """
    weights = np.array([member.share_trained for member in members], float)
    for cell, places in by_encoder(members).items():
        usual = mean(by_cell.values()) * weights[places].max()
        weights[places] *= by_cell.get(cell, usual) / weights[places].sum()
    return weights * sum(by_cell.values()) / weights.sum() if members else weights


def fit_blend(
    validated: list[Member], linear: Scores | None, labels: LabelArray, settings: Settings
) -> tuple[dict[str, float], float, float]:
    """The weight of each encoder's mean logit, that of the linear model's, and the bias."""
    groups = by_encoder(validated)
    logits = np.array([member.scores.validation for member in validated])
    shares = np.array([member.share_trained for member in validated])
    columns = [np.average(logits[one], axis=0, weights=shares[one]) for one in groups.values()]
    # Until the validation rows say otherwise, the encoders count equally.
    usual = np.array([shares[one].max() for one in groups.values()])
    usual /= usual.sum()
    if linear:
        columns.append(linear.validation)
        usual = np.append(USUAL_NETWORKS_WEIGHT * usual, USUAL_LINEAR_WEIGHT if groups else 1)
    only_ranks = settings.cut == "exact" and settings.metric not in PROBABILITY_METRICS
    if only_ranks and len(columns) == 1:
        *weights, bias = 1.0, 0.0
    else:
        *weights, bias = fit_weights(usual, np.column_stack(columns), labels).tolist()
    return dict(zip(groups, weights, strict=False)), weights[-1] if linear else 0.0, bias


def gains_from(trial: Blend, labels: LabelArray) -> Gains | None:
    """`trial` blends validated members, and `labels` are the validation rows'."""
    if not trial.members:
        return None
    logits = np.array([member.scores.validation for member in trial.members])
    # The blend's bias takes care of a member that is higher on every row.
    scores = trial.scores.validation
    curvature = scores * (1 - scores)
    logits -= np.average(logits, axis=1, weights=curvature)[:, None]
    groups = [places for places in by_encoder(trial.members).values() if len(places) > 1]
    if not groups and len(logits) > 1:  # differences between encoders overstate chance, safely
        groups = [list(range(len(logits)))]
    variances = [logits[places].var(axis=0, ddof=1) for places in groups]
    loss = log_loss(labels, logit(scores))
    noise = float(np.mean(curvature * variances)) / 2 / loss if variances else None
    return Gains(trial.encoder_weights, noise)
