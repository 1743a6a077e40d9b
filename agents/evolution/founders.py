"""Saved genomes and populations, from which a run can start."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from aig.agents.evolution.checkpoint import FILE_NAME, Checkpoint
from aig.agents.evolution.contest import Contest
from aig.agents.evolution.settings import SHAPE, choose_settings, shape_of
from aig.agents.neural import Genome, load_genomes
from aig.agents.neural.files import is_genome_file
from aig.core.errors import AigError
from aig.core.files import StrPath
from aig.core.game import AnyGame
from aig.core.registry import built_in_agents


def load_founders(sources: Iterable[StrPath | Genome], game: AnyGame) -> list[Genome]:
    """Pool genomes, files of them, folders of those, runs' folders and built-in champions."""
    pool: list[Genome] = []
    for source in sources:
        for genome in [source] if isinstance(source, Genome) else _load(source, game):
            if genome.game_type.name != game.name:
                raise AigError(f"A genome for {genome.game_type.name} cannot start {game.name}.")
            if pool and shape_of(genome) != shape_of(pool[0]):
                raise AigError(
                    f"{source} cannot be pooled with the genomes before it:"
                    f" it has {describe(genome)}, and they have {describe(pool[0])}."
                )
            pool.append(genome)
    return pool


def describe(genome: Genome) -> str:
    return ", ".join(f"{name}={value}" for name, value in shape_of(genome).items())


def _load(source: StrPath, game: AnyGame) -> list[Genome]:
    path = Path(source)
    if not path.exists() and (
        genome := getattr(built_in_agents(type(game)).get(str(source)), "genome", None)
    ):
        return [genome]
    if (path / FILE_NAME).is_file():
        path /= FILE_NAME
    if path.suffix.lower() == ".npz":
        return _population(path, game)
    if not path.is_dir():
        return load_genomes(path, game)
    files = [
        file for file in sorted(path.iterdir()) if file.name[0] != "." and is_genome_file(file)
    ]
    if not files:
        raise AigError(f"{path} holds neither genomes nor a run's {FILE_NAME}.")
    return [genome for file in files for genome in load_genomes(file, game)]


def _population(path: Path, game: AnyGame) -> list[Genome]:
    """A run's champion, and its last population."""
    run = Checkpoint.load(path)
    if run.game != game.name:
        raise AigError(f"{path} is a run of {run.game!r}, not of {game.name}.")
    shape = {name: value for name, value in run.settings.items() if name in SHAPE}
    settings = choose_settings(game, None, shape, {})
    contest = Contest([game], settings.encoding, settings.architecture)
    population = run.optimiser.get("genomes", run.optimiser.get("founders", run.hall))
    return [contest.genome(row) for row in np.concatenate([run.hall[:1], population])]
