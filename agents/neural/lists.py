"""Bare lists of numbers, as text from anywhere or as `.npy`."""

import io
import math
import re
import reprlib
from typing import Any

from aig.core.errors import AigError

NPY_MAGIC = b"\x93NUMPY"

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.I | re.A)
_QUOTED = re.compile(r'"([^"\n]*)"')


def _tidy(text: str) -> str:
    """Without comments, typographic minus signs, or the quotes that a spreadsheet adds."""
    text = re.sub(r"(?m)^(# .*|sep=.)$", "", text).replace("−", "-")
    return _QUOTED.sub(lambda cell: _unquoted(cell[1]), text)


def _unquoted(cell: str) -> str:
    return cell.replace(",", ".") if cell.count(",") == 1 and "." not in cell else cell


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def looks_numeric(text: str) -> bool:
    """Whether text is meant as a list of numbers, even if there are mistakes in it."""
    words = _words(_tidy(text[:10_000]).replace("[", " ").replace("]", " "))
    return len(words) >= 10 and sum(bool(_NUMBER.fullmatch(w)) for w in words) > 0.9 * len(words)


def readings(text: str) -> list[list[float]]:
    """The lists that text can be read as: with commas as decimal marks, and as separators."""
    text = _tidy(text)
    found = []
    if "," in text and "." not in text:
        decimals = _words(text.replace(",", "."))
        if all(_NUMBER.fullmatch(word) and not word.endswith(".") for word in decimals):
            found.append([float(word) for word in decimals])
    if not (found and ";" in text):
        words = _words(text)
        for place, word in enumerate(words, start=1):
            if not _NUMBER.fullmatch(word):
                raise AigError(f"Item {place} is {reprlib.repr(word)}, which is not a number.")
        found.append([float(word) for word in words])
    return found


def read_npy(content: bytes) -> Any:
    """The numbers in a `.npy` file: a list, or a list of lists where it has several rows."""
    import numpy as np  # slow to import, and only this kind of file needs it

    file, form = io.BytesIO(content), np.lib.format
    try:
        major, _ = form.read_magic(file)
        read_header = form.read_array_header_1_0 if major == 1 else form.read_array_header_2_0
        shape, _, dtype = read_header(file)
    except Exception:  # numpy parses the header as Python, which fails in many ways
        raise AigError("Its .npy header is damaged or cut off.") from None
    if dtype.kind not in "fiu":
        raise AigError(f"It holds {dtype} values, not real numbers.")
    if (
        not 0 < math.prod(shape) * dtype.itemsize <= len(content) - file.tell()
        or min(shape or [1]) < 0
    ):
        raise AigError("It is empty or cut off.")
    array = np.atleast_1d(np.load(io.BytesIO(content), allow_pickle=False).squeeze())
    return array.astype(float).tolist()
