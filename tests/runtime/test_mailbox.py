import os
import pickle
from typing import NamedTuple

import pytest

from aig.runtime.isolation import mailbox
from aig.runtime.isolation.mailbox import ASKED, ASLEEP, TURN, WATCHED, Mailbox


class Sight(NamedTuple):
    x: float
    settings: tuple
    count: int
    either: float | int


FIRST = Sight(0.5, (1.0, "a"), 1, 2.0)

pytestmark = pytest.mark.skipif(os.name != "posix", reason="only forked processes share one")


@pytest.fixture
def sides(monkeypatch):
    monkeypatch.setattr(mailbox, "_rest_until", 0.0)
    descriptor = mailbox.new_file()
    yield Mailbox(descriptor), Mailbox(descriptor)
    os.close(descriptor)


def test_only_sights_of_the_first_ones_shape_go_as_numbers(sides):
    post, requests = sides[0].poster(FIRST), sides[1].requests(FIRST)
    later = FIRST._replace(x=0.1, count=-7)
    assert post(later, 9)
    assert next(requests) == (9, later, ())
    changes = {"x": None}, {"either": 1}, {"count": 2**70}, {"count": True}, {"settings": (2.0,)}
    assert not any(post(FIRST._replace(**change), 9) for change in changes)


@pytest.mark.parametrize("first", [{"x": 1.0}, (1.0, 2.0), FIRST._replace(settings=[1.0])])
def test_any_other_sight_goes_as_a_pickle_if_it_fits(sides, first):
    referee, guest = sides
    assert not referee.poster(first)(first, 3)
    assert referee.post_pickle(pickle.dumps((3, first, [])))
    assert next(guest.requests(first)) == (3, first, [])
    assert not referee.post_pickle(bytes(20_000))


def test_nothing_fits_into_one_that_is_not_shared():
    assert not Mailbox().poster(FIRST)(FIRST, 0) and not Mailbox().post_pickle(b".")


def test_a_guest_that_has_gone_to_sleep_is_rung(sides):
    referee, guest = sides
    requests = guest.requests(FIRST)
    assert next(requests) is None and referee.words[ASLEEP]

    def ring():
        guest.words[TURN] = next(requests)[0]

    referee.poster(FIRST)(FIRST, 2)
    assert referee.await_answer(ring) == 2
    assert not referee.words[ASLEEP]


def test_on_a_busy_core_the_referee_soon_stops_giving_way(sides, monkeypatch):
    referee, turns = sides[0], []
    monkeypatch.setattr(mailbox, "give_way", lambda: turns.append(0.003))
    monkeypatch.setattr(mailbox, "monotonic", lambda: 1000 + sum(turns))
    for frame in range(100):
        referee.poster(FIRST)(FIRST, frame)
        assert referee.await_answer(pytest.fail) == ASKED and not referee.words[WATCHED]
    assert 0 < len(turns) < 15
