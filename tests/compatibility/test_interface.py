"""Programs written against a release keep working.

interface.txt lists every public name, parameter and flag. A line may be added, or gain an optional
parameter at its end, but nothing in it may go. Running this file prints the list as it is now.
"""

import enum
import importlib
import inspect
from pathlib import Path

import typer.main

from aig.cli import make_app
from aig.core.registry import built_in_agents, find_game

MODULES = """
    aig aig.scene aig.display aig.testing aig.rl aig.tournaments aig.agents.evolution
    aig.agents.neural aig.games.pong aig.games.tower aig.games.car
"""


def parameters(function):
    """The signature without its types, and with only the fact of each default."""
    signature = inspect.signature(function)
    plain = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else ...
        )
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "")


def members(cls):
    """Its own public members: those that it inherits are listed with their class."""
    names = {*vars(cls), *vars(cls).get("__annotations__", ())}
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(cls, name, None)
        yield name + (parameters(member) if callable(member) and inspect.isroutine(member) else "")


def describe(name, thing):
    if isinstance(thing, enum.EnumType):
        yield f"{name}: {' '.join(thing.__members__)}"
    elif isinstance(thing, type):
        constructed = not issubclass(thing, BaseException) and {"__init__", "__new__"} & {
            *vars(thing)
        }
        yield name + (parameters(thing) if constructed else "")
        yield from (f"{name}.{member}" for member in members(thing))
    else:
        yield name + (parameters(thing) if inspect.isfunction(thing) else "")


def interface():
    for name in MODULES.split():
        module = importlib.import_module(name)
        for export in module.__all__:
            yield from describe(f"{name}.{export}", getattr(module, export))
    for name in ("pong", "tower", "car"):
        game = find_game(name)
        for agent, cls in built_in_agents(game).items():
            is_scripted = cls.__module__.startswith("aig.agents.scripted")
            yield f"{name} agent {agent}" + f" {cls.__module__}.{cls.__name__}" * is_scripted
        for each in game.encodings:
            yield f"{name} encoding {each.name} {len(each.inputs)} {len(each.outputs)}"
        yield from (f"{name} preset {preset}" for preset in game().training().presets)
        yield f"{name} measures {' '.join(game.measure.__annotations__['return']._fields)}"
    for name, command in typer.main.get_command(make_app()).commands.items():
        for each in command.params:
            is_flag = each.opts[0].startswith("-")
            yield " ".join(
                [
                    "aig",
                    name,
                    *(each.opts + each.secondary_opts if is_flag else [each.metavar.strip()]),
                ]
            )


def test_the_public_interface_is_as_pinned():
    pinned = Path(__file__).with_name("interface.txt").read_text().splitlines()
    assert list(interface()) == pinned


if __name__ == "__main__":
    print("\n".join(interface()))
