"""Programs written against a release keep working.

interface.txt lists every public name, parameter and flag of the first release, and added.txt those
that came later. Nothing in them may go. Running this file prints what neither of them has yet, to
be appended to added.txt. No line of either is ever changed or removed.
"""

import ast
import enum
import importlib
import inspect
import re
from pathlib import Path

import pytest
import typer.main

from aig.cli import make_app
from aig.core.registry import built_in_agents, find_game

MODULES = """
    aig aig.scene aig.display aig.testing aig.rl aig.tournaments aig.agents.evolution
    aig.agents.neural aig.games.pong aig.games.tower aig.games.car aig.agents.comparison
    aig.agents.export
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


def members(cls, inherited):
    """Its public members, with or without those of our classes that it builds on."""
    classes = [each for each in cls.__mro__ if each.__module__.startswith("aig")]
    names = {
        name
        for each in (classes if inherited else [cls])
        for name in (*vars(each), *inspect.get_annotations(each))
    }
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(cls, name, None)
        yield name + (parameters(member) if callable(member) and inspect.isroutine(member) else "")


def describe(name, thing, inherited):
    if isinstance(thing, enum.EnumType):
        yield f"{name}: {' '.join(thing.__members__)}"
    elif isinstance(thing, type):
        constructed = not issubclass(thing, BaseException) and {"__init__", "__new__"} & {
            *vars(thing)
        }
        yield name + (parameters(thing) if constructed else "")
        yield from (f"{name}.{member}" for member in members(thing, inherited))
    else:
        yield name + (parameters(thing) if inspect.isfunction(thing) else "")


def interface(inherited=True):
    for name in MODULES.split():
        module = importlib.import_module(name)
        for export in module.__all__:
            yield from describe(f"{name}.{export}", getattr(module, export), inherited)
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


def pinned():
    files = (Path(__file__).with_name(name) for name in ("interface.txt", "added.txt"))
    return [line for file in files for line in file.read_text().splitlines()]


def arguments(line):
    """Those that go by position, all that have a name, those that are required, and the stars."""
    text = line[line.index("(") :].replace("=", "=None") if "(" in line else "()"
    found = ast.parse(f"def f{text}: pass").body[0].args
    positional = [each.arg for each in found.posonlyargs + found.args]
    required = positional[: len(positional) - len(found.defaults)]
    keywords = zip(found.kwonlyargs, found.kw_defaults, strict=True)
    required += [each.arg for each, default in keywords if default is None]
    named = {each.arg for each in found.args + found.kwonlyargs}
    stars = {star for star, each in (("*", found.vararg), ("**", found.kwarg)) if each}
    return positional, named, set(required), stars


def subject(line):
    """What a line is about: the part that must stay letter for letter."""
    return re.split(r"\(|: | measures ", line)[0]


def keeps(now, then):
    """Whether all that could be written against the line `then` works against `now`."""
    if "(" not in then:  # An enum or a game's measures may grow at the end.
        return now.startswith(then)
    (positional, named, required, stars), old = arguments(now), arguments(then)
    in_order = positional[: len(old[0])] == old[0]
    return in_order and named >= old[1] and required <= old[2] and stars >= old[3]


def test_every_released_name_and_argument_is_still_there():
    current = {subject(line): line for line in interface()}
    broken = [line for line in pinned() if not keeps(current.get(subject(line), ""), line)]
    assert broken == []


@pytest.mark.parametrize(
    ("now", "kept"),
    [
        ("f(a, b=, *, c=)", True),
        ("f(a=, b=, d=, *, e=, c=)", True),
        ("f(a, d=, b=, *, c=)", False),
        ("f(a, b, *, c=)", False),
        ("f(a, b=)", False),
        ("f(a, b=, *, c=, d)", False),
        ("", False),
    ],
)
def test_what_counts_as_a_break(now, kept):
    assert keeps(now, "f(a, b=, *, c=)") == kept


if __name__ == "__main__":
    known = set(pinned())
    print("\n".join(line for line in interface(inherited=False) if line not in known))
