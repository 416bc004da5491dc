"""A stratified cut of the user's download, with just the vectors that it needs."""

from collections.abc import Iterable
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np
import pyarrow as pa

from insincere.data.csv_header import find_header
from insincere.data.csv_table import read_table
from insincere.data.duplicates import first_rows
from insincere.data.files import DataFile
from insincere.data.questions import Questions
from insincere.data.sample_submission import with_columns
from insincere.data.split import Rows, stratified, without_texts_of
from insincere.features.cleaning import CLEANING_STEPS
from insincere.features.embeddings.formats import VectorFile
from insincere.features.embeddings.scan import Scan, blocks_of, scan
from insincere.features.embeddings.spellings import spellings
from insincere.features.token_rules import TOKEN_RULES
from insincere.features.tokens import cleaned, split_into_words
from insincere.prediction.submission import csv_text
from insincere.settings import Settings
from kernelpack.errors import KernelpackError
from timeguard import Guard, replace_files


def cut_rows(questions: Questions, train_rows: int, test_rows: int, seed: int) -> tuple[Rows, Rows]:
    """Both parts come from train.csv, so that the test rows have answers. They share no text."""
    labels, random = questions.labels, np.random.default_rng(seed)
    rows, firsts = np.arange(len(labels)), first_rows(questions.texts[: len(labels)])
    if train_rows + test_rows > len(labels) or test_rows >= np.sum(firsts == rows):
        raise KernelpackError(
            f"cannot cut {train_rows:,} + {test_rows:,} rows from {len(labels):,} labelled ones; "
            "lower --train or --test"
        )
    test = stratified(labels, rows[firsts == rows], test_rows, random)
    return stratified(labels, without_texts_of(test, rows, firsts), train_rows, random), test


def write_rows(
    folder: Path,
    questions: Questions,
    train: Rows,
    test: Rows,
    names: Settings,
    sample: DataFile | None,
) -> None:
    """`sample` is the download's sample submission, whose form the cut's then has."""
    ids = {names.id_column: questions.ids}
    texts = ids | {names.text_column: questions.texts}
    labels = {names.label_column: pa.array(questions.label_names).take(questions.labels)}
    folds = {names.fold_column: questions.fold_names} if names.fold_column else {}

    def table(columns: dict[str, pa.StringArray], rows: Rows) -> str:
        return csv_text({name: column.take(rows) for name, column in columns.items()})

    files = {
        "train.csv": table(texts | labels | folds, train),
        "test.csv": table(texts, test),
        "answers.csv": table(ids | labels, test),
    }
    if sample:
        form = with_columns(
            find_header(sample, [names.id_column]), questions.label_names, names, Guard()
        )
        examples = read_table(sample, [form.id_column, form.prediction_column]).columns[1].unique()
        values = np.resize(examples.to_pylist() or ["0"], len(test))
        columns = dict.fromkeys(form.columns, values) | {form.id_column: questions.ids.take(test)}
        files["sample_submission.csv"] = csv_text(columns)
    replace_files(folder, files)


def write_vectors(
    folder: Path, files: Iterable[VectorFile], texts: pa.StringArray, settings: Settings
) -> None:
    """Every word that any preset or cleaning step could look up, in each file's own format."""
    steps = {"", settings.cleaning, ",".join(CLEANING_STEPS), *CLEANING_STEPS}
    versions = pa.concat_arrays(
        [cleaned(texts, replace(settings, cleaning=step)) for step in steps]
    )
    words = {
        word for rule in TOKEN_RULES.values() for word in split_into_words(versions, rule).words
    }
    wanted = {form.encode() for word in words for form in spellings(word)}
    with ThreadPool() as pool:  # inflating is most of the work, and it frees the interpreter
        for found in pool.imap(lambda one: scan(one, blocks_of(one), set(wanted), Guard()), files):
            if found.problem:
                raise KernelpackError(found.problem.message)
            write_found(folder, found)


def write_found(folder: Path, found: Scan) -> None:
    file = found.file
    # Two files of one name keep the folders that tell them apart.
    parts = (part for part in Path(file.name).parts[-2:] if part != "..")
    path = folder.joinpath("embeddings", *parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    shape = b"%b" + b" %.6g" * file.dimensions + b"\n"
    with path.open("wb") as out:
        out.write(b"%d %d\n" % (len(found.words), file.dimensions))
        for word, vector in zip(found.words, found.vectors(), strict=True):
            out.write(word + b" " + vector.tobytes() if file.binary else shape % (word, *vector))
