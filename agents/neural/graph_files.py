"""The genes of a grown network, from one of our files or from neat-python's JSON export."""

import contextlib
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from aig.agents.neural.graph import (
    ACTIVATION_NAMES,
    AGGREGATION_NAMES,
    DISABLED,
    ENABLED,
    MAX_KEY,
    NODE,
    Gene,
    Topology,
)
from aig.agents.neural.network import MAX_WEIGHT
from aig.core.errors import AigError, unknown

MAX_GENES = 100_000


class Export(NamedTuple):
    """What one of neat-python's files holds."""

    inputs: int
    outputs: int
    topology: Topology
    genes: list[Gene]
    metadata: Mapping[str, Any]


def read_genes(data: Mapping[str, Any]) -> list[Gene]:
    """The `nodes` and `connections` of a genome file."""
    with _laid_out_as("a genome's nodes and connections are"):
        if len(data["nodes"]) + len(data["connections"]) > MAX_GENES:
            raise AigError(f"It has more than the {MAX_GENES:,} nodes and connections allowed.")
        return [*map(_node, data["nodes"]), *map(_connection, data["connections"])]


def is_export(data: Any) -> bool:
    return isinstance(data, dict) and {"network_type", "format_version"} <= data.keys()


def read_export(data: Mapping[str, Any]) -> Export:
    if str(data["format_version"]).partition(".")[0] != "1":
        version = reprlib.repr(data["format_version"])
        raise AigError(f"It has neat-python's format {version}, and aig reads format 1.")
    if data["network_type"] not in ("feedforward", "recurrent"):
        kind = reprlib.repr(data["network_type"])
        raise AigError(
            f"It is a {kind} network, and only feed-forward and recurrent ones can play."
        )
    topology = Topology(recurrent=data["network_type"] == "recurrent")
    with _laid_out_as("neat-python exports"):
        inputs, outputs = (
            [_key(key) for key in data["topology"][side]] for side in ("input_keys", "output_keys")
        )
        computed = [node for node in data["nodes"] if _key(node["id"]) not in inputs]
        genes = read_genes({**data, "nodes": [_with_plain_names(node) for node in computed]})

    # A node that nothing feeds is left out of an export, and stays at 0.
    genes = [gene for gene in genes if gene.kind != DISABLED]
    silent = {
        *outputs,
        *(gene.source for gene in genes if topology.recurrent and gene.kind != NODE),
    }
    silent -= {*inputs, *(gene.target for gene in genes if gene.kind == NODE)}
    genes = [*(Gene(NODE, key, response=1) for key in sorted(silent)), *genes]
    notes = data["metadata"] if isinstance(data.get("metadata"), dict) else {}
    return Export(
        len(inputs), len(outputs), topology, _with_our_keys(genes, inputs, outputs), notes
    )


def _with_our_keys(genes: list[Gene], inputs: Sequence[int], outputs: Sequence[int]) -> list[Gene]:
    """The same genes, if the inputs and outputs have neat-python's usual keys."""
    keys: dict[float, int] = {key: -1 - place for place, key in enumerate(inputs)}
    keys |= {key: place for place, key in enumerate(outputs)}
    if all(old == new for old, new in keys.items()):
        return genes
    others = {key for gene in genes for key in (gene.target, gene.source)} - keys.keys()
    keys |= {key: place for place, key in enumerate(sorted(others), start=len(outputs))}
    return [
        gene._replace(target=keys[gene.target], source=keys[gene.source] * (gene.kind != NODE))
        for gene in genes
    ]


@contextlib.contextmanager
def _laid_out_as(what: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise AigError(f"It is damaged: {error} is missing.") from None
    except TypeError:
        raise AigError(f"It is damaged: it is not laid out as {what}.") from None


def _with_plain_names(node: Any) -> dict[str, Any]:
    for kind in ("activation", "aggregation"):
        name = reprlib.repr(node[kind]["name"])
        if node[kind]["custom"]:
            raise AigError(f"Its {kind} {name} is a custom function, which the file does not hold.")
    return {**node, **{kind: node[kind]["name"] for kind in ("activation", "aggregation")}}


def _node(data: Any) -> Gene:
    return Gene(
        NODE,
        _key(data["id"]),
        weight=_number(data, "bias"),
        response=_number(data, "response"),
        activation=_function(data, "activation", ACTIVATION_NAMES),
        aggregation=_function(data, "aggregation", AGGREGATION_NAMES),
    )


def _connection(data: Any) -> Gene:
    if not isinstance(data["enabled"], bool):
        raise AigError(f'"enabled" must be true or false, not {reprlib.repr(data["enabled"])}.')
    kind = ENABLED if data["enabled"] else DISABLED
    return Gene(kind, _key(data["to"]), _key(data["from"]), _number(data, "weight"))


def _function(node: Any, kind: str, names: Sequence[str]) -> int:
    if node[kind] not in names:
        raise unknown(kind, node[kind], names)
    return names.index(node[kind])


def _key(value: object) -> int:
    if type(value) is not int or abs(value) >= MAX_KEY:
        raise AigError(
            f"A node's key must be a whole number within ±{MAX_KEY:,}, not {reprlib.repr(value)}."
        )
    return value


def _number(data: Any, name: str) -> float:
    if type(data[name]) not in (int, float) or not abs(data[name]) <= MAX_WEIGHT:
        raise AigError(
            f"A {name} must be a finite number within ±{MAX_WEIGHT:g},"
            f" not {reprlib.repr(data[name])}."
        )
    return float(data[name])
