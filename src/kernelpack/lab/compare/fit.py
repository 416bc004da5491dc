"""What a comparison keeps of one arm on one fold with one seed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from insincere.features.embeddings.coverage import Coverage, coverage, unknown_word_counts
from insincere.pipeline.fit import Fit
from insincere.pipeline.stages import load_features
from insincere.prediction.decision import decide
from insincere.prediction.metrics import average_precision, f1, log_loss, logit, metric_figures
from insincere.prediction.outcome import score_tables
from insincere.prediction.run_record import MemberRecord
from timeguard import Problem


@dataclass(frozen=True)
class FitResult:
    fold: str
    figures: dict[str, float]
    threshold: float
    linear_weight: float
    members: list[MemberRecord]
    coverage: Coverage | None
    problems: list[Problem]
    fold_rows: list[int]
    fold_scores: list[float]
    validation: dict[str, list[Any]]  # the columns of train_scores.csv, for the fold's rows
    train: dict[str, list[Any]]  # and for a sample of the rows that it trained on


def result_of(fit: Fit) -> FitResult:
    """The threshold comes from validation rows within the other folds, as in a real run."""
    blend, split, labels, settings = fit.blend(), fit.split, fit.labels, fit.task.settings
    assert blend and fit.fold_name is not None
    rows = fit.splits.distinct(split.fold)
    scores, sample = blend.scores.fold[np.searchsorted(split.fold, rows)], blend.scores.train_sample
    metric, exact = fit.data.form.metric, settings.cut == "exact"
    decision = decide(labels[split.validation], blend.scores.validation, scores, metric, exact)
    flagged = decision.test_scores >= decision.threshold
    figures = metric_figures(labels[rows], scores, flagged)

    linear, features = fit.linear, load_features(fit.task)
    uses_linear = blend.weights.linear or any(
        one.job.recipe.values.negatives < 1 for one in fit.members
    )
    seconds = sum(member.seconds for member in fit.members) + (
        linear.seconds if linear and uses_linear else 0
    )
    unknown = unknown_word_counts(features.embeddings, features.tokens) if fit.members else None
    tables = score_tables(
        rows, scores, flagged, split, blend, decision.validation_threshold, unknown
    )
    validation, train = ({name: column.tolist() for name, column in one.items()} for one in tables)
    return FitResult(
        fold=fit.fold_name,
        figures=figures
        | {
            "f1_at_half": f1(labels[rows], scores >= 0.5),
            "average_precision": average_precision(labels[rows], scores),
            "loss_gap": figures["logloss"] - log_loss(labels[split.train_sample], logit(sample)),
            "seconds": seconds,
        },
        threshold=decision.validation_threshold,
        linear_weight=blend.weights.linear_share,
        members=sorted(fit.records, key=lambda member: member.index),
        coverage=coverage(features.embeddings, features.tokens) if fit.members else None,
        problems=[problem for run in fit.runs if run.report for problem in run.report.problems],
        fold_rows=split.fold.tolist(),
        fold_scores=blend.scores.fold.tolist(),
        validation=validation,
        train=train,
    )
