"""A stratified cut of the user's download, with just the vectors that it needs."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from insincere.budget import Guard
from insincere.questions import Questions
from insincere.settings import Settings
from insincere.spellings import spellings
from insincere.split import Rows, stratified
from insincere.submission import csv_text, replace_files
from insincere.tokens import RULES, split_into_words
from insincere.vector_files import VectorFile
from insincere.vector_scan import blocks_of, scan
from kernelpack.errors import KernelpackError


def cut_rows(questions: Questions, train_rows: int, test_rows: int, seed: int) -> tuple[Rows, Rows]:
    """Both parts come from train.csv, so that the test rows have answers."""
    labels, random = questions.labels, np.random.default_rng(seed)
    if train_rows + test_rows > len(labels):
        raise KernelpackError(
            f"cannot cut {train_rows:,} + {test_rows:,} rows from {len(labels):,} labelled ones; "
            "lower --train or --test"
        )
    rows = np.arange(len(labels))
    test = stratified(labels, rows, test_rows, random)
    return stratified(labels, np.setdiff1d(rows, test), train_rows, random), test


def write_rows(
    folder: Path, questions: Questions, train: Rows, test: Rows, names: Settings
) -> None:
    def columns(rows: Rows, *wanted: str) -> str:
        sources = {
            names.id_column: questions.ids,
            names.text_column: questions.texts,
            names.label_column: pa.array(questions.labels),
        }
        return csv_text({name: sources[name].take(rows).to_pylist() for name in wanted})

    files = {
        "train.csv": columns(train, names.id_column, names.text_column, names.label_column),
        "test.csv": columns(test, names.id_column, names.text_column),
        "answers.csv": columns(test, names.id_column, names.label_column),
    }
    replace_files(folder, files)


def write_vectors(folder: Path, files: Iterable[VectorFile], texts: pa.StringArray) -> None:
    """Every word that any preset could look up, in each file's own format."""
    words = {word for rule in RULES.values() for word in split_into_words(texts, rule)[0]}
    wanted = {form.encode() for word in words for form in spellings(word)}
    (folder / "embeddings").mkdir(parents=True, exist_ok=True)
    for file in files:
        found = scan(file, blocks_of(file), set(wanted), Guard())
        if found.loss:
            raise KernelpackError(found.loss)
        shape = b"%b" + b" %.6g" * file.dimensions + b"\n"
        with (folder / "embeddings" / file.name).open("wb") as out:
            out.write(b"%d %d\n" % (len(found.words), file.dimensions))
            for word, vector in zip(found.words, found.vectors(), strict=True):
                out.write(
                    word + b" " + vector.tobytes() if file.binary else shape % (word, *vector)
                )
