"""A genome: the weights of a network that plays a game, and their form as JSON."""

import json
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, Self

import attrs

from aig.agents.neural.network import Network
from aig.core.errors import AigError, about, unknown
from aig.core.files import StrPath, check_header, header, write_atomically
from aig.core.game import AnyGame
from aig.core.learning import Architecture, Encoding
from aig.core.registry import find_game

FORMAT = 1
MAX_WEIGHT = 1e12

_FIELDS = {
    "game": str,
    "rules_version": int,
    "encoding": str,
    "shape": list,
    "activation": str,
    "output_activation": str,
    "bias": bool,
    "recurrent": bool,
    "weights": list,
}


def checked_weights(numbers: Iterable[Any]) -> tuple[float, ...]:
    weights = []
    for place, number in enumerate(numbers, start=1):
        if isinstance(number, bool) or not isinstance(number, int | float):
            raise AigError(f"Weight {place} is {reprlib.repr(number)}, which is not a number.")
        if not abs(number) <= MAX_WEIGHT:
            shown = "NaN" if number != number else reprlib.repr(number)
            raise AigError(f"Weight {place} is {shown}: it must be finite, within ±{MAX_WEIGHT:g}.")
        weights.append(float(number))
    return tuple(weights)


def find_encoding(game_type: type[AnyGame], name: str | None = None) -> Encoding:
    """One of a game's encodings: by default, its first."""
    if not game_type.encodings:
        raise AigError(f"{game_type.name} has no `encodings`, so no network can play it.")
    by_name = {encoding.name: encoding for encoding in game_type.encodings}
    family, _, size = (name or "").rpartition("-")
    sized = by_name[family].sized if family in by_name and name not in by_name else None
    if sized and size.isdecimal() and len(size) < 6:
        return sized(int(size))
    if name is not None and name not in by_name:
        raise unknown(f"{game_type.name} encoding", name, by_name)
    return game_type.encodings[0] if name is None else by_name[name]


@attrs.frozen
class Genome:
    game_type: type[AnyGame]
    encoding: Encoding = attrs.field(eq=lambda encoding: encoding.name, repr=lambda e: repr(e.name))
    architecture: Architecture
    weights: tuple[float, ...] = attrs.field(converter=checked_weights, repr=reprlib.repr)
    origin: Mapping[str, Any] = attrs.field(factory=dict, eq=False, repr=False)
    """Where it came from: the settings, seed and score of its run."""

    def __attrs_post_init__(self) -> None:
        network = self.network
        if len(self.weights) != network.size:
            raise AigError(
                f"A {network} network needs {network.size} weights, not {len(self.weights)}."
            )

    @property
    def network(self) -> Network:
        return Network.of(self.encoding, self.architecture)

    def to_json(self) -> dict[str, Any]:
        architecture = attrs.asdict(self.architecture)
        del architecture["hidden"]
        return {
            **header("genome", FORMAT),
            "game": self.game_type.name,
            "rules_version": self.game_type.rules_version,
            "encoding": self.encoding.name,
            "shape": list(self.network.shape),
            **architecture,
            "origin": dict(self.origin),
            "weights": list(self.weights),
        }

    @classmethod
    def from_json(
        cls, data: Any, game_type: type[AnyGame] | None = None, source: StrPath = "The genome"
    ) -> Self:
        """The inverse of `to_json`. A user's own game cannot be found by name, so pass it."""
        check_header(data, "genome", FORMAT, source)
        for key, kind in _FIELDS.items():
            if type(data.get(key)) is not kind:
                raise AigError(f"{source} is damaged: {key!r} is missing or of the wrong kind.")
        if game_type is not None and data["game"] != game_type.name:
            raise AigError(f"{source} is a genome for {data['game']!r}, not for {game_type.name}.")
        with about(source):
            return cls._build(data, game_type or find_game(data["game"]))

    @classmethod
    def _build(cls, data: Mapping[str, Any], game_type: type[AnyGame]) -> Self:
        if data["rules_version"] > game_type.rules_version:
            raise AigError(
                f"It is for version {data['rules_version']} of the rules of {game_type.name},"
                f" which is newer than the installed version {game_type.rules_version}."
            )
        encoding, shape = find_encoding(game_type, data["encoding"]), data["shape"]
        ends = [len(encoding.inputs), len(encoding.outputs)]
        if len(shape) < 2 or [shape[0], shape[-1]] != ends:
            raise AigError(
                f"Its shape is {reprlib.repr(shape)}, but the {encoding.name} encoding has"
                f" {ends[0]} inputs and {ends[1]} outputs."
            )
        architecture = Architecture(
            hidden=shape[1:-1],
            **{key: data[key] for key in ("activation", "output_activation", "bias", "recurrent")},
        )
        origin = data["origin"] if isinstance(data.get("origin"), dict) else {}
        return cls(game_type, encoding, architecture, data["weights"], origin)

    def save(self, path: StrPath) -> None:
        lines = [
            f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in self.to_json().items()
        ]
        write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
