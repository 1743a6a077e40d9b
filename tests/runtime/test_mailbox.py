import itertools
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


def collected(sides, first):
    sides[0].words[TURN] = ASKED
    return sides[1].collector(first, pytest.fail)()


def test_only_sights_of_the_first_ones_shape_go_as_numbers(sides):
    post = sides[0].poster(FIRST)
    later = FIRST._replace(x=0.1, count=-7)
    assert post(later, 9)
    assert collected(sides, FIRST) == (9, (), later)
    changes = {"x": None}, {"either": 1}, {"count": 2**70}, {"count": True}, {"settings": (2.0,)}
    assert not any(post(FIRST._replace(**change), 9) for change in changes)


def test_numbers_and_constants_arrive_in_any_order(sides):
    for fields in itertools.product((True, 3, 0.5, "same"), repeat=4):
        assert sides[0].poster(sight := Sight(*fields))(sight, 1)
        assert repr(collected(sides, sight)) == repr((1, (), sight))


def test_events_go_as_a_pickle_beside_the_numbers(sides):
    post, later = sides[0].poster(FIRST), FIRST._replace(x=0.1)
    assert post(later, 3) and sides[0].post_pickle(pickle.dumps((3, ["hit"])))
    assert collected(sides, FIRST) == (3, ["hit"], later)
    assert post(FIRST, 4)
    assert collected(sides, FIRST) == (4, (), FIRST)


class Summable(Sight):
    def __radd__(self, other):
        return self


@pytest.mark.parametrize(
    "first", [None, {"x": 1.0}, (1.0, 2.0), FIRST._replace(settings=[1.0]), Summable(*FIRST)]
)
def test_any_other_sight_goes_as_a_pickle_if_it_fits(sides, first):
    referee = sides[0]
    assert not referee.poster(first)(first, 3)
    assert referee.post_pickle(pickle.dumps((3, [], first)))
    assert collected(sides, first) == (3, [], first)
    assert not referee.post_pickle(bytes(20_000))


def test_nothing_fits_into_one_that_is_not_shared():
    assert not Mailbox().poster(FIRST)(FIRST, 0) and not Mailbox().post_pickle(b".")


def test_a_guest_that_has_gone_to_sleep_is_rung(sides):
    referee, guest = sides
    rings = []

    def sleep():
        referee.poster(FIRST)(FIRST, 2)
        referee.words[TURN] = ASKED
        referee.await_answer(lambda: rings.append(referee.words[ASLEEP]))

    assert guest.collector(FIRST, sleep)() == (2, (), FIRST)
    assert rings[0] and not referee.words[ASLEEP]


def test_the_answer_of_a_guest_that_was_rung_is_returned(sides):
    referee, guest = sides
    guest.words[ASLEEP], referee.words[TURN] = 1, ASKED

    def ring():
        guest.words[TURN] = 2

    assert referee.await_answer(ring) == 2


def test_on_a_busy_core_the_referee_soon_stops_giving_way(sides, monkeypatch):
    referee, turns = sides[0], []
    monkeypatch.setattr(mailbox, "give_way", lambda: turns.append(0.003))
    monkeypatch.setattr(mailbox, "monotonic", lambda: 1000 + sum(turns))
    referee.words[TURN] = ASKED
    for _ in range(100):
        assert referee.await_answer(pytest.fail) == ASKED and not referee.words[WATCHED]
    assert 0 < len(turns) < 15
