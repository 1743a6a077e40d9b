import pickle

import pytest

from aig import AccessDenied, AigError, GameSystem
from aig.agents.scripted.tower import Idle
from aig.games.tower import Action, Direction, Object, Property, Sense, Tower, Unit

SENSES = "feel, look, health, listen, direction of stairs, direction of, distance of"
ROOM = ("|C...|", "|@saw|", "|...>|", "captive at 0,0: fuse 9")


def started(game):
    system, agent = GameSystem(game), Idle()
    system.register_agent(agent)
    system.start()
    return system, agent


def drawn(*lines, senses=SENSES):
    return started(Tower("\n".join(["level 1", f"unlocks: walk, {senses}", *lines])))


def test_spaces_say_what_is_on_them():
    view = drawn(*ROOM)[0].view(0)
    assert [repr(view.feel(way)) for way in Direction] == [
        "<sludge>",
        "<empty>",
        "<wall>",
        "<captive, bound, ticking>",
    ]
    assert view.feel().is_enemy and not view.feel().is_captive
    assert [space.unit for space in view.look()] == [Unit.SLUDGE, Unit.ARCHER, Unit.WIZARD]


def test_stairs_are_empty_unless_somebody_is_on_them():
    free = drawn("|@>|")[0].view(0).feel()
    taken = drawn("|@s|", "stairs at 1,0")[0].view(0).feel()
    assert (free.is_stairs, free.is_empty, taken.is_stairs, taken.is_empty) == (
        True,
        True,
        True,
        False,
    )


def test_listening_locates_every_other_unit_in_order():
    view = drawn(*ROOM)[0].view(0)
    assert [(view.direction_of(space), view.distance_of(space)) for space in view.listen()] == [
        (Direction.LEFT, 1),
        *((Direction.FORWARD, away) for away in (1, 2, 3)),
    ]


@pytest.mark.parametrize(
    ("rows", "way"),
    [
        (["|@..|", "|..>|"], Direction.FORWARD),
        (["|@.|", "|.>|"], Direction.RIGHT),
        (["|.>|", "|@.|"], Direction.LEFT),
        (["|>@|"], Direction.BACKWARD),
        (["|>@|", "warrior at 1,0: facing north"], Direction.LEFT),
    ],
)
def test_directions_are_relative_and_ties_go_north_or_south(rows, way):
    assert drawn(*rows)[0].view(0).direction_of_stairs() is way


def test_get_property_answers_as_the_methods_do():
    system, agent = drawn(*ROOM)
    view = system.view(0)
    wizard = view.listen()[-1]
    answers = {
        (Object.LEFT, Property.FEEL): view.feel(Direction.LEFT),
        (Object.FORWARD, Property.LOOK): view.look(),
        (Object.WARRIOR, Property.HEALTH): 20,
        (Object.WARRIOR, Property.ABILITIES): (Action.WALK, *Sense),
        (Object.OTHER_UNITS, Property.LISTEN): view.listen(),
        (Object.STAIRS, Property.DIRECTION): Direction.FORWARD,
        (wizard, Property.DIRECTION): Direction.FORWARD,
        (wizard, Property.DISTANCE): 3,
    }
    assert {key: view.get_property(*key, agent.token) for key in answers} == answers
    with pytest.raises(AccessDenied, match="no sense for"):
        view.get_property(Object.STAIRS, Property.FEEL, agent.token)
    with pytest.raises(AccessDenied, match="token"):
        view.get_property(Object.WARRIOR, Property.HEALTH, object())


@pytest.mark.parametrize("sense", ["feel", "look", "health", "listen", "direction_of_stairs"])
def test_a_locked_sense_is_denied(sense):
    view = started(Tower(level=1))[0].view(0)
    assert view.abilities == (Action.WALK,)
    with pytest.raises(AccessDenied, match=f"{sense} sense is still locked"):
        getattr(view, sense)()


@pytest.mark.parametrize(
    ("senses", "one", "other"),
    [
        ("rest", "|@w>|", "|>.C@|"),
        ("feel", "|@.w>|", "|@....>|"),
        ("listen", "|@.s>|", "|s>...@|"),
        ("listen, direction of", "|@.s>|", "|@...s>|"),
    ],
)
def test_a_view_holds_nothing_of_what_its_senses_cannot_tell_apart(senses, one, other):
    views = []
    for row in (one, other):
        system, _ = drawn(row, senses=senses)
        system.step()
        views.append(pickle.dumps(system.view(0)))
    assert views[0] == views[1]


def test_epic_mode_offers_all_that_its_tower_unlocks():
    view = started(Tower(level=1, mode="epic"))[0].view(0)
    assert view.can(Action.SHOOT) and view.can(Sense.LOOK)
    assert not view.can(Action.BIND) and not view.can(Sense.LISTEN)
    assert dict(view.options) == {"mode": "epic"}


def test_mistakes_with_senses_are_explained():
    system, _ = drawn(*ROOM)
    stale = system.view(0).listen()[0]
    system.step()
    with pytest.raises(AigError, match="another turn"):
        system.view(0).direction_of(stale)
    with pytest.raises(AigError, match=r"like Direction\.FORWARD, not 'left'"):
        system.view(0).feel("left")
    with pytest.raises(AigError, match=r"like Action\.SHOOT"):
        system.view(0).can("shoot")
