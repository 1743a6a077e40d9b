"""A genome: the weights of a network that plays a game, and their form as JSON."""

import json
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypedDict

import attrs

from aig.agents.neural.blueprint import AnyBrain
from aig.agents.neural.graph import Graph, Topology, weights_of
from aig.agents.neural.graph_files import Genes, read_genes
from aig.agents.neural.network import MAX_WEIGHT, Network
from aig.agents.neural.own_encoding import OwnEncoding, names_file
from aig.agents.search.agents import MAX_SIMULATIONS
from aig.core.errors import AigError, about, unknown
from aig.core.files import StrPath, write_atomically
from aig.core.game import AnyGame
from aig.core.json_files import check_header, header
from aig.core.learning import (
    Architecture,
    Encoding,
    command_outputs,
    encodings_of,
    objection_to,
    other_commands,
)
from aig.core.registry import find_game, is_installed
from aig.core.schemas import conform
from aig.core.validation import require_whole

FORMAT = 3
"""Version 2 added grown networks and own encodings, and version 3 search. A genome is written in
the first version that can hold it, since stored results know it by its JSON."""


@attrs.frozen
class Search:
    """How a trained genome plays. Its network rates each command, and then each seat's chances."""

    simulations: int
    seats: int

    def __attrs_post_init__(self) -> None:
        require_whole("simulations", self.simulations, 0, MAX_SIMULATIONS)
        require_whole("seats", self.seats, 2, 1_000)


class _Common(TypedDict):
    game: str
    rules_version: int
    shape: list[Any]
    recurrent: bool


class _Dense(_Common):
    activation: str
    output_activation: str
    bias: bool
    weights: list[Any]


class _Search(TypedDict):
    simulations: int
    seats: int


class _Grown(_Common, Genes):
    pass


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


def find_encoding(game_type: type[AnyGame], name: str | Encoding | None = None) -> Encoding:
    """One of a game's encodings: by default, its first."""
    if isinstance(name, Encoding):
        return name
    if not game_type.encodings:
        raise AigError(
            f"{game_type.name} has no `encodings`, so no network can play it."
            " Give it one, or name your own with --encoding FILE.py:NAME."
        )
    by_name = {encoding.name: encoding for encoding in encodings_of(game_type)}
    family, _, size = (name or "").rpartition("-")
    sized = by_name[family].sized if family in by_name and name not in by_name else None
    if sized and size.isdecimal() and len(size) < 6:
        found = sized(int(size))
        return found if found.decode else attrs.evolve(found, outputs=by_name[family].outputs)
    if name is not None and name not in by_name:
        raise unknown(f"{game_type.name} encoding", name, by_name)
    return by_name[game_type.encodings[0].name if name is None else name]


def choose_encoding(game_type: type[AnyGame], name: str | None = None) -> Encoding:
    """As `find_encoding`, for a name that the user has given: it may be `FILE.py:NAME`."""
    return (
        OwnEncoding.load(name, game_type)
        if name and names_file(name)
        else find_encoding(game_type, name)
    )


def searching(hidden: Iterable[int]) -> Architecture:
    """The only kind of network that can guide a search."""
    return Architecture(hidden=tuple(hidden), activation="relu")


def outputs_of(
    game_type: type[AnyGame], encoding: Encoding, search: Search | None
) -> Sequence[str]:
    if search is None:
        return encoding.outputs
    others = (f"value, seat +{offset}" for offset in range(1, search.seats))
    return (*command_outputs(game_type), "value", *others)


def network_of(encoding: Encoding, architecture: Architecture | Topology) -> Network | Graph:
    if isinstance(architecture, Topology):
        return Graph(len(encoding.inputs), len(encoding.outputs), architecture)
    return Network.of(encoding, architecture)


