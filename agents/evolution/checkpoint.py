"""A run's whole state, and its file: an npz of arrays, one of which is JSON."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple, Self, get_type_hints

import attrs
import numpy as np
from numpy.typing import NDArray

from aig.agents.evolution.league import SelfPlayLeague
from aig.agents.evolution.optimisers.scores import Floats
from aig.core.errors import AigError, about
from aig.core.files import check_header, header, parse_json, read_bytes, write_atomically
from aig.core.schemas import conform

FORMAT = 2
FILE_NAME = "checkpoint.npz"
MAX_BYTES = 2**31

_FACTS = ("game", "rules_version", "options", "seed", "settings", "ends")
_ARRAYS = ("hall", "hall_fitness", "contenders", "mirror")
_OPTIMISER, _LEAGUE = "optimiser/", "league/"


class Generation(NamedTuple):
    """A row of the history. `evaluations`, `frames` and `seconds` count from the run's start."""

    generation: int
    best: float
    mean: float
    champion: float
    """The champion's fitness on the validation matches or, in pure self-play, its rating."""
    evaluations: int
    frames: int
    seconds: float


@attrs.define(eq=False)
class Checkpoint:
    game: str
    rules_version: int
    options: dict[str, Any]
    seed: int
    settings: dict[str, Any]
    ends: list[int]
    """How many inputs and outputs its networks have. Empty in a checkpoint of version 1."""
    optimiser: dict[str, NDArray[Any]]
    hall: Floats
    """The best genomes on the validation matches, best first."""
    hall_fitness: Floats
    contenders: Floats
    """The best of recent generations, which have yet to play the validation matches."""
    league: SelfPlayLeague
    """The opponents in self-play."""
    mirror: Floats
    """What was measured when the league's latest member played itself."""
    history: list[Generation]

    def save(self, path: Path) -> None:
        facts = {**header("checkpoint", FORMAT), **{name: getattr(self, name) for name in _FACTS}}
        arrays: dict[str, Any] = {
            "facts": np.frombuffer(json.dumps(facts).encode(), np.uint8),
            "history": np.array(self.history, float).reshape(-1, len(Generation._fields)),
            **{name: getattr(self, name) for name in _ARRAYS},
            **{_LEAGUE + name: array for name, array in attrs.asdict(self.league).items()},
            **{_OPTIMISER + name: array for name, array in self.optimiser.items()},
        }
        np.savez(content := io.BytesIO(), **arrays)
        write_atomically(path, content.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = _read_arrays(path)
        try:
            facts = parse_json(arrays["facts"].tobytes().decode(), path)
            if check_header(facts, "checkpoint", FORMAT, path) == 1:
                league, arrays["mirror"] = (
                    SelfPlayLeague.unrated(arrays["past_champions"]),
                    np.zeros(0),
                )
            else:
                league = SelfPlayLeague(**_under(_LEAGUE, arrays))
            facts.setdefault("ends", [])
            with about(f"{path} is damaged"):
                for name in _FACTS:
                    conform(facts.get(name), get_type_hints(cls)[name], repr(name))
            return cls(
                **{name: facts[name] for name in _FACTS},
                **{name: arrays[name] for name in _ARRAYS},
                optimiser=_under(_OPTIMISER, arrays),
                league=league,
                history=[
                    Generation(
                        int(number), best, mean, champion, int(evaluations), int(frames), seconds
                    )
                    for number, best, mean, champion, evaluations, frames, seconds in arrays[
                        "history"
                    ].tolist()
                ],
            )
        except AigError:
            raise
        except (KeyError, TypeError, ValueError):
            raise AigError(f"{path} is not a whole aig checkpoint: a part is missing.") from None


def _under(prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _read_arrays(path: Path) -> dict[str, Any]:
    content = io.BytesIO(read_bytes(path, "checkpoint", MAX_BYTES))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise AigError(f"{path} unpacks to more than {MAX_BYTES // 2**30} GiB.")
            return {
                name.removesuffix(".npy"): np.load(
                    io.BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
            }
    except AigError:
        raise
    except Exception as error:  # zipfile and numpy each fail in many ways
        raise AigError(
            f"The checkpoint {path} is damaged or cut off ({error}). It is left as it is;"
            " `--start` can take the run's champion.json into a new folder."
        ) from None
