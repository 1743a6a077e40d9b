import os
import pickle
from collections import namedtuple

import pytest

from aig.runtime.isolation import mailbox
from aig.runtime.isolation.mailbox import ASKED, ASLEEP, TURN, WATCHED, Mailbox

Sight = namedtuple("Sight", "x settings count")
FIRST = Sight(0.5, (1.0, "a"), 1)

pytestmark = pytest.mark.skipif(os.name != "posix", reason="only forked processes share one")


@pytest.fixture
def sides(monkeypatch):
    monkeypatch.setattr(Mailbox, "_rest_until", 0.0)
    descriptor = mailbox.new_file()
    both = Mailbox(descriptor), Mailbox(descriptor)
    os.close(descriptor)
    for side in both:
        side.shape(FIRST)
    return both


def test_only_sights_of_the_first_ones_shape_go_as_numbers(sides):
    referee, guest = sides
    later = FIRST._replace(x=0.1, count=-7)
    assert referee.post(later, 9)
    assert guest.await_request() == (9, later, ())
    for change in ({"x": 1}, {"count": 2**70}, {"count": True}, {"settings": (2.0, "a")}):
        assert not referee.post(FIRST._replace(**change), 9)


def test_anything_else_goes_as_a_pickle_if_it_fits(sides):
    referee, guest = sides
    assert referee.post_pickle(pickle.dumps((3, {"x": 1}, [])))
    assert guest.await_request() == (3, {"x": 1}, [])
    assert not referee.post_pickle(bytes(20_000))


def test_nothing_fits_into_one_that_is_not_shared():
    private = Mailbox()
    private.shape(FIRST)
    assert not private.post(FIRST, 0) and not private.post_pickle(b".")


def test_a_guest_that_has_gone_to_sleep_is_rung(sides):
    referee, guest = sides
    assert guest.await_request() is None and referee.words[ASLEEP]

    def ring():
        guest.words[TURN] = guest.await_request()[0]

    referee.post(FIRST, 2)
    assert referee.await_answer(ring) == 2
    assert not referee.words[ASLEEP]


def test_on_a_busy_core_the_referee_soon_stops_giving_way(sides, monkeypatch):
    referee, turns = sides[0], []
    monkeypatch.setattr(mailbox, "give_way", lambda: turns.append(0.003))
    monkeypatch.setattr(mailbox, "monotonic", lambda: 1000 + sum(turns))
    for frame in range(100):
        referee.post(FIRST, frame)
        assert referee.await_answer(pytest.fail) == ASKED and not referee.words[WATCHED]
    assert 0 < len(turns) < 15
