"""The blends of a run's splits, to its decision and to the tables of its labelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from insincere.data.folds import Splits
from insincere.data.labels import LabelArray
from insincere.data.split import Floats, Rows, Split
from insincere.prediction.blend import Blend
from insincere.prediction.decision import Decision, decide

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Outcome:
    blends: Sequence[Blend]
    decision: Decision
    validation_rows: Rows
    validation_scores: Floats
    out_of_fold: dict[str, Any] | None  # the fold and the score of every training row

    @property
    def networks(self) -> int:
        return sum(len(blend.members) for blend in self.blends)

    @property
    def linear_share(self) -> float:
        return float(np.mean([blend.weights.linear_share for blend in self.blends]))

    @property
    def encoder_shares(self) -> dict[str, float]:
        """With `linear_share`, they add up to 1."""
        shares: dict[str, float] = {}
        for blend in self.blends:
            total = (blend.weights.linear + sum(blend.weights.members)) * len(self.blends)
            for cell, weight in blend.encoder_weights.items():
                shares[cell] = shares.get(cell, 0) + weight / total
        return shares


def outcome_of(
    blends: Sequence[Blend], splits: Splits, labels: LabelArray, metric: str, cut: str
) -> Outcome:
    """With folds, every distinct text is a validation row, which is plenty for the exact rule."""
    test = np.mean([blend.scores.test for blend in blends], axis=0)
    rows, scores, out_of_fold = splits.splits[0].validation, blends[0].scores.validation, None
    if splits.fold_names:
        folds = zip(splits.fold_names, splits.splits, blends, strict=True)
        out_of_fold = out_of_fold_columns(
            {name: (split.fold, blend.scores.fold) for name, split, blend in folds}
        )
        rows = splits.distinct(np.arange(len(labels)))
        scores = out_of_fold["score"][rows]
    exact = cut == "exact" or bool(splits.fold_names)
    return Outcome(
        blends, decide(labels[rows], scores, test, metric, exact), rows, scores, out_of_fold
    )


def score_tables(
    rows: Rows,
    scores: Floats,
    flags: NDArray[np.bool_],
    split: Split,
    blend: Blend,
    threshold: float,
    unknown_words: NDArray[np.int16] | None,
) -> tuple[Columns, Columns]:
    """The two parts of train_scores.csv: validation `rows`, and a sample of trained ones."""

    def table(part: str, rows: Rows, scores: Floats, flags: NDArray[np.bool_]) -> Columns:
        unknown = {} if unknown_words is None else {"unknown_words": unknown_words[rows]}
        parts = np.full(len(rows), part, object)
        return {
            "row": rows,
            "part": parts,
            "score": scores,
            **unknown,
            "flagged": flags.astype(np.int8),
        }

    sample = blend.scores.train_sample
    return table("validation", rows, scores, flags), table(
        "train", split.train_sample, sample, sample >= threshold
    )


def stacked(tables: Sequence[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def out_of_fold_columns(folds: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> dict[str, Any]:
    """The columns of oof_scores.csv that follow the ids, from each fold's rows and scores."""
    count = sum(np.size(rows) for rows, _ in folds.values())
    names, scores = np.empty(count, object), np.zeros(count)
    for name, (rows, own) in folds.items():
        names[np.asarray(rows)], scores[np.asarray(rows)] = name, own
    return {"fold": names, "score": scores}
