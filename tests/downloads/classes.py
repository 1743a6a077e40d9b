"""Downloads for the tests, and a way to see what each student in one plays."""

import io
import json
import zipfile

from aig import GameSystem
from aig.entrants.finding import find_entrant, find_entrants
from aig.games.pong import Pong
from tests.bots import code

UP, DOWN, STOP = (code(f"return Command.{name}") for name in ("GO_UP", "GO_DOWN", "STOP"))
WITH_HELPER = code("return Command[MOVE]", top="from helper import MOVE")


def zipped(files):
    """The bytes of a zip. A key is a name, or a `ZipInfo`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def notebook(*cells):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [blank | {"source": each.splitlines(keepends=True)} for each in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed})


def students(path, **options):
    return {each.name: each for each in find_entrants(Pong(), [path], **options)}


def move(entrant):
    """The name of its first command, or else why it has none."""
    if entrant.fault:
        return entrant.fault.kind if entrant.student.has_agent else "no agent"
    system = GameSystem(Pong())
    system.register_agent(agent := entrant.make_agent(Pong()))
    system.register_agent(find_entrant(Pong(), "idle").make_agent(Pong()))
    system.start()
    return agent.decide(system.view(0), 0.1).name


def moves(found):
    return {name: move(each) for name, each in found.items()}
