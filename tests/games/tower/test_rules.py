import random

import pytest

from aig import ObservationTarget, Observer
from aig.games.tower import Action, Command, Direction, Tower
from aig.games.tower.floor import position
from aig.games.tower.names import COMMANDS, phrase

EVERYTHING = "walk, attack, rest, rescue, pivot, shoot, bind, detonate, feel, health"
BY_PHRASE = {phrase(command): command for command in COMMANDS}


class Match:
    """A level drawn on the spot, played one phrase at a time."""

    def __init__(self, *lines, unlocks=EVERYTHING):
        self.game = Tower("\n".join(["level 1", f"unlocks: {unlocks}", "time bonus: 10", *lines]))
        self.floor = self.game.start(1, random.Random())
        self.events, self.spectator, self.warrior = ObservationTarget(), Observer(), Observer()
        self.events.attach(self.spectator)
        self.events.attach(self.warrior, 0)

    def play(self, *phrases):
        for each in phrases:
            self.game.step(self.floor, [BY_PHRASE[each]], self.events)
        return self

    @property
    def health(self):
        return self.floor.health[: len(self.game.current.layout.units)]

    @property
    def outcome(self):
        return self.game.details(self.floor)["outcome"]


def test_commands_have_default_directions():
    assert Command(Action.WALK) == Command(Action.WALK, Direction.FORWARD)
    assert Command(Action.PIVOT).direction is Direction.BACKWARD
    assert Command(Action.REST, Direction.LEFT) == Command(Action.REST)
    assert repr(Command(Action.BIND)) == "Command(Action.BIND, Direction.FORWARD)"
    assert len(COMMANDS) == 7 * 4 + 2


def test_walking_is_relative_to_a_facing_that_only_pivoting_changes():
    match = Match("|@..|", "|..>|").play("walk right", "walk forward")
    assert position(match.floor.square) == (1, 1)
    match.play("pivot left", "walk forward", "walk right")
    assert position(match.floor.square) == (2, 0)


@pytest.mark.parametrize("row", ["|>@|", "|@#>|", "|@C>|"])
def test_walls_and_units_block_the_way(row):
    assert Match(row).play("walk forward").floor.walked == 0


@pytest.mark.parametrize(
    ("command", "left"), [("attack forward", [12, 7]), ("attack backward", [9, 12])]
)
def test_an_attack_backward_does_half_damage_rounded_up(command, left):
    assert Match("|s@s>|").play(command).health[1:] == left


@pytest.mark.parametrize(("facing", "damage"), [("west", 3), ("north", 3), ("east", 2)])
def test_a_sludge_attacks_on_every_side(facing, damage):
    assert (
        Match("|@s>|", f"sludge at 1,0: facing {facing}").play("nothing").health[0] == 20 - damage
    )


@pytest.mark.parametrize(("letter", "kind", "shot"), [("a", "archer", 3), ("w", "wizard", 11)])
@pytest.mark.parametrize("facing", ["west", "north", "south", "east"])
def test_shooters_shoot_forward_and_sideways_but_never_backward(letter, kind, shot, facing):
    match = Match(f"|@..{letter}>|", f"{kind} at 3,0: facing {facing}").play("nothing")
    assert match.health[0] == (20 if facing == "east" else 20 - shot)


@pytest.mark.parametrize("rows", [["|@...a>|"], ["|@C.a>|"], ["|@#a>|"], ["|@.>|", "|.a.|"]])
def test_an_archer_needs_a_clear_line_of_three_squares(rows):
    match = Match(*rows).play("nothing")
    assert match.health[0] == 20
    assert 0 not in match.health


def test_monsters_choose_before_the_warrior_moves():
    assert Match("|@.s>|").play("walk forward").health[0] == 20
    assert Match("|.@s>|").play("walk backward").health[0] == 20
    assert Match("|.@.a>|").play("walk backward").health[0] == 17


def test_a_shot_hits_whoever_is_there_now_and_earns_the_warrior_nothing():
    match = Match("|C@.a|", "|..>.|").play("walk right")
    assert (match.health, match.floor.points) == ([20, 0, 7], 0)


def test_a_kill_earns_full_health_and_the_victim_does_not_strike_back():
    match = Match("|@..w>|").play("shoot forward")
    assert (match.health, match.floor.points) == ([20, 0], 3)


def test_resting_stops_at_full_health():
    match = Match("|.@s>|").play("nothing", "walk backward", "rest")
    assert match.health[0] == 19
    assert match.play("rest").health[0] == 20


