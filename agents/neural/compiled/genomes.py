"""Compiled matches among genomes, with the results that the frame loop would give."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from aig.agents.neural.compiled.batch import Batch, KernelBatch, Team, play_batches
from aig.agents.neural.compiled.layout import FIXTURE, copy_record, to_records
from aig.agents.neural.genome import Genome
from aig.agents.neural.rows import stack
from aig.core.game import AnyGame
from aig.core.judging import judge
from aig.core.result import MatchResult
from aig.core.seeds import game_rng


def play_genomes(
    game: AnyGame, matches: Sequence[tuple[int, Sequence[Genome]]], threads: int = 1
) -> list[MatchResult]:
    """Play (seed, genomes by seat) matches of one scenario, of a game that `can_compile`."""
    assert game.kernel is not None
    split = game.kernel.split
    states = {seed: game.start(game.seats, game_rng(seed)) for seed in {s for s, _ in matches}}
    worlds = {seed: split(game, state)[0] for seed, state in states.items()}
    alike: dict[Any, list[int]] = defaultdict(list)
    for index, (seed, genomes) in enumerate(matches):
        kinds = ((genome.encoding.name, genome.architecture) for genome in genomes)
        alike[(id(worlds[seed]), *kinds)].append(index)

    batches = [
        _batch(game, states, [matches[index] for index in group]) for group in alike.values()
    ]
    play_batches(batches, threads)

    results, names = {}, ["genome"] * game.seats
    for group, batch in zip(alike.values(), batches, strict=True):
        for index, final, frames in zip(group, batch.finals, batch.frames.tolist(), strict=True):
            # Every field of the piece is overwritten, so one state serves all of a seed's matches.
            state = states[matches[index][0]]
            copy_record(final, split(game, state)[1])
            results[index] = judge(game, state, frames, names)
    return [results[index] for index in range(len(matches))]


def _batch(
    game: AnyGame, states: dict[int, Any], matches: Sequence[tuple[int, Sequence[Genome]]]
) -> Batch:
    assert game.kernel is not None
    fixtures = np.zeros(len(matches), FIXTURE)
    seeds, fixtures["start"] = _distinct([seed for seed, _ in matches], key=int)
    teams: list[Team | None] = [None, None]
    for seat, field in enumerate(("genome", "rival")[: game.seats]):
        genomes, fixtures[field] = _distinct([players[seat] for _, players in matches], key=id)
        weights = stack([genome.weights for genome in genomes])
        teams[seat] = Team(genomes[0].encoding, genomes[0].network, weights)
    worlds, pieces = zip(*(game.kernel.split(game, states[seed]) for seed in seeds), strict=True)
    assert teams[0] is not None
    measures = len(game.measure(states[seeds[0]], 0))
    return KernelBatch(
        game,
        worlds[0],
        to_records(pieces),
        fixtures,
        teams[0],
        teams[1],
        measures=measures,
        keep_finals=True,
    )


def _distinct(items: Sequence[Any], key: Any) -> tuple[list[Any], list[int]]:
    """The different items, and where each item is among them."""
    found = {key(item): item for item in items}
    places = {each: place for place, each in enumerate(found)}
    return list(found.values()), [places[key(item)] for item in items]
