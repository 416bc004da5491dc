"""A CSV file as people save it, read as columns of text, with errors that name the line.

Python's own reader is used because it keeps every character and counts lines. pandas and Arrow
do neither.
"""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from insincere.data.csv_header import NOT_UTF_8, Header, find_header, text_of
from insincere.data.files import DataFile
from insincere.errors import UserError

ROWS_AT_ONCE = 500  # under the 700 new objects that set off the garbage collector
Block = tuple[list[list[str]], ArrayLike]  # rows, and the line on which each begins


@dataclass(frozen=True)
class Table:
    header: Header
    positions: list[int]  # of `columns` in the header
    columns: list[pa.StringArray]
    lines: NDArray[np.int64]  # on which each row begins
    long_rows: dict[int, list[str]]  # the lines of each row that has several, by its first

    def error(self, row: int, cause: str) -> UserError:
        return self.header.error(int(self.lines[row]), cause)


def read_table(file: DataFile, wanted: Sequence[str]) -> Table:
    """The `wanted` columns, without the rows in which all of them are blank."""
    header = find_header(file, wanted)
    reader = RowReader(header, [header.position(name) for name in wanted])
    parts: list[list[pa.StringArray]] = [[pa.array([], pa.string())] for _ in wanted]
    line_parts = [np.empty(0, np.int64)]
    try:
        for rows, first_lines in reader.blocks():
            line_parts.append(np.asarray(first_lines, np.int64))
            for part, position in zip(parts, reader.positions, strict=True):
                part.append(pa.array(list(map(itemgetter(position), rows)), pa.string()))
    except UnicodeDecodeError as error:
        with text_of(file, errors="replace") as text:
            line = next(number for number, line in enumerate(text, 1) if "\ufffd" in line)
        raise header.error(line, NOT_UTF_8) from error
    columns, lines = list(map(pa.concat_arrays, parts)), np.concatenate(line_parts)
    blank = np.flatnonzero(is_blank(columns[0]))
    for column in columns[1:]:
        blank = blank[is_blank(column.take(blank))]
    if len(blank):
        filled = np.bincount(blank, minlength=len(lines)) == 0
        columns, lines = [column.filter(filled) for column in columns], lines[filled]
    return Table(header, reader.positions, columns, lines, reader.long_rows)


def is_blank(column: pa.StringArray) -> NDArray[np.bool_]:
    return np.array(pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)), bool)


class RowReader:
    def __init__(self, header: Header, positions: list[int]) -> None:
        self.header, self.positions = header, positions
        self.long_rows: dict[int, list[str]] = {}

    def parse(self, lines: Iterator[str], strict: bool = False) -> Any:
        separator = self.header.separator
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    def blocks(self) -> Iterator[Block]:
        """Rows are looked at one by one only in a block that has an unusual one."""
        with text_of(self.header.file) as text:
            # The extra line makes a quotation mark that is left open run over a line's end.
            lines, same_lines = tee(chain(islice(text, self.header.line, None), ["\n"]))
            reader, lines_before = self.parse(lines), 0
            while rows := list(islice(reader, ROWS_AT_ONCE)):
                own_lines = list(islice(same_lines, reader.line_num - lines_before))
                first, lines_before = self.header.line + lines_before + 1, reader.line_num
                if len(own_lines) == len(rows) and {*map(len, rows)} == {len(self.header.cells)}:
                    yield rows, np.arange(first, first + len(rows))
                else:
                    yield self.checked_block(own_lines, first)

    def checked_block(self, lines: list[str], first: int) -> Block:
        reader, start = self.parse(iter(lines)), 0
        rows, first_lines = [], []
        for cells in reader:
            if reader.line_num > start + 1:
                self.check_quotes(lines[start : reader.line_num], first + start)
            if len(cells) != len(self.header.cells):
                cells = self.fitted(cells, first + start)
            rows.append(cells)
            first_lines.append(first + start)
            start = reader.line_num
        return rows, first_lines

    def check_quotes(self, lines: list[str], first: int) -> None:
        try:
            next(self.parse(iter(lines), strict=True))
        except csv.Error as error:
            raise self.header.error(first, "a quotation mark is not closed properly") from error
        self.long_rows[first] = lines

    def fitted(self, cells: list[str], line: int) -> list[str]:
        """A row may lack columns that nobody reads, or end with empty cells."""
        width, separator = len(self.header.cells), self.header.separator
        count = f"{len(cells)} cell{'s' * (len(cells) > 1)} under a header of {width}"
        if any(map(str.strip, cells[width:])):
            raise self.header.error(line, f"{count}; a text with {separator!r} needs quotes")
        if len(cells) <= max(self.positions) and any(map(str.strip, cells)):
            raise self.header.error(
                line, f"{count}; the row is cut short, or a text with a line break needs quotes"
            )
        return cells + [""] * (width - len(cells))
