"""How networks drive."""

from collections.abc import Sequence

from aig.core.learning import Architecture, Classic, Encoding
from aig.games.car.names import Command, Sensors
from aig.games.car.rules import Sight

_SENSORS = tuple(name.replace("_", " ") for name in Sensors._fields)
_CLASSIC_LAYERS = ((5, 4), (4, 3), (3, 2))
"""The sending and the receiving neurons of each."""


def clip(value: float) -> float:
    """To [-1, 1]. The NaN of a network that overflows becomes -1, since a command is due."""
    if -1.0 < value < 1.0:
        return value
    return 1.0 if value > 0.0 else -1.0


def encode_classic(sight: Sight) -> tuple[float, ...]:
    return sight.right, sight.front_right, sight.front, sight.front_left, sight.left


def encode_rich(sight: Sight) -> tuple[float, ...]:
    return (
        sight.right * 0.2 - 1.0,
        sight.front_right * 0.2 - 1.0,
        sight.front * 0.2 - 1.0,
        sight.front_left * 0.2 - 1.0,
        sight.left * 0.2 - 1.0,
        sight.speed * 0.2 - 1.0,
    )


def decode(outputs: Sequence[float], sight: Sight) -> Command:
    return Command(clip(outputs[0]), clip(outputs[1]))


def arrange_classic(genes: list[float]) -> list[float]:
    """The original lists weights by sending neuron, and loads its files shifted by one."""
    rest = [0.0, *genes[:-1]]
    weights = []
    for senders, receivers in _CLASSIC_LAYERS:
        size = (senders + 1) * receivers
        layer, rest = rest[:size], rest[size:]
        for receiver in range(receivers):
            weights += layer[receiver::receivers]
    return weights


_CLASSIC_NETWORK = Architecture(hidden=(4, 3), activation="softsign", output_activation="softsign")

CLASSIC = Encoding(
    name="classic",
    inputs=_SENSORS,
    outputs=Command._fields,
    encode=encode_classic,
    decode=decode,
    architecture=_CLASSIC_NETWORK,
    classics=[Classic(_CLASSIC_NETWORK, arrange_classic)],
)
RICH = Encoding(
    name="rich",
    inputs=(*_SENSORS, "speed"),
    outputs=Command._fields,
    encode=encode_rich,
    decode=decode,
    architecture=Architecture(hidden=(10,)),
)
