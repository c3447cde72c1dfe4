"""Read the CSV files that benchmarks take as arguments, as people really save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

SEPARATORS = ",;\t|"

NumberedRow = tuple[int, list[str]]


class TableError(SystemExit):
    """An unreadable table. Uncaught, it prints its message and exits with status 1."""


def read_table(path: str | Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The named columns of every row under the header, with surrounding spaces removed."""
    text = _read_text(path)
    separator, header_line, header = _find_header(path, text, columns)
    positions = {column: _position(path, header, column) for column in columns}
    table = []
    for line, cells in _rows_below(path, text, separator, header_line):
        _check_width(path, line, cells, header, needed=max(positions.values()) + 1)
        table.append({column: cells[position] for column, position in positions.items()})
    if not table:
        raise TableError(f"{path}: there are no rows under the header")
    return table


def _read_text(path: str | Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TableError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TableError(f"{path}: the file is not UTF-8; save it as CSV UTF-8") from error


def _find_header(path: str | Path, text: str, columns: Sequence[str]) -> tuple[str, int, list[str]]:
    """The first line that names every column, and the separator under which it does."""
    wanted = {_heading(column) for column in columns}
    for number, line in enumerate(text.split("\n"), start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            header = [_heading(cell) for cell in cells]
            if wanted <= set(header):
                return separator, number, header
    raise TableError(
        f"{path}: no header row names the columns {', '.join(columns)} "
        "(separated by commas, semicolons, tabs or bars)"
    )


def _heading(cell: str) -> str:
    return " ".join(cell.replace("_", " ").replace("-", " ").casefold().split())


def _position(path: str | Path, header: list[str], column: str) -> int:
    if header.count(_heading(column)) > 1:
        raise TableError(f"{path}: the header names the column {column} twice")
    return header.index(_heading(column))


def _rows_below(
    path: str | Path, text: str, separator: str, header_line: int
) -> Iterator[NumberedRow]:
    body = io.StringIO("".join(io.StringIO(text).readlines()[header_line:]))
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for row in reader:
            cells = [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in row]
            if any(cells):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"{path}, line {line}: {error}; check its quotation marks") from error


def _check_width(
    path: str | Path, line: int, cells: list[str], header: list[str], needed: int
) -> None:
    if len(cells) < needed:
        raise TableError(f"{path}, line {line}: {len(cells)} of the header's {len(header)} cells")
    if any(cells[len(header) :]):
        raise TableError(
            f"{path}, line {line}: more cells than the header's {len(header)}; "
            "put quotation marks around text that holds the separator"
        )
