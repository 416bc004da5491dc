"""A run's predictions against known answers. Rows are matched by id."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from insincere.data.csv_table import Table, read_table
from insincere.data.files import DataFile, files_in
from insincere.data.ids import checked_ids
from insincere.data.labels import LabelArray, comparable, read_labels, usual_value
from insincere.data.sample_submission import default_form, number_in
from insincere.data.split import Floats, Rows
from insincere.pipeline.run_folder import ATTEMPT_FILE
from insincere.prediction.metrics import average_precision, metric_figures
from insincere.prediction.threshold import best_threshold
from kernelpack.errors import KernelpackError
from kernelpack.lab.run_record import read_record, stored_settings

NAMES = "id_column", "text_column", "label_column", "prediction_column", "positive_label"


def score_run(run: Path, answers: Path) -> dict[str, float]:
    """The run's own metric comes first."""
    record = read_record(run)
    if (run / ATTEMPT_FILE).exists():
        raise KernelpackError(
            f"the latest run in {run} has predicted nothing, and the files are an earlier run's; "
            f"delete {ATTEMPT_FILE} to score that one"
        )
    if record.threshold is None:
        raise KernelpackError(f"the run in {run} made no predictions")
    names = stored_settings(record.settings, *NAMES)
    truth = read_table(csv_file(answers), [names.id_column, names.label_column])
    ids, labels = checked_ids(truth), labels_in(truth, names.positive_label)
    if len(np.unique(labels)) < 2:
        raise KernelpackError(f"{answers} has one class only, so it cannot score a run")

    form = record.submission or default_form(record.label_names, names)
    submission = read_table(
        csv_file(run / "submission.csv"), [form.id_column, form.prediction_column]
    )
    submitted = rows_of(ids, submission, answers)
    if form.wants_probabilities:
        scores = probabilities_in(submission)[submitted]
        flagged = scores >= record.threshold
    else:
        table = read_table(csv_file(run / "test_scores.csv"), [names.id_column, "score"])
        scores = probabilities_in(table)[rows_of(ids, table, answers)]
        written = form.label_names[1] if len(form.columns) == 2 else "1"
        flagged = (
            read_labels(submission, 1, "" if form.label_names == ("0", "1") else written).values[
                submitted
            ]
            == 1
        )
    figures = metric_figures(labels, scores, flagged)
    return {
        record.metric: figures[record.metric],
        "f1": figures["f1"],
        "best_f1": best_threshold(labels, scores)[1],
        "average_precision": average_precision(labels, scores),
    }


def csv_file(path: Path) -> DataFile:
    if len(files := files_in(path)) != 1:
        raise KernelpackError(f"{path} must hold one CSV file")
    return files[0]


def labels_in(table: Table, positive_label: str) -> LabelArray:
    """Answers may have zeros and ones even where train.csv has words."""
    has_words = any(usual_value(text) is None for text in table.columns[1].unique().to_pylist())
    is_word = number_in(comparable(positive_label)) is None
    return read_labels(table, 1, positive_label if has_words or not is_word else "").values


def rows_of(ids: pa.StringArray, table: Table, answers: Path) -> Rows:
    """Where each of the answers' `ids` is in `table`, which must have those and no others."""
    own = checked_ids(table)
    if own.equals(ids):
        return np.arange(len(ids))
    for file, has, other in ((table.header.file, own, ids), (answers, ids, own)):
        if len(missing := other.filter(pc.invert(pc.is_in(other, has)))):
            raise KernelpackError(
                f"{file} lacks {len(missing):,} of the rows, such as the id {missing[0].as_py()!r}"
            )
    return np.asarray(pc.index_in(ids, own), np.intp)


def probabilities_in(table: Table) -> Floats:
    texts = table.columns[1].to_pylist()
    values = np.array(list(map(number_in, texts)), np.float64)  # None becomes NaN
    if len(bad := np.flatnonzero(~((values >= 0) & (values <= 1)))):
        raise table.error(bad[0], f"the score must lie between 0 and 1, not {texts[bad[0]][:40]!r}")
    return values
