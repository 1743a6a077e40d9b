"""A network as a scene."""

from aig import Architecture
from aig.agents.neural import Genome, Network
from aig.agents.neural.picture import MAX_CONNECTIONS, network_scene
from aig.core.scene import BAD, GOOD, Line, Text
from aig.games.pong import Pong

ENCODING = Pong.encodings[0]


def scene_of(architecture, weight_at):
    size = Network.of(ENCODING, architecture).size
    return network_scene(Genome(Pong, ENCODING, architecture, map(weight_at, range(size))))


def lines(scene):
    return [shape for shape in scene.shapes if isinstance(shape, Line)]


def test_a_weight_joins_its_own_neurons_in_its_colour_and_width():
    fan_in = len(ENCODING.inputs) + 1
    weights = {1: 0.5, 3 * fan_in - 1: -2.0}
    scene = scene_of(Architecture(hidden=()), lambda index: weights.get(index, 0.0))
    labels = {shape.y: shape.text for shape in scene.shapes if isinstance(shape, Text)}
    weak, strong = lines(scene)
    assert [labels[y] for _, y in weak.points] == [ENCODING.inputs[1], ENCODING.outputs[0]]
    assert [labels[y] for _, y in strong.points] == ["bias", ENCODING.outputs[2]]
    assert (weak.colour[:7], strong.colour[:7]) == (GOOD, BAD)
    assert strong.width > 2 * weak.width


def test_every_weight_is_drawn_up_to_a_limit():
    small = Architecture(hidden=(3, 2), recurrent=True, bias=False)
    assert len(lines(scene_of(small, lambda index: 1.0))) == Network.of(ENCODING, small).size
    assert len(lines(scene_of(Architecture(hidden=(60, 60)), float))) == MAX_CONNECTIONS
    assert not lines(scene_of(small, lambda index: 0.0))
