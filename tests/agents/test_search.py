import collections
import functools
import re

import pytest

from aig import AigError, Game, GameSystem
from aig.agents.search import MCTS, Random, engine
from aig.core.registry import registered_agents
from aig.entrants.finding import find_entrant, find_entrants
from aig.entrants.isolation.limits import Limits
from aig.entrants.match import play_match
from aig.games.pong import Pong
from aig.testing import check_game
from aig.tournaments import round_robin
from aig.usercode.games import load_game
from tests.agents.small_games import Hands, HighCard, Noughts, Takeaway, Wager, first_move, play


@pytest.fixture(autouse=True)
def all_of_it_compiles(caplog):
    yield
    said = [each.getMessage() for each in caplog.get_records("call")]
    assert not [each for each in said if "in Python" in each]


class Blind(Noughts):
    imagine = Game.imagine


def test_every_game_has_random_and_any_that_gives_states_has_mcts():
    assert registered_agents(Noughts) == {"random": Random, "mcts": MCTS}
    assert registered_agents(Pong)["random"] is not Random
    with pytest.raises(AigError, match=r"mcts cannot play blind: .* `imagine"):
        find_entrant(Blind(), "mcts")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mcts(simulation=50)", "It takes only simulations and seconds"),
        ("mcts(simulations=-1)", "simulations must be a whole number"),
        ("random(3)", "It takes no arguments"),
    ],
)
def test_a_mistake_in_their_arguments_is_refused_before_any_match(spec, cause):
    with pytest.raises(AigError, match=f"{re.escape(spec)}: {cause}"):
        find_entrant(Noughts(), spec)


def test_they_join_a_tournament_only_by_name(tmp_path):
    with pytest.raises(AigError, match="at least 2 entrants, not 0"):
        round_robin(Noughts(), [], out=tmp_path)


def test_it_never_loses_at_noughts_and_crosses():
    results = [play(Noughts(), [Random(), MCTS(2_000)], seed) for seed in range(12)]
    assert not any(each.players[0].score for each in results)
    assert sum(each.players[1].score for each in results) >= 8


@functools.cache
def wins(left):
    return left > 0 and any(take >= left or wins(left - take) == (take == 2) for take in (1, 2, 3))


@pytest.mark.parametrize("pile", [6, 9])
def test_it_proves_a_win_with_teams_and_double_moves(pile):
    take = first_move(Takeaway(pile), [MCTS(2_000_000), Random(), Random(), Random()])
    assert wins(pile - take) == (take == 2)


def test_it_weighs_chance_and_moves_that_are_made_at_once():
    moves = {first_move(Wager(), [MCTS(500), Random(), Random()], seed) for seed in range(5)}
    assert moves == {"sure thing"}


def test_its_move_does_not_depend_on_the_hidden_hand():
    def moves(theirs):
        return [first_move(HighCard(theirs), [MCTS(30), Random()], seed) for seed in range(12)]

    assert moves((1, 2, 3)) == moves((6, 7, 8))
    assert len(set(moves((1, 2, 3)))) > 1


@pytest.mark.parametrize(
    "game", [Noughts(), Takeaway(), Wager(), HighCard()], ids=lambda it: it.name
)
def test_python_plays_the_same_moves(game, monkeypatch):
    def results():
        return [play(game, [MCTS(25) for _ in range(game.seats)], seed) for seed in range(4)]

    compiled = results()
    for each in engine._engines.values():
        monkeypatch.setattr(each, "_program", None)
    assert results() == compiled


class Cornered(MCTS[Noughts]):
    def evaluate(self, sight):
        return 1_000 * (sight[8] == self.seat)


def test_a_subclass_has_its_own_opinion():
    assert {first_move(Noughts(), [Cornered(30), Random()], seed) for seed in range(4)} == {8}


class Prepared(MCTS[Noughts]):
    def on_start(self, state_view):
        self.corner = 8

    def evaluate(self, sight):
        return self.weight * (sight[self.corner] == self.seat)


class WithoutSuper(Prepared):
    def on_start(self, state_view):
        self.corner, self.weight = 8, 1_000


class SuperFirst(Prepared):
    def on_start(self, state_view):
        super().on_start(state_view)
        self.weight = 1_000


@pytest.mark.parametrize("agent_type", [WithoutSuper, SuperFirst])
def test_a_search_compiles_when_its_own_on_start_is_done(agent_type, monkeypatch):
    weights = []
    monkeypatch.setattr(engine.Engine, "prepare", lambda _, __, it: weights.append(it.weight))
    system = GameSystem(Noughts())
    system.register_agent(agent_type(30))
    system.register_agent(Random())
    system.start()
    assert weights == [1_000]


@pytest.mark.parametrize(
    "arguments", [{"simulations": 0}, {"seconds": -1}, {"simulations": 5, "seconds": 1}]
)
def test_a_senseless_budget_is_refused(arguments):
    with pytest.raises(AigError, match=r"simulations|seconds"):
        MCTS(**arguments)


STUDENT = """
from connect4 import Connect4
from aig.agents.search import MCTS

class Central(MCTS[Connect4]):
    simulations = None

    def on_start(self, view):
        self.middle = len(view.sight.columns) // 2

    def evaluate(self, sight):
        return sum(1 if disc == self.seat else -1 for disc in sight.columns[self.middle])
"""


