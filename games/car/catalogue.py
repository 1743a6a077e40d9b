"""What the option `track` may say, and the tracks that it stands for."""

import functools
import json
import os
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from aig.core.errors import AigError, unknown
from aig.core.files import StrPath, parse_json, read_text, spelling_hint
from aig.games.car.generator import generate
from aig.games.car.reading import MAX_BYTES, MAX_NAME, read_track
from aig.games.car.track import Track

COURSES = ("meadow", "circuit", "canyon", "boulders", "hairpins", "gauntlet")
"""The built-in tracks, from easy to hard."""
ALL, RANDOM = "all", "random"
DRAWN_NUMBERS = range(1_000_000, 1_000_000_000)
"""Those that `random` draws from. The lower ones are thus never met by training on it."""
MAX_TRACKS = 10_000

_FOLDER = Path(__file__).parent / "courses"
_NUMBERED = re.compile(r"random:([0-9]{1,18})(?:-([0-9]{1,18}))?")

OneTrack = StrPath | Mapping[str, Any]
Tracks = OneTrack | Sequence[OneTrack]


class Entry(NamedTuple):
    """One scenario. With neither a `track` nor a `number`, each match draws its own."""

    name: str
    portable: str | dict[str, Any]
    """A value of the option that means this entry on any machine."""
    track: Track | None = None
    number: int | None = None


def find_tracks(option: Tracks) -> tuple[Entry, ...]:
    """The scenarios that the option names, each with a name of its own."""
    parts = option if isinstance(option, list | tuple) else [option]
    entries = list(islice((entry for part in parts for entry in _entries(part)), MAX_TRACKS + 1))
    if not entries:
        raise AigError("The option track names no track.")
    if len(entries) > MAX_TRACKS:
        raise AigError(f"That is too many tracks: the limit is {MAX_TRACKS:,}.")
    return tuple(_told_apart(entries))


def _told_apart(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Drop repeats, and number a user's track whose name another has."""
    taken = {entry.name for entry in entries if isinstance(entry.portable, str)}
    for entry in {json.dumps(entry.portable): entry for entry in entries}.values():
        if isinstance(entry.portable, dict) and entry.name in taken:
            numbered = (f"{entry.name[: MAX_NAME - 8]} ({copy})" for copy in count(2))
            name = next(each for each in numbered if each not in taken)
            entry = _inline({**entry.portable, "name": name}, name)
        taken.add(entry.name)
        yield entry


def _entries(part: object) -> Iterator[Entry]:
    if isinstance(part, Mapping):
        yield _inline(part, "the track")
    elif isinstance(part, os.PathLike):
        yield from _files(Path(part))
    elif not isinstance(part, str):
        raise AigError(f"track must be a name, a path or a dict, not {reprlib.repr(part)}.")
    elif "," in part and not os.path.exists(part):  # noqa: PTH110 (this one never raises)
        for each in part.split(","):
            yield from _entries(each.strip())
    elif part:
        yield from _named(part)


def _named(text: str) -> Iterator[Entry]:
    name = text.strip().lower()
    if name == RANDOM:
        yield Entry(RANDOM, RANDOM)
    elif name == ALL or name in COURSES:
        yield from (Entry(each, each, course(each)) for each in COURSES if name in (ALL, each))
    elif name.startswith(f"{RANDOM}:"):
        yield from (Entry(f"{RANDOM}:{n}", f"{RANDOM}:{n}", number=n) for n in _numbers(name))
    elif "\0" not in text and (re.search(r"[./\\]", text) or spelling_hint(text)):
        yield from _files(Path(os.path.expanduser(text)))  # noqa: PTH111
    else:
        raise AigError(f"{unknown('track', text, (*COURSES, ALL, RANDOM))} Or give a file's path.")


def _numbers(name: str) -> range:
    found = _NUMBERED.fullmatch(name)
    if found and (numbers := range(int(found[1]), int(found[2] or found[1]) + 1)):
        return numbers
    raise AigError(f"Write generated tracks as random:7 or random:1-100, not {name!r}.")


def _files(path: Path) -> Iterator[Entry]:
    for file in _tracks_in(path) if os.path.isdir(path) else [path]:  # noqa: PTH112
        data = parse_json(read_text(file, "track", MAX_BYTES), file)
        if isinstance(data, dict) and data.get("name") in (None, ""):
            data["name"] = file.stem
        yield _inline(data, str(file))


def _tracks_in(folder: Path) -> list[Path]:
    """A folder's JSON files or, as in an unpacked zip, those of the folders in it."""
    for pattern in ("*.[jJ][sS][oO][nN]", "*/*.[jJ][sS][oO][nN]"):
        files = sorted(
            each
            for each in folder.glob(pattern)
            if not any(
                name.startswith((".", "__MACOSX")) for name in each.relative_to(folder).parts
            )
        )
        if files:
            return files
    raise AigError(f"The folder {folder} has no track files, whose names end in .json.")


def _inline(data: Any, source: str) -> Entry:
    try:
        text = json.dumps(dict(data) if isinstance(data, Mapping) else data)
    except (TypeError, ValueError, RecursionError) as error:
        raise AigError(
            f"A track must be JSON data, of numbers, lists and dicts: {error}."
        ) from None
    track = _parsed(text, source)
    return Entry(track.name, json.loads(text), track)


@functools.lru_cache(maxsize=64)
def _parsed(text: str, source: str) -> Track:
    return read_track(parse_json(text, source), source)


@functools.cache
def course(name: str) -> Track:
    file = _FOLDER / f"{name}.json"
    return read_track(parse_json(read_text(file, "track"), file), name)


@functools.lru_cache(maxsize=512)
def generated(number: int) -> Track:
    return read_track(generate(number), f"{RANDOM}:{number}")
