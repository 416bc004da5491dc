"""A run's predictions against known answers."""

from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from insincere.metrics import f1
from insincere.questions import checked_ids, label_values
from insincere.settings import Settings
from insincere.table import read_table
from insincere.threshold import best_cut
from kernelpack.errors import KernelpackError


def score_run(run: Path, answers: Path, names: Settings) -> dict[str, float]:
    truth = read_table(answers, [names.id_column, names.label_column])
    label_of = dict(zip(checked_ids(truth).to_pylist(), label_values(truth), strict=True))
    submission = read_table(run / "submission.csv", [names.id_column, names.prediction_column])
    ids = submission.columns[0].to_pylist()
    if missing := [name for name in ids if name not in label_of]:
        raise KernelpackError(f"{answers} has no answer for the id {missing[0]!r}")
    labels = np.array([label_of[name] for name in ids])
    scores = np.array(read_table(run / "test_scores.csv", ["score"]).columns[0].cast("float64"))
    return {
        "f1": f1(labels, label_values(submission) == 1),
        "best_f1": best_cut(labels, scores)[1],
        "average_precision": float(average_precision_score(labels, scores)),
    }