def test_a_bound_monster_is_still_until_damage_or_a_rescue_frees_it():
    assert Match("|@S>|").play("bind forward", "nothing").health == [20, 24]
    assert Match("|@S>|").play("bind forward", "attack forward").health == [17, 19]
    freed = Match("|@S>|").play("bind forward", "rescue forward")
    assert (freed.health, freed.floor.points) == ([17, 24], 0)


def test_a_fuse_kills_everyone_unless_its_captive_is_rescued_in_time():
    level = ("|@C.s>|", "captive at 1,0: fuse 2")
    late = Match(*level).play("nothing", "nothing")
    assert (late.health, late.floor.points, late.outcome) == ([0, 0, 0], 0, "died")
    in_time = Match(*level).play("nothing", "rescue forward", "nothing")
    assert (in_time.health, in_time.floor.points) == ([20, 0, 12], 20)


def test_a_detonation_hits_five_squares():
    match = Match("|.SS>|", "|@SSS|", "|.S..|").play("detonate forward")
    assert match.health == [20 - 4 - 3, 20, 24, 16, 20, 24, 20]


def test_a_detonation_sets_off_a_fuse_and_keeps_earlier_points():
    match = Match("|@wC>|", "captive at 2,0: fuse 50").play("detonate forward")
    assert (match.health, match.floor.points) == ([0, 0, 0], 3)


def test_blowing_itself_up_against_a_wall_earns_the_warrior_points_but_no_score():
    match = Match("|@>|").play(*["detonate left"] * 5)
    assert (match.outcome, match.floor.points, match.game.score(match.floor, 0)) == ("died", 20, 0)


def test_the_warrior_must_outlive_the_turn_on_the_stairs():
    assert Match("|@>.w|").play("nothing", "walk forward").outcome == "died"


def test_the_score_has_a_fifth_more_if_nobody_is_left():
    left = Match("|C@>|").play("walk forward")
    cleared = Match("|C@>|").play("rescue backward", "walk forward")
    late = Match("|C@>|").play("rescue backward", *["nothing"] * 20, "walk forward")
    assert [each.game.score(each.floor, 0) for each in (left, cleared, late)] == [9, 28 + 6, 20 + 4]


def test_a_level_is_unfinished_after_a_thousand_turns():
    match = Match("|@>|").play(*["nothing"] * 999)
    assert not match.game.is_over(match.floor)
    assert match.play("nothing").game.is_over(match.floor)
    assert match.outcome == "unfinished"
    assert match.game.ran_out_of_time(match.floor)


def test_a_locked_action_passes_the_turn_and_the_narration_says_so():
    match = Match("|@s>|", unlocks="walk").play("attack forward")
    assert match.health == [17, 12]
    assert [str(event) for event in match.spectator] == [
        "the warrior tries to attack, but that action is still locked",
        "the sludge attacks forward",
        "the warrior takes 3 damage, leaving 17",
    ]


def test_every_kind_of_event_is_narrated():
    match = Match("|C@s.C>|", "captive at 4,0: fuse 8")
    match.play("bind forward", "walk forward", "rescue backward", "attack forward", "rest")
    match.play("attack forward", "attack forward", "shoot backward")
    assert {str(event) for event in match.spectator} >= {
        "the sludge is bound",
        "a fuse burns down to 7",
        "the way is blocked",
        "the captive escapes, for 20 points",
        "the sludge is free of its bonds",
        "the warrior has 19 health",
        "the sludge dies, for 12 points",
        "the warrior finds nobody to shoot",
        "a captive's bomb explodes, and nobody survives",
    }


def test_events_tell_the_warrior_nothing_that_a_locked_sense_would():
    blind = Match("|@s>|", unlocks="walk").play("walk forward")
    assert [str(event) for event in blind.warrior] == ["the warrior walks forward"]
    feeling = Match("|@s>|").play("walk forward")
    assert [type(event).__name__ for event in feeling.warrior] == ["Acted", "Missed", "Damaged"]


def test_partial_credit_rises_with_progress_and_stays_below_any_pass():
    match = Match("|@.w.C>|")
    fitness = [match.game.measure(match.floor, 0).fitness]
    for command in [
        "shoot forward",
        *["walk forward"] * 3,
        "rescue forward",
        *["walk forward"] * 2,
    ]:
        fitness.append(match.game.measure(match.play(command).floor, 0).fitness)
    assert fitness == sorted(set(fitness))
    assert fitness[-2] <= 100 < 200 < fitness[-1]
