"""A network as a scene."""

from aig import Architecture
from aig.agents.neural import Genome, Network
from aig.agents.neural.graph import DISABLED, ENABLED, NODE, Gene, Topology, weights_of
from aig.agents.neural.picture import MAX_CONNECTIONS, NetworkPicture, network_scene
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


def test_a_decision_lights_the_neurons_and_connections_that_made_it():
    architecture, fan_in = Architecture(hidden=()), len(ENCODING.inputs) + 1
    weights = [0.0] * Network.of(ENCODING, architecture).size
    weights[1], weights[2 * fan_in] = 1.0, 1.0
    genome = Genome(Pong, ENCODING, architecture, weights)
    brain, picture = genome.brain(), NetworkPicture(genome, 2.8)
    for value, colour in ((1.0, GOOD), (-1.0, BAD)):
        brain([0.0, value, *[0.0] * (fan_in - 3)])
        scene = picture.lit(brain)
        labels = {shape.y: shape.text for shape in scene.backdrop if isinstance(shape, Text)}
        (signal,) = lines(scene)
        assert signal.colour[:7] == colour
        lit = [each for each in scene.shapes if each.colour == f"{colour}ff" and each != signal]
        assert {labels[each.y] for each in lit} - {"bias"} == {
            ENCODING.inputs[1],
            ENCODING.outputs[0],
        }


def test_a_grown_network_has_a_column_for_each_depth():
    nodes = [Gene(NODE, key, response=1.0) for key in (0, 1, 2, 7, 8)]
    links = [Gene(ENABLED, to, source, 1.0) for source, to in ((-1, 8), (8, 7), (7, 2), (-2, 0))]
    genes = [*nodes, *links, Gene(DISABLED, 1, -1, 1.0)]
    genome = Genome(Pong, ENCODING, Topology(), weights_of(genes))
    paths = [[x for x, _ in line.points] for line in lines(network_scene(genome))]
    columns = sorted({x for path in paths for x in path})
    assert sorted([columns.index(x) for x in path] for path in paths) == [
        [0, 1],
        [0, 3],
        [1, 2],
        [2, 3],
    ]
    brain = genome.brain()
    brain([1.0] * len(ENCODING.inputs))
    assert len(lines(NetworkPicture(genome, 2.8).lit(brain))) == 4
