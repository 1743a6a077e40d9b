"""Evolve a network with neat-python: `python neat_evolve.py pong`, or `tower`, or `car`.

The winner goes to neat-GAME.json, which is an entrant: `aig play pong neat-pong.json`.
"""

import argparse
import statistics
from pathlib import Path

import neat
from neat.export import export_network_json

from aig import Agent, GameSystem
from aig.agents.scripted.pong import Tracker
from aig.games.car import Car
from aig.games.pong import Pong
from aig.games.tower import Tower

# Each game, the seeds that a network plays on each scenario, and the frames that a match may take.
TRIALS = {"pong": (Pong(), 4, 3_000), "tower": (Tower(), 1, 60), "car": (Car(), 2, 1_000)}


class Candidate(Agent):
    def __init__(self, network, encoding):
        self.network = network
        self.encoding = encoding

    def decide(self, state_view, dt):
        sight = state_view.sight
        return self.encoding.decode(self.network.activate(self.encoding.encode(sight)), sight)


def fitness(game, agent, seed, frames):
    system = GameSystem(game, seed)
    system.register_agent(agent)
    if game.seats == 2:
        system.register_agent(Tracker())
    while system.step() and system.frame < frames:
        pass
    return game.measure(system.state, 0).fitness


def configure(encoding, population):
    parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
    config = neat.Config(*parts, neat.DefaultStagnation, str(Path(__file__).with_suffix(".ini")))
    config.pop_size = population
    # The game, not the file, decides the network's size.
    genome = config.genome_config
    genome.num_inputs, genome.num_outputs = len(encoding.inputs), len(encoding.outputs)
    genome.input_keys = [-1 - index for index in range(genome.num_inputs)]
    genome.output_keys = list(range(genome.num_outputs))
    return config


def evolve(game, rounds, frames, generations, population):
    encoding = game.encodings[0]
    matches = [(scenario, seed) for scenario in game.scenarios() for seed in range(rounds)]

    def evaluate(genomes, config):
        for _, genome in genomes:
            agent = Candidate(neat.nn.FeedForwardNetwork.create(genome, config), encoding)
            results = [fitness(scenario, agent, seed, frames) for scenario, seed in matches]
            genome.fitness = statistics.mean(results)
        print(f"best fitness {max(genome.fitness for _, genome in genomes):.3f}")

    config = configure(encoding, population)
    winner = neat.Population(config).run(evaluate, generations)
    path = f"neat-{game.name}.json"
    network = neat.nn.FeedForwardNetwork.create(winner, config)
    export_network_json(network, path, metadata={"game": game.name, "encoding": encoding.name})
    print(f"The winner is in {path}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=TRIALS)
    parser.add_argument("--generations", type=int, default=15)
    parser.add_argument("--population", type=int, default=50)
    given = parser.parse_args()
    evolve(*TRIALS[given.game], given.generations, given.population)