@attrs.frozen
class Genome:
    game_type: type[AnyGame]
    encoding: Encoding = attrs.field(eq=lambda encoding: encoding.name, repr=lambda e: repr(e.name))
    architecture: Architecture | Topology
    weights: tuple[float, ...] = attrs.field(converter=checked_weights, repr=reprlib.repr)
    """For a network that NEAT has grown, these are its genes: `network.nodes` reads them."""
    origin: Mapping[str, Any] = attrs.field(factory=dict, eq=False, repr=False)
    """Where it came from: the settings, seed and score of its run."""
    search: Search | None = None

    def __attrs_post_init__(self) -> None:
        plan = self.architecture
        if self.search and not (isinstance(plan, Architecture) and plan == searching(plan.hidden)):
            raise AigError("To guide a search, a network needs ReLUs, biases and linear outputs.")
        object.__setattr__(self, "weights", self.network.checked(self.weights))

    @classmethod
    def from_layers(
        cls,
        game: AnyGame | type[AnyGame],
        layers: Iterable[Any],
        *,
        encoding: str | None = None,
        activation: str = "tanh",
        output_activation: str = "linear",
    ) -> Self:
        """A genome from (weights, biases) pairs, or from layers that have a `weight` and a `bias`.

        As in PyTorch, the weights have a row for each neuron, and the biases may be None.
        """
        from aig.agents.neural.layers import read_layers  # which needs numpy

        game_type = game if isinstance(game, type) else type(game)
        found = choose_encoding(game_type, encoding)
        hidden, weights = read_layers(layers, len(found.inputs), len(found.outputs))
        plan = Architecture(
            hidden=hidden, activation=activation, output_activation=output_activation
        )
        return cls(game_type, found, plan, weights)

    @property
    def network(self) -> Network | Graph:
        if isinstance(self.architecture, Architecture):
            return Network(len(self.encoding.inputs), len(self.outputs), self.architecture)
        return network_of(self.encoding, self.architecture)

    @property
    def outputs(self) -> Sequence[str]:
        """Their names."""
        return outputs_of(self.game_type, self.encoding, self.search)

    def objection(self, game: AnyGame) -> str | None:
        """Why it cannot play a game with its options, if it cannot."""
        if self.search:
            return other_commands(game) or self.encoding.objection(game)
        return objection_to(self.encoding, game)

    def brain(self) -> AnyBrain:
        """Its network at work: call that with the inputs to get the outputs."""
        return self.network.brain(self.weights)

    def describe(self) -> str:
        return self.network.describe(self.weights)

    def _repr_png_(self) -> bytes:
        """A notebook shows a genome as its network."""
        from aig.agents.neural.picture import network_scene
        from aig.display import picture_bytes

        return picture_bytes(network_scene(self))

    def to_json(self) -> dict[str, Any]:
        encoding = self.encoding
        named = encoding.to_json() if isinstance(encoding, OwnEncoding) else encoding.name
        is_plain = isinstance(named, str) and isinstance(self.architecture, Architecture)
        network = self.network.to_json(self.weights)
        long_lists: dict[str, Any] = {
            key: network.pop(key) for key in ("weights", "nodes", "connections") if key in network
        }
        return {
            **header("genome", 3 if self.search else 1 if is_plain else 2),
            "game": self.game_type.name,
            "rules_version": self.game_type.rules_version,
            "encoding": named,
            **network,
            **({"search": attrs.asdict(self.search)} if self.search else {}),
            "origin": dict(self.origin),
            **long_lists,
        }

    @classmethod
    def from_json(
        cls, data: Any, game_type: type[AnyGame] | None = None, source: StrPath = "The genome"
    ) -> Self:
        """The inverse of `to_json`. A user's own game cannot be found by name, so pass it."""
        is_plain = check_header(data, "genome", FORMAT, source) == 1
        with about(f"{source} is damaged"):
            if is_plain or type(data.get("encoding")) is not dict:
                conform(data.get("encoding"), str, "'encoding'")
            data = conform(data, _Grown) if _is_grown(data) else conform(data, _Dense)
        if game_type is not None and data["game"] != game_type.name:
            raise AigError(f"{source} is a genome for {data['game']!r}, not for {game_type.name}.")
        if game_type is None and not is_installed(data["game"]):
            raise AigError(
                f"{source} is a genome for {data['game']!r}, which is not an installed game."
                " Name its file with --game FILE; from Python, pass its class."
            )
        with about(source):
            return cls._build(data, game_type or find_game(data["game"]))

    @classmethod
    def _build(cls, data: Any, game_type: type[AnyGame]) -> Self:
        if data["rules_version"] > game_type.rules_version:
            raise AigError(
                f"It is for version {data['rules_version']} of the rules of {game_type.name},"
                f" which is newer than the installed version {game_type.rules_version}."
            )
        named, shape = data["encoding"], data["shape"]
        is_own = isinstance(named, dict)
        encoding = OwnEncoding.from_json(named) if is_own else find_encoding(game_type, named)
        stored = conform(data.get("search"), _Search, "'search'") if data["version"] > 2 else None
        search = Search(stored["simulations"], stored["seats"]) if stored else None
        ends = [len(encoding.inputs), len(outputs_of(game_type, encoding, search))]
        if len(shape) < 2 or [shape[0], shape[-1]] != ends:
            raise AigError(
                f"Its shape is {reprlib.repr(shape)}, but the {encoding.name} encoding has"
                f" {ends[0]} inputs and {ends[1]} outputs."
            )
        origin = data["origin"] if isinstance(data.get("origin"), dict) else {}
        if _is_grown(data):
            topology = Topology(recurrent=data["recurrent"])
            return cls(game_type, encoding, topology, weights_of(read_genes(data)), origin)
        architecture = Architecture(
            hidden=shape[1:-1],
            **{key: data[key] for key in ("activation", "output_activation", "bias", "recurrent")},
        )
        return cls(game_type, encoding, architecture, data["weights"], origin, search)

    def save(self, path: StrPath) -> None:
        write_atomically(path, self.to_text())

    def to_text(self) -> str:
        """The content of its file."""
        lines = [
            f"  {json.dumps(key)}: {_laid_out(key, value)}" for key, value in self.to_json().items()
        ]
        return "{\n" + ",\n".join(lines) + "\n}\n"


def _is_grown(data: Mapping[str, Any]) -> bool:
    return data["version"] > 1 and "weights" not in data


def _laid_out(key: str, value: Any) -> str:
    """A line for each node and each connection."""
    if key in ("nodes", "connections") and value:
        return "[\n" + ",\n".join(f"    {json.dumps(each)}" for each in value) + "\n  ]"
    return json.dumps(value)
