"""All that shapes a run."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from aig.agents.evolution.optimisers import OPTIMISERS, Optimiser, Tuning
from aig.agents.evolution.optimisers.base import Part
from aig.agents.evolution.user_code import find_code
from aig.agents.neural.genome import Genome, find_encoding
from aig.core.errors import AigError, unknown
from aig.core.game import AnyGame
from aig.core.learning import Architecture
from aig.core.options import parameters, require_between, require_whole

SELF = "self"
"""The opponent that stands for the run's own earlier champions."""
DEFAULT = "default"
"""The fitness that the game itself measures."""

SHAPE = ("encoding", *attrs.fields_dict(Architecture))
"""The settings that a run's genomes depend on, and which therefore cannot change."""
OBJECTIVE = (
    "fitness",
    "opponents",
    "drills",
    "scenario_weights",
    "frame_limit",
    "rounds",
    "niches",
    "validation",
)
"""The settings on which scores depend."""


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


@attrs.frozen(kw_only=True)
class Settings(Tuning):
    """Each is a keyword of `evolve` and a flag of `aig evolve`. Games have their own defaults."""

    encoding: str
    hidden: tuple[int, ...] = attrs.field(converter=_several)
    activation: str
    output_activation: str
    bias: bool
    recurrent: bool

    optimiser: Part = "ga"
    """A name, or a subclass of `Optimiser`."""
    niches: Mapping[str, float] = attrs.field(factory=dict)
    """For the archive: measures (or `frames`), each with the width of a niche."""

    fitness: Part = DEFAULT
    """(match) → a number. The match has the game's measures, `frames` and `scenario`."""
    opponents: tuple[Any, ...] = attrs.field(default=(), converter=_several)
    """Entrants, or "self"."""
    rounds: int = 4
    """The seeds on which a generation plays each scenario, opponent and seat."""
    reseed_every: int = 1
    """The generations between new training seeds. 0 is never."""
    scenario_weights: tuple[float, ...] = attrs.field(default=(), converter=_several)
    frame_limit: int = 0
    """Training matches are cut off after this many frames. 0 is never."""
    drills: str = ""
    """The game's drills to train on, instead of matches."""
    validation: int = 100
    """About how many matches choose the champion."""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        require_whole("rounds", self.rounds, 1, 100_000)
        require_whole("validation", self.validation, 1, 100_000)
        require_whole("reseed_every", self.reseed_every, 0, 10**9)
        require_whole("frame_limit", self.frame_limit, 0, 10**9)
        for weight in self.scenario_weights:
            require_between("A scenario's weight", weight, 0, 1_000_000)
        for name, width in self.niches.items():
            require_between(f"The width of a niche of {name}", width, 1e-9, 10**9)

    @property
    def architecture(self) -> Architecture:
        return Architecture(**{name: getattr(self, name) for name in SHAPE[1:]})

    @property
    def optimiser_type(self) -> type[Optimiser]:
        if isinstance(self.optimiser, str) and self.optimiser in OPTIMISERS:
            return OPTIMISERS[self.optimiser]
        found = find_code("optimiser", self.optimiser, OPTIMISERS)
        if not (isinstance(found, type) and issubclass(found, Optimiser)):
            raise AigError(f"The optimiser {self.optimiser} is not a subclass of Optimiser.")
        return found

    def to_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in attrs.asdict(self, recurse=False).items()}


def _plain(value: Any) -> Any:
    """JSON for a setting. Of a function or a class it can hold only the name, in <brackets>."""
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if callable(value):
        return f"<{getattr(value, '__name__', type(value).__name__)}>"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return dict(value) if isinstance(value, Mapping) else value


def as_stored(data: Mapping[str, Any]) -> dict[str, Any]:
    """Data as it comes back from a checkpoint, with lists in place of tuples."""
    return dict(json.loads(json.dumps(data)))


def differing(before: Mapping[str, Any], settings: Settings, names: Iterable[str]) -> str:
    """Those of the named settings that are not as before, in words."""
    old, new = as_stored(before), as_stored(settings.to_json())
    return ", ".join(f"{name}={new[name]}" for name in names if new[name] != old[name])


def shape_of(genome: Genome) -> dict[str, Any]:
    return {"encoding": genome.encoding.name, **attrs.asdict(genome.architecture)}


def choose_settings(
    game: AnyGame, preset: str | None, inherited: Mapping[str, Any], given: Mapping[str, Any]
) -> Settings:
    """Lay these over one another: the game's defaults, what is inherited, presets, what is given.

    A network's defaults go with its encoding, so a layer that changes that starts them anew.
    """
    names = attrs.fields_dict(Settings)
    presets = [
        {name: value for name, value in each.items() if name != "options"}
        for each in _presets(game, preset)
    ]
    if game.seats > 2:
        raise AigError(f"Evolution is for one or two seats, and {game.name} has {game.seats}.")
    opponents = (game.opponent or SELF,) if game.seats > 1 else ()
    chosen: dict[str, Any] = {"opponents": opponents, **_defaults_of(game, None)}
    for layer in (game.training().defaults, inherited, *presets, given):
        for name in layer.keys() - names:
            raise unknown("setting", name, names)
        if layer.get("encoding", chosen["encoding"]) != chosen["encoding"]:
            chosen |= _defaults_of(game, layer["encoding"])
        chosen |= layer
    settings = Settings(**chosen)
    if objection := find_encoding(type(game), settings.encoding).objection(game):
        raise AigError(objection)
    if "elites" in given and settings.elites > settings.population:
        raise AigError(
            f"{settings.elites:,} elites are more than the population of {settings.population:,}."
        )
    if bool(settings.opponents) != (game.seats > 1):
        needs = "needs an opponent" if game.seats > 1 else "is played alone, with no opponent"
        raise AigError(f"{game.name} {needs}.")
    return settings


def with_preset_options(game: AnyGame, preset: str | None) -> AnyGame:
    """The game with its presets' options in place of those that were left at their defaults."""
    defaults = parameters(type(game))
    changes = {
        name: value
        for each in _presets(game, preset)
        for name, value in each.get("options", {}).items()
        if game.options[name] == defaults[name].default
    }
    if not changes:
        return game
    said = ", ".join(f"{name}={value}" for name, value in changes.items())
    logging.getLogger("aig").warning("The preset plays with %s.", said)
    return type(game)(**{**game.options, **changes})


def _presets(game: AnyGame, names: str | None) -> list[Mapping[str, Any]]:
    """The presets of one name, or of several with commas between them."""
    offered = game.training().presets
    wanted = [] if names is None else [name.strip() for name in names.split(",")]
    for name in wanted:
        if name not in offered:
            raise unknown(f"{game.name} preset", name, offered)
    return [offered[name] for name in wanted]


def _defaults_of(game: AnyGame, encoding_name: str | None) -> dict[str, Any]:
    encoding = find_encoding(type(game), encoding_name)
    return {"encoding": encoding.name, **attrs.asdict(encoding.architecture)}
