import shutil
from pathlib import Path

import pytest

import aig.agents.champions
from aig.core.errors import AigError
from tests.bots import code, write
from tests.downloads.classes import DOWN, STOP, UP, WITH_HELPER, move, notebook, students, zipped

HEIR = "from base import *\nclass Heir(Bot):\n    def decide(self, v, dt): return Command.GO_UP"
CHAMPION = (Path(aig.agents.champions.__file__).parent / "pong" / "champion.json").read_text()


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (
            {"Agent.py": UP, "final.py": DOWN},
            "Agent.py was chosen over final.py: it is called agent",
        ),
        ({"bot.py": UP, "old/agent.py": DOWN, "testBot.py": STOP}, "a draft or a test"),
        ({"bot_final.py": UP, "bot_v2.py": DOWN}, "its name says final"),
        ({"a.py": HEIR, "base.py": DOWN}, "no other imports it"),
        ({"a.py": UP, "b.ipynb": notebook(DOWN)}, "over b.ipynb: it is not a notebook"),
        ({"a.py": UP, "more/b.py": DOWN}, "outermost folder"),
        ({"bot10.py": UP, "bot9.py": DOWN, "bot.py": STOP}, "over bot9.py and bot.py: its name"),
        ({"a.py": DOWN + UP.replace("Bot", "Next")}, "Next was chosen over Bot: it comes last"),
        (
            {"a.py": UP.replace("class", "@register('x')\nclass") + DOWN.replace("Bot", "Dummy")},
            "Bot was chosen over Dummy: it is the last to register",
        ),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "",
)
def test_a_rule_chooses_and_the_note_says_which(student, files, note):
    found = student(files)
    assert move(found) == "GO_UP"
    assert note in found.student.note


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": UP, "main.py": "from bot import Bot\nraise SystemExit('Agent')"},
        {"bot.py": UP, "agent.py": "print('Not here')"},
        {"bot.py": UP, "helper.py": "class Table(:"},
        {"agent.py": UP, "weights.json": CHAMPION},
        {"agent.py": WITH_HELPER, "lib.zip": zipped({"helper.py": "MOVE = 'GO_UP'"})},
        {"a.py": code("return Command.GO_UP", "open('m.zip').close()"), "m.zip": zipped({"w": ""})},
        {
            "a.zip": zipped(
                {"b.zip": zipped({"venv/pyvenv.cfg": "", "venv/agent.py": STOP, "a.py": UP})}
            )
        },
    ],
    ids=["runner", "no class", "helper", "genome", "zipped helper", "saved model", "venv"],
)
def test_other_files_leave_no_doubt(student, files):
    found = student(files)
    assert (move(found), found.student.note) == ("GO_UP", "")


def test_a_genome_is_an_agent(student):
    assert student({"best.json": CHAMPION, "log.csv": "1,2,3"}).agent_type.genome


def test_a_broken_choice_is_not_replaced_by_a_draft(student):
    found = student({"bot.py": code("return ("), "bot_old.py": UP})
    assert move(found) == "load"
    assert found.fault.message.startswith('  File "bot.py", line 7')


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"agent.py": "def act(): pass"}, "no subclass of Agent in agent.py"),
        ({"agent.py.txt": UP}, "rename it to end in .py"),
        ({"work.7z": "7z"}, "only zip and tar.gz"),
        ({"hw.ipynb": '{"cells": ['}, "hw.ipynb cannot be read. The notebook is cut off"),
        ({"hw.ipynb": "[]"}, "not a notebook"),
        ({"hw.ipynb": notebook("x = 1")}, "no subclass of Agent in hw.ipynb"),
        ({"a.py": "import absent\nclass A: pass"}, "a.py fails to load: ModuleNotFoundError"),
        ({"": ""}, "Nothing was handed in"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_student_without_an_agent_has_the_reason(student, files, reason):
    found = student(files)
    assert move(found) == "no agent"
    assert reason in found.student.note == found.fault.message


@pytest.mark.parametrize(
    "cells",
    [
        ["!pip install aig\n%matplotlib inline", "if True:\n    %cd ..\nlen?", UP],
        ["%%bash\nls -l", "%%time\nx = (7\n% 4)", code("return Command.GO_UP if x == 3 else 0")],
        [code("return Command[LATER]"), "LATER = 'GO_UP'"],
        [f"%%writefile agent.py\n{UP}", "!aig check pong agent.py"],
        ["%%writefile helper.py\nMOVE = 'GO_UP'", WITH_HELPER],
    ],
    ids=["line magics", "cell magics", "later cell", "written agent", "written helper"],
)
def test_a_notebooks_code_is_an_agent(tmp_path, cells):
    (found,) = students(write(tmp_path / "hw.ipynb", notebook(*cells))).values()
    assert (found.name, move(found), found.student.note) == ("hw", "GO_UP", "")


def test_a_notebook_is_not_failed_for_the_cells_that_try_it_out(student):
    found = student({"hw.ipynb": notebook(UP, "import google.colab", "what now (")})
    assert move(found) == "GO_UP"
    assert "run up to its last class" in found.student.note


C_BOT = """#include <stdio.h>
#include "move.h"
int main(void) {
    char line[9999];
    for (int n = 0; fgets(line, sizeof line, stdin); n++) {
        puts(n ? MOVE : "\\"ready\\"");
        fflush(stdout);
    }
}
"""


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_a_program_keeps_its_header_and_is_chosen_like_any_file(download):
    files = {
        "bot-1.c": C_BOT,
        "bot_old.c": "int main() {",
        "move-1.h": '#define MOVE "\\"GO_UP\\""',
    }
    found = download({f"ann_1_{n}_{name}": files[name] for n, name in enumerate(files)})["ann"]
    assert move(found) == "GO_UP"
    assert found.student.note.startswith("bot.c was chosen over bot_old.c")


def test_a_missing_compiler_is_the_organisers_error(download, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(AigError, match=r"ann: Cannot run Bot\.java: it needs javac"):
        download({"ann_1_2_Bot.java": "class Bot { void main() {} }", "bo_3_4_bot.py": UP})
