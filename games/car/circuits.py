"""Real circuits as they are published, turned into the data of a track file.

A CSV file has a row for each point of the centre line: x, y, and the widths to its right and left.
DeepRacer's `.npy` has a row of the centre, the inner and the outer point, each as x and y.
"""

import csv
import io
import math
import re
import reprlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aig.core.errors import AigError, about
from aig.core.files import read_bytes, read_text
from aig.games.car.reading import MAX_BYTES, MAX_COORDINATE, MAX_ITEMS, MIN_WIDTH

Floats = NDArray[np.float64]
Row = tuple[int, list[str]]
"""A line's number, and its cells."""

SUFFIXES = (".csv", ".tsv", ".npy")

_COLUMNS = ("x", "y", "right", "left")
_DELIMITERS = ";\t|,"
"""The comma is last, since beside any other it is a decimal comma."""
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_GOOD_WIDTH = 6
_EXPECTED = "A circuit has the columns x_m, y_m, w_tr_right_m and w_tr_left_m."


def read_circuit(path: Path, scale: float) -> dict[str, Any]:
    if path.suffix.lower() == ".npy":
        content = read_bytes(path, "track", MAX_BYTES)
        with about(path):
            return _track(path.stem, _between_edges(content) * scale, scale)
    text = read_text(path, "track", MAX_BYTES)
    with about(path):
        return _track(path.stem, _centred(_table(text)) * scale, scale)


def _track(name: str, line: Floats, scale: float) -> dict[str, Any]:
    """From rows of x, y and width."""
    narrowest = line[:, 2].min()
    if narrowest < MIN_WIDTH:
        usual = np.median(line[:, 2])
        is_model = 0 < usual < _GOOD_WIDTH / 2
        advice = (
            f" For a model, try --set scale={scale * _GOOD_WIDTH / usual:.2g}." if is_model else ""
        )
        raise AigError(
            f"the road is {narrowest:.3g} wide at point {line[:, 2].argmin() + 1}, and a car needs"
            f" {MIN_WIDTH}.{advice}"
        )
    centre = line.round(3).tolist()
    track = {"name": name, "width": centre[0][2], "centre": centre}
    return track | {"laps": 1} if _is_circuit(line) else track


def _is_circuit(line: Floats) -> bool:
    """Whether its end is about as near to its start as one point is to the next."""
    steps = np.hypot(*np.diff(line[:, :2], axis=0).T)
    return len(line) > 3 and math.dist(line[0, :2], line[-1, :2]) <= 2 * steps.max()


def _checked(rows: Floats) -> Floats:
    if not 2 <= len(rows) <= MAX_ITEMS:
        raise AigError(f"a circuit has from 2 to {MAX_ITEMS:,} points, not {len(rows):,}.")
    if (is_wild := ~(abs(rows) <= MAX_COORDINATE)).any():
        raise AigError(
            f"point {is_wild.any(axis=1).argmax() + 1} has the value {rows[is_wild][0]:g}: all must"
            f" be numbers within ±{MAX_COORDINATE:,}."
        )
    return rows


# DeepRacer


def _between_edges(content: bytes) -> Floats:
    try:
        rows = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except Exception:  # a damaged header raises whatever parsing it as Python does
        raise AigError(
            "it is not an array of numbers that numpy has saved, or is cut off."
        ) from None
    if rows.dtype.kind not in "iuf" or rows.ndim != 2 or rows.shape[1] != 6:
        raise AigError(
            "a DeepRacer track has six numbers in a row (x and y of the centre, the inner and the"
            f" outer edge), but this is an array of {rows.dtype} with the shape {rows.shape}."
        )
    _, inner, outer = np.hsplit(_checked(rows.astype(np.float64)), 3)
    return np.column_stack([(inner + outer) / 2, np.hypot(*(outer - inner).T)])


# CSV


def _centred(table: Floats) -> Floats:
    """The published line need not be in the middle of the road, but ours must."""
    line, right, left = table[:, :2], table[:, 2], table[:, 3]
    # The direction is taken over a stretch as long as the road is wide, which evens out noise.
    step = np.hypot(*np.diff(line, axis=0).T).mean()
    reach = max(int(min(np.median(right + left) / 2 / max(step, 1e-9), len(line) / 8)), 1)
    indices = np.arange(len(line))
    ahead, behind = (
        line.take(indices + by, axis=0, mode="wrap" if _is_circuit(line) else "clip")
        for by in (reach, -reach)
    )
    dx, dy = (ahead - behind).T
    angle = np.arctan2(dy, dx)
    leftwards = np.column_stack([-np.sin(angle), np.cos(angle)])
    return np.column_stack([line + leftwards * (left - right)[:, None] / 2, right + left])


def _table(text: str) -> Floats:
    """Rows of x, y, right and left. Titles may stand above them, and comments anywhere."""
    rows = _rows(text)
    first = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        raise AigError(f"it has no row of four numbers. {_EXPECTED}")
    columns = _columns(rows[:first], rows[first])
    data = [row for row in rows[first:] if not _is_comment(row[1])]
    has_points = any("." in cell and _NUMBER.fullmatch(cell) for _, cells in data for cell in cells)
    return _checked(np.array([list(_numbers(row, columns, has_points)) for row in data]))


def _rows(text: str) -> list[Row]:
    lines = text.replace("\N{MINUS SIGN}", "-").split("\n")
    most = sum(bool(line.strip()) for line in lines) / 2
    delimiter = next(
        (each for each in _DELIMITERS if sum(each in line for line in lines) > most), " "
    )
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise AigError(f"line {reader.line_num} is not CSV: {error}.") from None
    return [row for row in rows if any(row[1])]


def _is_data(cells: Sequence[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= 2


def _is_comment(cells: Sequence[str]) -> bool:
    """A spreadsheet's errors, such as #REF!, begin as comments do."""
    return cells[0].startswith("#") and not (cells[0][1:2].isupper() and _is_data(cells))


def _columns(above: Sequence[Row], first: Row) -> list[int]:
    """Where x, y, right and left are: as a heading names them, or else in that order."""
    for number, cells in reversed(above):
        words = [re.findall("[a-z]+", cell.lower()) for cell in cells]
        found = [[index for index, each in enumerate(words) if name in each] for name in _COLUMNS]
        if all(len(each) == 1 for each in found):
            return [each[0] for each in found]
        if sum(map(bool, cells)) > 1 and any(found):
            name, places = next(
                each for each in zip(_COLUMNS, found, strict=True) if len(each[1]) != 1
            )
            how_many = "more than one column" if places else "no column"
            raise AigError(f"the heading in line {number} has {how_many} for {name}. {_EXPECTED}")
    number, cells = first
    filled = [index for index, cell in enumerate(cells) if cell]
    if len(filled) != len(_COLUMNS):
        raise AigError(f"line {number} has {len(filled)} values, and no heading. {_EXPECTED}")
    return filled


def _numbers(row: Row, columns: Sequence[int], has_points: bool) -> Iterator[float]:
    """In a file that has decimal points, the comma of 1,080 cannot be a decimal one."""
    number, cells = row
    for name, column in zip(_COLUMNS, columns, strict=True):
        cell = cells[column] if column < len(cells) else ""
        if not _NUMBER.fullmatch(cell) or (has_points and "," in cell):
            found = reprlib.repr(cell) if cell else "nothing"
            raise AigError(f"line {number} has {found} for {name}, where a plain number must be.")
        yield float(cell.replace(",", "."))
