"""neat-python's JSON export of a feed-forward network as an entrant. This needs no neat-python."""

import graphlib
import math
import reprlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from aig.agents.neural.genome import find_encoding
from aig.core.agent import Agent
from aig.core.errors import AigError, about, unknown
from aig.core.files import parse_json, read_text
from aig.core.fingerprints import fingerprint
from aig.core.game import AnyGame
from aig.core.learning import Encoding
from aig.core.view import StateView

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _clip(z: float, limit: float = 60.0) -> float:
    return max(-limit, min(limit, z))


def _median(terms: list[float]) -> float:
    ordered, middle = sorted(terms), len(terms) // 2
    return (ordered[middle] + ordered[~middle]) / 2 if terms else 0.0


# The scales and limits are neat-python's: its sigmoid, for one, is five times as steep as usual.
ACTIVATIONS: Mapping[str, Callable[[float], float]] = {
    "abs": abs,
    "clamped": lambda z: _clip(z, 1.0),
    "cube": lambda z: z**3,
    "elu": lambda z: z if z > 0 else math.exp(z) - 1,
    "exp": lambda z: math.exp(_clip(z)),
    "gauss": lambda z: math.exp(-5 * _clip(z, 3.4) ** 2),
    "hat": lambda z: max(0.0, 1 - abs(z)),
    "identity": float,
    "inv": lambda z: 1 / z if z else 0.0,
    "lelu": lambda z: z if z > 0 else 0.005 * z,
    "log": lambda z: math.log(max(1e-7, z)),
    "relu": lambda z: max(0.0, z),
    "selu": lambda z: _SELU_SCALE * z if z > 0 else _SELU_SCALE * _SELU_ALPHA * (math.exp(z) - 1),
    "sigmoid": lambda z: 1 / (1 + math.exp(-_clip(5 * z))),
    "sin": lambda z: math.sin(_clip(5 * z)),
    "softplus": lambda z: 0.2 * math.log(1 + math.exp(_clip(5 * z))),
    "square": lambda z: z**2,
    "tanh": lambda z: math.tanh(_clip(2.5 * z)),
}
AGGREGATIONS: Mapping[str, Callable[[list[float]], float]] = {
    "max": lambda terms: max(terms, default=0.0),
    "maxabs": lambda terms: max(terms, key=abs, default=0.0),
    "mean": lambda terms: sum(terms) / len(terms) if terms else 0.0,
    "median": _median,
    "min": lambda terms: min(terms, default=0.0),
    "product": math.prod,
    "sum": sum,
}


class _Node(NamedTuple):
    activation: str
    aggregation: str
    bias: float
    response: float
    links: list[tuple[int, float]]
    """Each is the key of a node that feeds this one, and its weight."""


class NeatNetwork:
    """Computes what the exported network's `activate` did."""

    def __init__(self, data: Any) -> None:
        try:
            _require_feed_forward(data)
            self.inputs = [_key(each) for each in data["topology"]["input_keys"]]
            self.outputs = [_key(each) for each in data["topology"]["output_keys"]]
            computed = [each for each in data["nodes"] if _key(each["id"]) not in self.inputs]
            nodes = {each["id"]: _node(each) for each in computed}
            for link in data["connections"]:
                self._connect(nodes, link)
            feeders = {key: [source for source, _ in node.links] for key, node in nodes.items()}
            order = list(graphlib.TopologicalSorter(feeders).static_order())
        except graphlib.CycleError:
            raise AigError("Its connections form a loop, so it is not feed-forward.") from None
        except KeyError as error:
            raise AigError(f"It is damaged: {error} is missing.") from None
        except TypeError:
            raise AigError("It is damaged: it is not laid out as neat-python exports.") from None
        self._nodes = {key: nodes[key] for key in order if key in nodes}

    def __call__(self, inputs: Sequence[float]) -> list[float]:
        values = dict.fromkeys(self.outputs, 0.0) | dict(zip(self.inputs, inputs, strict=True))
        for key, (activation, aggregation, bias, response, links) in self._nodes.items():
            total = AGGREGATIONS[aggregation]([values[source] * weight for source, weight in links])
            values[key] = ACTIVATIONS[activation](bias + response * total)
        return [values[key] for key in self.outputs]

    def _connect(self, nodes: Mapping[int, _Node], link: Any) -> None:
        source, target = _key(link["from"]), _key(link["to"])
        if target not in nodes or not (source in nodes or source in (*self.inputs, *self.outputs)):
            raise AigError(f"Its connection from {source} to {target} ends at no node.")
        if link["enabled"]:
            nodes[target].links.append((source, _number(link, "weight")))


