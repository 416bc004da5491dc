"""A CSV file as people save it, read as columns of text, with errors that name the line."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from insincere.errors import UserError

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Layout:
    path: Path
    separator: str
    lines_above: int
    names: list[str]

    def records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header with its first line. Slow, so only errors come here."""
        csv.field_size_limit(2**31 - 1)
        with self.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            lines = islice(file, self.lines_above + 1, None)
            reader = csv.reader(
                lines, delimiter=self.separator, skipinitialspace=True, strict=strict
            )
            line = first = self.lines_above + 2
            try:
                for cells in reader:
                    yield line, cells
                    line = first + reader.line_num
            except csv.Error as error:
                raise self.error(line, "a quotation mark is not closed properly") from error

    def error(self, line: int, cause: str) -> UserError:
        return UserError(f"{self.path}, line {line}: {cause}")


@dataclass(frozen=True)
class Table:
    layout: Layout
    columns: list[pa.StringArray]
    record_numbers: NDArray[np.intp]
    places: list[int]  # of `columns` in the header

    def line(self, row: int) -> int:
        return next(islice(self.layout.records(), int(self.record_numbers[row]), None))[0]

    def error(self, row: int, cause: str) -> UserError:
        return self.layout.error(self.line(row), cause)


def read_table(path: Path, wanted: Sequence[str]) -> Table:
    """The `wanted` columns, without the rows in which all of them are blank."""
    layout = find_header(path, wanted)
    places = [layout.names.index(plain(name)) for name in wanted]
    blocks = [[pa.array(frame[place], pa.string()) for place in places] for frame in frames(layout)]
    columns = [pa.concat_arrays(parts)[1:] for parts in zip(*blocks, strict=True)]
    blank = np.arange(len(columns[0]))
    for column in columns:
        blank = blank[np.asarray(pc.equal(pc.utf8_trim_whitespace(column.take(blank)), ""))]
    filled = np.delete(np.arange(len(columns[0])), blank)
    if len(blank):
        columns = [column.take(filled) for column in columns]
    return Table(layout, columns, filled, places)


def plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())


def find_header(path: Path, wanted: Sequence[str]) -> Layout:
    """The first line and separator that name every wanted column."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = [line[:10_000] for line in islice(file, HEADER_WITHIN_LINES)]
    if not any(map(str.strip, head)):
        raise UserError(f"{path} is empty")
    if "\0" in head[0]:
        raise UserError(f"{path}, line 1: this is not UTF-8 text; save the file as CSV UTF-8")
    layouts = [
        Layout(path, separator, above, names_in(line, separator))
        for above, line in enumerate(head)
        for separator in SEPARATORS
    ]

    def likeness(layout: Layout) -> tuple[int, bool]:
        return sum(plain(name) in layout.names for name in wanted), len(layout.names) > 1

    layout = max(layouts, key=likeness)
    for name in wanted:
        if (count := layout.names.count(plain(name))) != 1:
            raise layout.error(
                layout.lines_above + 1,
                f"the header needs one column {name!r} and has {count} among {layout.names[:12]}; "
                "the settings id_column, text_column and label_column name the columns",
            )
    return layout


def names_in(line: str, separator: str) -> list[str]:
    return list(map(plain, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))


def frames(layout: Layout) -> Iterator[pd.DataFrame]:
    """The header and the rows under it, in blocks that fit the cache."""
    # pandas drops surplus cells from a block's first row unasked, so a spare column catches them.
    spare = len(layout.names)
    try:
        with layout.path.open(encoding="utf-8-sig", newline="") as file:
            for _ in range(layout.lines_above):
                file.readline()
            for frame in pd.read_csv(
                file, sep=layout.separator, names=range(spare + 1), dtype=object, na_filter=False,
                skip_blank_lines=False, skipinitialspace=True, chunksize=ROWS_AT_ONCE,
            ):  # fmt: skip
                if frame[spare].to_numpy().any():
                    raise pd.errors.ParserError("a row has more cells than the header")
                yield frame
    except UnicodeDecodeError as error:
        line = next(line for line, cells in layout.records() if "\ufffd" in "".join(cells))
        raise layout.error(line, "this is not UTF-8 text; save the file as CSV UTF-8") from error
    except pd.errors.ParserError as error:
        check_rows(layout)
        raise UserError(f"{layout.path}: {error}") from error


def check_rows(layout: Layout, least_cells: int = 0) -> None:
    """Refuse the first row with a stray quotation mark, or with too many or too few cells."""
    names = len(layout.names)
    for line, cells in layout.records(strict=True):
        count = f"{len(cells)} cell{'s' * (len(cells) > 1)} under a header of {names}"
        if len(cells) > names + 1 or any(cells[names:]):
            raise layout.error(line, f"{count}; a text with {layout.separator!r} needs quotes")
        if len(cells) < least_cells and any(map(str.strip, cells)):
            raise layout.error(line, f"{count}; a text with a line break needs quotes")
