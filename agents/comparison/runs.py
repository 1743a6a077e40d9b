"""Reading what `aig evolve` and `aig train` have left in their folders."""

import csv
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from aig.core.errors import AigError
from aig.core.files import read_text
from aig.core.json_files import parse_json

AXES = ("evaluations", "frames", "seconds", "generation")
CURVES = ("champion", "best", "mean")
HISTORY = "history.csv"
MAX_BYTES = 2**28
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")


@attrs.frozen(eq=False)
class StoredRun:
    folder: Path
    history: Mapping[str, NDArray[np.float64]]
    """By column."""
    game: str
    options: Any
    seed: Any
    scores: Mapping[str, float]
    """The champion's score in each test, by name. Empty if the run was killed."""
    champion_scale: str
    """What the history's column `champion` holds: a fitness, a rating, or rungs of the ladder."""


def read_runs(folder: Path) -> list[StoredRun]:
    """The run in a folder, or those in the folders in it."""
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise AigError(f"{folder} {problem}. Give the --out folder of `aig evolve`.")
    files = list(folder.glob(HISTORY)) or sorted(folder.glob(f"*/{HISTORY}"))
    if not files:
        raise AigError(f"{folder} holds no evolution: there is no {HISTORY} in it or its folders.")
    return [_read_run(file.parent) for file in files]


def _read_run(folder: Path) -> StoredRun:
    history, file = _read_history(folder / HISTORY), folder / "champion.json"
    champion = parse_json(read_text(file, "genome", MAX_BYTES), file)
    try:
        origin = champion["origin"]
        scores = {str(each["name"]): float(each["total"]) for each in origin.get("trials", ())}
        facts = str(champion["game"]), origin["options"], origin["seed"]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise AigError(f"{file} is not a champion as `aig evolve` writes it.") from None
    scale = "rungs" if "search" in champion else "rating" if "rating" in origin else "fitness"
    return StoredRun(folder, history, *facts, scores, scale)


def _read_history(file: Path) -> dict[str, NDArray[np.float64]]:
    """The columns. A spreadsheet may have saved a title, semicolons and decimal commas."""
    lines = read_text(file, "history", MAX_BYTES).lower().splitlines()
    above = next((at for at, line in enumerate(lines) if all(it in line for it in AXES)), 0)
    header, *lines = lines[above:]
    delimiter = max(",;\t", key=header.count)
    columns, cells = [*AXES, CURVES[0]], {}
    reader = csv.DictReader([header, *lines], delimiter=delimiter, restval="")
    try:
        reader.fieldnames = [name.strip() for name in reader.fieldnames or ()]
        if missing := [name for name in columns if name not in reader.fieldnames]:
            raise AigError(f"The first line of {file} does not name the column {missing[0]!r}.")
        columns += [name for name in CURVES[1:] if name in reader.fieldnames]
        for row in reader:
            if any(row[name].strip() for name in columns if name in CURVES):
                cells[f"{file}, line {above + reader.line_num}"] = [row[name] for name in columns]
    except csv.Error as error:
        raise AigError(f"{file} is not a table: {error}.") from None
    if not cells:
        raise AigError(f"{file} has no generations in it.")
    has_decimal_commas = delimiter != "," and any("," in "".join(row) for row in cells.values())
    rows = [[_number(it, has_decimal_commas, where) for it in row] for where, row in cells.items()]
    table = np.array(sorted(rows))  # a spreadsheet may have sorted it by another column
    return dict(zip(columns, table.T, strict=True))


def _number(text: str, has_decimal_commas: bool, where: str) -> float:
    if has_decimal_commas and "." in text and not _THOUSANDS.fullmatch(text.strip()):
        raise AigError(f"{where}: {text[:40]!r} has a decimal point, but others have commas.")
    try:
        number = float(text.replace(".", "").replace(",", ".") if has_decimal_commas else text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise AigError(f"{where}: expected a number, not {text[:40]!r}.")
    return number