FICKLE = """
    simulations, last = 20, None

    def decide(self, view, dt):
        self.last = [super().decide(view, dt), "was my move"]
        return self.last[0]
"""


@pytest.mark.slow
def test_a_search_does_not_compile_again_on_its_clock(tmp_path, request):
    (tmp_path / "central.py").write_text(STUDENT + FICKLE)
    game = load_game(str(request.config.rootpath / "examples" / "connect4.py"), [])
    played = play_match(
        game, find_entrants(game, [tmp_path / "central.py", "random"]), limits=Limits()
    )
    assert played.result.players[0].fault is None
    assert "no time to compile again" in str(played)


@pytest.mark.slow
def test_a_students_search_compiles_in_isolation_and_keeps_to_its_clock(tmp_path, request):
    (tmp_path / "central.py").write_text(STUDENT)
    game = load_game(str(request.config.rootpath / "examples" / "connect4.py"), [])
    limits = Limits(move_time=1, load=2)  # compiling takes longer than either
    entrants = find_entrants(game, [tmp_path / "central.py", "random"], limits=limits)
    played = play_match(game, entrants, limits=limits)
    results = [(each.fault_report, each.score) for each in played.result.players]
    assert results == [(None, 1), (None, 0)]
    assert "in Python" not in str(played)


@pytest.mark.slow
def test_a_timeout_says_that_the_search_did_not_compile(tmp_path, request):
    chatty = STUDENT.replace("None", "2_000_000").replace(
        "return sum(", "print(end=''); return sum("
    )
    (tmp_path / "central.py").write_text(chatty)
    game = load_game(str(request.config.rootpath / "examples" / "connect4.py"), [])
    limits = Limits(move_time=0.2)
    entrants = find_entrants(game, [tmp_path / "central.py", "random"], limits=limits)
    fault = play_match(game, entrants, limits=limits).result.players[0].fault_report
    assert "more time" in fault.message and "search does not compile" in fault.message


def test_an_evaluate_that_returns_nothing_is_named(caplog):
    class Forgetful(MCTS[Noughts]):
        def evaluate(self, sight):
            pass

    with pytest.raises(AigError, match="`evaluate` returned None"):
        first_move(Noughts(), [Forgetful(), Random()])
    caplog.clear()


def test_checking_that_a_game_compiles_covers_its_search(caplog):
    class Loud(Noughts):
        def imagine(self, view):
            print(end="")
            return list(view.sight)

    with pytest.raises(AssertionError, match=r"search of loud does not compile.\n.*print"):
        check_game(Loud(), matches=1, compiled=True)
    caplog.clear()


GUESS = """
def guess(self, view, rng):
    hand, played = view.sight["me", "hand"], view.sight["table", "played"]
    unseen = [card for card in DECK if card not in hand and card not in played]
    hands = [list(hand), rng.sample(unseen, 16 - len(played) - len(hand))]
    hands = hands if view.seat == 0 else hands[::-1]
    return Table(hands, view.seat, view.sight["table", "led"], set(played))

Tricks.guess = guess
"""


@pytest.mark.slow
def test_with_a_guess_it_beats_a_sensible_player_of_cards(shared, tmp_path):
    (path := tmp_path / "tricks.py").write_text(
        (shared / "cases/drafts/tricks.py").read_text() + GUESS
    )
    game = load_game(str(path), [])
    sensible, lead = registered_agents(type(game))["sensible"], 0
    for seed in range(100):
        lead += play(game, [MCTS(), sensible()], seed).players[0].score
        lead -= play(game, [sensible(), MCTS()], seed).players[0].score
    assert lead > 0


Card = collections.namedtuple("Card", "suit rank")


class Described(HighCard):
    """Its sight holds values of many classes."""

    def observe(self, hands, seat):
        return {
            "plain": super().observe(hands, seat),
            "hand": tuple(Card("spades", each) for each in hands.cards[seat]),
            "led": None if hands.led < 0 else Card("spades", hands.led),
            "ranks": frozenset(hands.cards[seat]),
            "tricks": {"mine": hands.tricks[seat], "share": hands.tricks[seat] / 3},
            "seat": seat,
        }

    def guess(self, view, rng):
        mine, count, turn, led, tricks = view.sight["plain"]
        theirs = rng.sample([card for card in range(10) if card not in mine and card != led], count)
        cards = [list(mine), theirs] if view.seat == 0 else [theirs, list(mine)]
        return Hands(cards, turn, led, list(tricks))


@pytest.mark.slow
def test_a_sight_of_many_classes_is_searched_as_a_plain_one_is():
    for seed in range(3):
        moves = {first_move(game(), [MCTS(200), Random()], seed) for game in (Described, HighCard)}
        assert len(moves) == 1


class Swapped(HighCard):
    def guess(self, view, rng):
        hands = super().guess(view, rng)
        hands.cards.reverse()
        return hands


def test_a_guess_that_does_not_look_like_the_view_is_named():
    with pytest.raises(AigError, match="`guess` gives must look like the view"):
        play(Swapped(), [MCTS(5), Random()])
    with pytest.raises(AssertionError, match=r"guess\(\) returns must look like"):
        check_game(Swapped())
