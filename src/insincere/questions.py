"""The training and test questions, checked. Ids and text stay text."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from insincere.errors import UserError
from insincere.inputs import Inputs
from insincere.settings import Settings
from insincere.table import Table, check_rows, read_table

LEAST_ROWS, LEAST_OF_A_CLASS = 50, 5
MOST_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Questions:
    """Training rows first, then test rows; only the former have labels."""

    ids: pa.StringArray
    texts: pa.StringArray
    labels: NDArray[np.int8]

    def facts(self) -> dict[str, Any]:
        return {
            "train_rows": len(self.labels),
            "positives": int(self.labels.sum()),
            "test_rows": len(self.ids) - len(self.labels),
            "fingerprint": self.fingerprint(),
        }

    def fingerprint(self) -> str:
        """Of the training rows' content, so the same however the file was saved."""
        digest = hashlib.sha256(self.labels.tobytes())
        for column in (self.ids, self.texts):
            offsets = np.frombuffer(column.buffers()[1], np.int32, len(self.labels) + 1)
            digest.update(offsets.tobytes())
            digest.update(column.buffers()[2][: offsets[-1]])
        return digest.hexdigest()[:16]


def read_questions(inputs: Inputs, settings: Settings) -> Questions:
    columns = [settings.id_column, settings.text_column]
    train = read_table(inputs.train, [*columns, settings.label_column])
    labels = checked_labels(train)
    test = read_table(inputs.test, columns)
    if not len(test.record_numbers):
        raise UserError(f"{inputs.test} has no rows under its header")
    return Questions(
        ids=pa.concat_arrays([checked_ids(train), checked_ids(test)]),
        texts=pa.concat_arrays([checked_texts(train), checked_texts(test)]),
        labels=labels,
    )


def first(flags: pa.BooleanArray) -> int | None:
    row: int = pc.index(flags, True).as_py()
    return row if row >= 0 else None


def checked_ids(table: Table) -> pa.StringArray:
    ids = pc.utf8_trim_whitespace(table.columns[0])
    if (row := first(pc.equal(ids, ""))) is not None:
        raise table.error(row, "the id is empty")
    if (row := first(pc.equal(ids, table.layout.names[table.places[0]]))) is not None:
        raise table.error(row, "the header is repeated")
    codes = np.asarray(ids.dictionary_encode().indices)  # equal to the row, up to the first repeat
    if len(repeats := np.flatnonzero(codes != np.arange(len(codes)))):
        row = int(repeats[0])
        cause = f"duplicate id {ids[row].as_py()!r}, first seen on line {table.line(codes[row])}"
        raise table.error(row, cause)
    return ids


def checked_texts(table: Table) -> pa.StringArray:
    texts = table.columns[1]
    if (row := first(pc.greater(pc.utf8_length(texts), MOST_CHARACTERS))) is not None:
        raise table.error(row, f"the text is over the limit of {MOST_CHARACTERS:,} characters")
    # pandas lets two things pass: a stray quotation mark that swallows the rows after it, and a
    # row that ends before its text, such as a footer.
    like_a_row = rf"[\r\n]\S+\{table.layout.separator}"
    suspects = pc.or_(pc.match_substring_regex(texts, like_a_row), pc.equal(texts, ""))
    if first(suspects) is not None:
        check_rows(table.layout, least_cells=table.places[1] + 1)
    return texts


def label_values(table: Table) -> NDArray[np.int8]:
    """Of the last column. A spreadsheet may have written 1 as 1.0 or 1,00."""
    encoded = table.columns[-1].dictionary_encode()
    values = []
    for code, text in enumerate(encoded.dictionary.to_pylist()):
        whole, _, decimals = text.strip().replace(",", ".").partition(".")
        if whole not in ("0", "1") or decimals.strip("0"):
            row = pc.index(encoded.indices, code).as_py()
            raise table.error(row, f"the label must be 0 or 1, not {text[:40]!r}")
        values.append(int(whole))
    return np.array(np.take(values, encoded.indices), np.int8)


def checked_labels(table: Table) -> NDArray[np.int8]:
    labels, path = label_values(table), table.layout.path
    if len(labels) < LEAST_ROWS:
        raise UserError(f"{path} has too few rows: {len(labels)}, and training needs {LEAST_ROWS}")
    for label, count in enumerate(np.bincount(labels, minlength=2)):
        if count < LEAST_OF_A_CLASS:
            cause = f"too few rows labelled {label}" if count else "one class only"
            raise UserError(
                f"{path} has {cause}: {count} rows have the label {label}, "
                f"and training needs {LEAST_OF_A_CLASS} of each"
            )
    return labels
