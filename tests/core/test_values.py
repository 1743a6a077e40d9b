"""Vectors, seeds and text."""

import hashlib

import pytest

from aig import Vector2
from aig.core.errors import unknown
from aig.core.seeds import derive_seed
from aig.core.text import plural, printable


def test_vectors_do_arithmetic_rather_than_concatenate():
    vector = Vector2(3, 4)
    assert vector + Vector2(1, 1) == (4, 5)
    assert vector - (1, 1) == (2, 3)
    assert vector * 2 == 2 * vector == (6, 8)
    assert -vector / 2 == (-1.5, -2)
    assert (vector.length, vector.dot((1, 2))) == (5, 11)
    with pytest.raises(AttributeError):
        vector.x = 0


def test_derived_seeds_never_change_because_recorded_matches_rest_on_them():
    digest = hashlib.sha256(b"7/agent/1").hexdigest()
    assert derive_seed(7, "agent", 1) == int(digest[:16], 16) // 2


def test_control_characters_are_escaped_and_letters_kept():
    assert printable("é\x1b[31m\u202e\n漢") == "é\\x1b[31m\\u202e\\n漢"
    assert printable("a\n\tb", keep="\n") == "a\n\\tb"


def test_plurals():
    assert plural(1, "frame") == "1 frame"
    assert plural(1_200, "match", "matches") == "1,200 matches"


def test_an_unknown_name_suggests_the_nearest_in_any_case():
    message = str(unknown("agent", "TRAKER", ["idle", "Tracker"]))
    assert message == "Unknown agent 'TRAKER'. Did you mean 'Tracker'? Choose from: idle, Tracker."
    assert "none to choose from" in str(unknown("agent", "x", []))
