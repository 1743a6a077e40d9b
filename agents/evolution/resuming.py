"""Finding where a run starts: at its checkpoint, at saved genomes, or from nothing."""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from aig.agents.evolution.checkpoint import FILE_NAME, Checkpoint
from aig.agents.evolution.founders import describe, load_founders
from aig.agents.evolution.settings import SELF, SHAPE, Settings, choose_settings, shape_of
from aig.agents.evolution.user_code import names_file
from aig.agents.neural import Genome, Network
from aig.agents.neural.genome import find_encoding
from aig.core.errors import AigError
from aig.core.files import StrPath
from aig.core.game import AnyGame
from aig.core.registry import registered_agents

_log = logging.getLogger("aig")


def open_run(
    game: AnyGame,
    folder: Path,
    seed: int | None,
    preset: str | None,
    start: Iterable[StrPath | Genome],
    given: Mapping[str, Any],
) -> tuple[Checkpoint, Settings]:
    if (folder / FILE_NAME).exists():
        return _resume(game, folder, seed, preset, given)
    if (folder / "champion.json").exists():
        raise AigError(
            f"{folder} has a champion.json but no {FILE_NAME} to resume from. Choose another --out."
        )
    founders = load_founders(start, game)
    settings = choose_settings(game, preset, shape_of(founders[0]) if founders else {}, given)
    if founders and (differing := _differing(shape_of(founders[0]), settings, SHAPE)):
        raise AigError(f"The starting genomes have {describe(founders[0])}: not {differing}.")
    genes = Network.of(find_encoding(type(game), settings.encoding), settings.architecture).size
    nobody = np.zeros((0, genes))
    run = Checkpoint(
        game=game.name,
        rules_version=game.rules_version,
        options=_as_stored(game.portable_options()),
        seed=seed or 0,
        settings=settings.to_json(),
        objective="",
        optimiser={"founders": np.array([each.weights for each in founders]).reshape(-1, genes)},
        hall=nobody,
        hall_fitness=np.zeros(0),
        contenders=nobody,
        past_champions=nobody,
        history=[],
    )
    return run, settings


def _resume(
    game: AnyGame, folder: Path, seed: int | None, preset: str | None, given: Mapping[str, Any]
) -> tuple[Checkpoint, Settings]:
    run = Checkpoint.load(folder / FILE_NAME)
    way_out = f"Choose another --out; `--start {folder}` takes its population along."
    if (run.game, run.rules_version) != (game.name, game.rules_version):
        raise AigError(
            f"{folder} is a run of {run.game!r} (rules version {run.rules_version}), not of"
            f" {game.name} (version {game.rules_version}). Choose another --out."
        )
    options = _as_stored(game.portable_options())
    if changed := [name for name, value in run.options.items() if options.get(name) != value]:
        raise AigError(f"{folder} is a run with another {' and '.join(changed)}. {way_out}")
    if seed is not None and seed != run.seed:
        raise AigError(f"{folder} is a run with seed {run.seed}, not {seed}. {way_out}")
    for name, value in run.settings.items():
        if name not in given and _names_code(game, name, value):
            raise AigError(
                f"{folder} is a run with {name}={value}. No code is loaded on the word of a"
                " checkpoint, so give that setting again, or another in its place."
            )

    settings = choose_settings(game, preset, run.settings, given)
    if differing := _differing(run.settings, settings, SHAPE):
        raise AigError(
            f"{folder} is a run of another network, so it cannot have {differing}."
            " Choose another --out."
        )
    differing = _differing(run.settings, settings, run.settings)
    _log.warning(
        "Resuming %s after generation %d%s.",
        folder,
        len(run.history),
        differing and f", now with {differing}",
    )
    run.settings = settings.to_json()
    return run, settings


def _names_code(game: AnyGame, name: str, value: Any) -> bool:
    if name == "opponents":
        return not {*value} <= {SELF, *registered_agents(type(game))}
    return isinstance(value, str) and (value.startswith("<") or names_file(value))


def _differing(before: Mapping[str, Any], settings: Settings, names: Iterable[str]) -> str:
    old, new = _as_stored(before), _as_stored(settings.to_json())
    return ", ".join(f"{name}={new[name]}" for name in names if new[name] != old[name])


def _as_stored(data: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(data)))