def _require_feed_forward(data: Any) -> None:
    if str(data["format_version"]).partition(".")[0] != "1":
        version = reprlib.repr(data["format_version"])
        raise AigError(f"It has neat-python's format {version}, and aig reads format 1.")
    if data["network_type"] != "feedforward":
        kind = reprlib.repr(data["network_type"])
        raise AigError(f"It is a {kind} network, and only feed-forward ones can be entrants.")


def _node(data: Any) -> _Node:
    activation = _function(data, "activation", ACTIVATIONS)
    aggregation = _function(data, "aggregation", AGGREGATIONS)
    return _Node(activation, aggregation, _number(data, "bias"), _number(data, "response"), [])


def _function(node: Any, kind: str, known: Mapping[str, object]) -> str:
    name = str(node[kind]["name"])
    if node[kind]["custom"]:
        raise AigError(f"Its {kind} {name!r} is a custom function, which the file does not hold.")
    if name not in known:
        raise unknown(kind, name, known)
    return name


def _key(value: object) -> int:
    if type(value) is not int:
        raise AigError(f"A node's key must be a whole number, not {reprlib.repr(value)}.")
    return value


def _number(data: Any, name: str) -> float:
    if type(data[name]) not in (int, float) or not abs(data[name]) < 1e300:
        raise AigError(f"A {name} must be a finite number, not {reprlib.repr(data[name])}.")
    return float(data[name])


class NeatAgent(Agent[Any]):
    """Plays by a NEAT network. Each file gets a subclass."""

    network: ClassVar[NeatNetwork]
    encoding: ClassVar[Encoding]

    def decide(self, state_view: StateView[Any], dt: float) -> Any:
        sight = state_view.sight
        return self.encoding.decode(self.network(self.encoding.encode(sight)), sight)


def read_neat_agent(path: Path, game: AnyGame) -> type[NeatAgent] | None:
    """The registry's reader for neat-python's exports."""
    try:
        text = read_text(path, "network") if path.suffix.lower() == ".json" else ""
    except AigError:
        return None
    if '"network_type"' not in text or '"format_version"' not in text:
        return None
    data = parse_json(text, path)
    with about(path):
        network = NeatNetwork(data)
        notes = data["metadata"] if isinstance(data.get("metadata"), dict) else {}
        if notes.get("game", game.name) != game.name:
            raise AigError(f"It is a network for {notes['game']!r}, not for {game.name}.")
        encoding = _encoding(type(game), network, notes.get("encoding"))
    members: dict[str, Any] = {"network": network, "encoding": encoding, "game_type": type(game)}
    content = fingerprint(path)
    members |= {"_data_fingerprint": lambda: content, "__module__": __name__}
    return type(path.stem, (NeatAgent,), members)


def _encoding(game_type: type[AnyGame], network: NeatNetwork, name: object) -> Encoding:
    """The encoding of this name or, without one, the only one of the network's size."""
    named = find_encoding(game_type, None if name is None else str(name))
    offered = game_type.encodings if name is None else [named]
    sizes = {each.name: (len(each.inputs), len(each.outputs)) for each in offered}
    inputs, outputs = len(network.inputs), len(network.outputs)
    fitting = [each for each in offered if sizes[each.name] == (inputs, outputs)]
    if not fitting:
        wanted = " or ".join(f"{size[0]} and {size[1]} ({each})" for each, size in sizes.items())
        raise AigError(
            f"It has {inputs} inputs and {outputs} outputs, but {game_type.name} needs {wanted}."
        )
    if len(fitting) > 1:
        names = " and ".join(each.name for each in fitting)
        raise AigError(f"It fits both {names}: export it with metadata={{'encoding': NAME}}.")
    return fitting[0]
