"""The frame loop."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Literal, TypeVar

import attrs

from aig.core.agent import Agent, AnyAgent, Remote, agent_name, require_plays, seat_agent
from aig.core.commands import Choice
from aig.core.errors import AigError, Breakdown, IllegalCommand
from aig.core.events import Event, GameOver, ObservationTarget, Observer
from aig.core.game import AnyGame, Game, overrides
from aig.core.judging import judge
from aig.core.result import Fault, MatchResult, PlayerResult
from aig.core.seeds import agent_seed, game_rng
from aig.core.sides import sides_of
from aig.core.validation import require_choice
from aig.core.view import Rulebook, Seat, StateView

ObserverT = TypeVar("ObserverT", bound=Observer)

FRAMES = "frames"
"""The stream on which spectators, and no seat, follow the whole state."""


@attrs.frozen
class MatchStarted(Event):
    stream: ClassVar[str] = FRAMES

    game: AnyGame
    seed: int
    names: tuple[str, ...]
    state: Any
    """The live state, which later frames change."""


@attrs.frozen
class FramePlayed(Event):
    """Follows the game's own events of that frame."""

    stream: ClassVar[str] = FRAMES

    frames: int
    """How many have been played, this one included."""
    commands: Sequence[Any]
    state: Any


@attrs.frozen
class MatchEnded(Event):
    stream: ClassVar[str] = FRAMES

    result: MatchResult
    state: Any


class _EventRelay(Observer):
    """Passes events to an agent's observer, whose exceptions are then that agent's faults."""

    def __init__(
        self, observer: Observer, seat: int, blame: Callable[[int, BaseException], None]
    ) -> None:
        self._observer, self._seat, self._blame = observer, seat, blame

    def notify(self, event: Event) -> None:
        try:
            if self._observer.wants(event.stream):
                self._observer.notify(event)
        except BaseException as error:
            self._blame(self._seat, error)


class GameSystem:
    """Plays one match, which depends only on the game, the seed and the agents.

    With `on_fault="raise"`, an agent's exception or illegal command reaches the caller. With
    `"forfeit"` it is recorded in the result, and costs that agent the match.
    """

    def __init__(
        self, game: AnyGame, seed: int = 0, *, on_fault: Literal["raise", "forfeit"] = "raise"
    ) -> None:
        if not isinstance(game, Game):
            raise AigError(f"GameSystem needs a game such as Pong(), not {game!r}.")
        require_choice("on_fault", on_fault, ("raise", "forfeit"))
        scenarios = game.scenarios()
        if len(scenarios) != 1:
            raise AigError(
                f"GameSystem plays one match, but this {game.name} has {len(scenarios)} scenarios."
                " Choose one with the game's options, or loop over game.scenarios()."
            )
        self.game: AnyGame = scenarios[0]
        self.seed = seed
        self.events = ObservationTarget()
        self.frame = 0
        self.state: Any = None
        self.result: MatchResult | None = None
        self.rng = game_rng(seed)
        self._forfeits = on_fault == "forfeit"
        self._agents: list[AnyAgent] = []
        self._names: list[str] = []
        self._seats: list[Seat] = []
        self._faults: dict[int, Fault] = {}
        self._idle: list[int] = []
        """Seats that have faulted, and for which the game's idle command is played."""
        self._abandoned = False
        self._frame_limit = -1
        """The frame in which a match that is still going is given up. There is none by default."""
        self._lists_legal = lists_legal_commands(self.game)

    def register_agent(self, agent: AnyAgent, name: str | None = None) -> None:
        """Give an agent the next seat."""
        if not isinstance(agent, Agent):
            hint = f": write {agent.__name__}()" if isinstance(agent, type) else ""
            raise AigError(f"register_agent needs an instance of an Agent subclass{hint}.")
        require_plays(type(agent), type(self.game))
        if self._seats:
            raise AigError("The match has started: it is too late to register an agent.")
        if any(agent is other for other in self._agents):
            raise AigError("That agent already has a seat. Make another instance of its class.")
        if len(self._agents) == (self.game.max_seats or self.game.seats):
            raise self._wrong_count(len(self._agents) + 1)
        self._agents.append(agent)
        self._names.append(agent_name(type(agent)) if name is None else name)

    def attach(self, spectator: ObserverT) -> ObserverT:
        """Add an observer that holds no seat, and so may see every event."""
        self.events.attach(spectator)
        return spectator

    def step(self) -> bool:
        """Play one frame, and say whether the match goes on."""
        self._play(until=self.frame + 1)
        return self.result is None

    def run_game(self) -> MatchResult:
        """Play the rest of the match."""
        self._play(until=self._frame_limit)
        assert self.result is not None
        return self.result

    def start(self) -> None:
        """Set up the match and call `on_start`, unless that is done. Playing does this too."""
        if self._seats:
            return
        game, count = self.game, len(self._agents)
        if count < game.seats:
            raise self._wrong_count(count)
        options = game.public_options
        self._sides = sides_of(game, count)
        self.state = game.start(count, self.rng)
        _require_list_of_seats(game, self.state, count)
        self._seats = [Seat(Rulebook(type(game), options), index, count) for index in range(count)]
        self.events.emit(MatchStarted(game, self.seed, tuple(self._names), self.state), to=())
        for agent, seat in zip(self._agents, self._seats, strict=True):
            self._start_agent(agent, seat)

    def _start_agent(self, agent: AnyAgent, seat: Seat) -> None:
        first_view = self.view(seat.index)
        try:
            seat_agent(agent, seat, agent_seed(self.seed, seat.index))
            agent.on_start(first_view)
            # Only now, because on_start may have brought an observer of its own.
            relay = _EventRelay(agent.observer, seat.index, self._fault)
            self.events.attach(relay, seat.index)
        except BaseException as error:
            self._fault(seat.index, error)

    def view(self, seat: int) -> StateView[Any]:
        """What a seat sees now."""
        sight = self.game.observe(self.state, seat)
        shared = self._seats[seat]
        if self._lists_legal:
            shared = shared.with_legal_in(self.game, self.state)
        return self.game.view_type._of(sight, self.frame, shared)

    def _play(self, until: int) -> None:
        self.start()
        if self.result is not None:
            return
        # This loop is hot: it looks things up once, and skips the hooks that a game leaves alone.
        game, state, events, faults = self.game, self.state, self.events, self._faults
        observe, step, is_over, view, dt = (
            game.observe,
            game.step,
            game.is_over,
            game.view_type,
            game.dt,
        )
        players: list[tuple[int, Seat, Any, Any]] = [
            (seat.index, seat, agent.show, agent.answer)
            if isinstance(agent, Remote)
            else (seat.index, seat, None, agent.decide)
            for agent, seat in zip(self._agents, self._seats, strict=True)
        ]
        any_remote = any(isinstance(agent, Remote) for agent in self._agents)
        takes_turns, lists_legal = overrides(type(game), "acting_seats"), self._lists_legal
        legal = None if overrides(type(game), "objection") else game.commands.always_legal
        check, make_view = self._check, view._of
        watched = events.has_spectator(FRAMES)
        nobody: list[Any] = [None] * len(players)
        acting, frame = players, self.frame

        while True:
            if is_over(state) or (faults and self._abandoned):
                self._finish()
                return
            if frame == until:
                self._require_time_to_go_on()
                return
            if takes_turns:
                acting = [players[index] for index in game.acting_seats(state, len(players))]
            if faults:
                acting = [player for player in acting if player[0] not in faults]
            commands = nobody.copy()
            if any_remote:
                for index, seat, show, _ in acting:
                    if show is not None:
                        shared = seat.with_legal_in(game, state) if lists_legal else seat
                        show(make_view(observe(state, index), frame, shared))
            for index, seat, show, decide in acting:
                if show is None:
                    state_view = view()  # as self.view(index) does, without two calls
                    state_view._sight = observe(state, index)
                    state_view._frame = frame
                    state_view._seat = seat.with_legal_in(game, state) if lists_legal else seat
                try:
                    command = decide(state_view, dt) if show is None else decide()
                except BaseException as error:
                    self._fault(index, error)
                    continue
                commands[index] = command if type(command) is legal else check(index, command)
            if faults:
                self._play_idle_seats(commands)
                if self._abandoned or is_over(state):
                    continue
            step(state, commands, events)
            self.frame = frame = frame + 1
            if watched:
                events.emit(FramePlayed(frame, commands, state), to=())

    def _require_time_to_go_on(self) -> None:
        if self.frame == self._frame_limit:
            raise Breakdown(
                f"{type(self.game).__name__}.is_over is still false after {self.frame:,} frames."
                " Every match must end, whatever the agents do. If one may last longer, set"
                " `give_up_after_frames` in the game's class."
            )

    def _check(self, seat: int, answer: object) -> Any:
        """Turn an answer into a command. If it is illegal, record a fault and return None."""
        try:
            return self.game.check_command(self.state, seat, answer)
        except BaseException as error:
            is_the_games = not isinstance(error, IllegalCommand) and _is_command(self.game, answer)
            if is_the_games:
                raise
            lines = self._agents[seat]._where_it_returned()
            if lines and not self._forfeits:
                error.add_note(f"It was returned here:\n{lines.rstrip()}")
            self._fault(seat, error, lines)
            return None

    def _fault(self, seat: int, error: BaseException, lines: str = "") -> None:
        if not self._forfeits or stops_everything(error):
            raise error
        fault = Fault.from_error(error, self.frame)
        self._faults.setdefault(seat, attrs.evolve(fault, traceback=lines) if lines else fault)
        if self.game.withdraw(self.state, seat):
            return
        sound = [side for side in self._sides if self._faults.keys().isdisjoint(side)]
        if len(sound) > 1 and self.game.idle_command is not None and not self._is_walkover():
            self._idle.append(seat)
        else:
            self._abandoned = True

    def _is_walkover(self) -> bool:
        """Whether a fault ends the match in the other side's favour, whatever the score."""
        return len(self._sides) <= 2

    def _play_idle_seats(self, commands: list[Any]) -> None:
        game, state = self.game, self.state
        for seat in self._idle:
            if seat in game.acting_seats(state, len(commands)):
                commands[seat] = game.idle_command
                self._abandoned |= bool(game.objection(state, seat, game.idle_command))

    def _finish(self) -> None:
        self.result = result = self._judge()
        self.events.emit(GameOver(tuple(player.score for player in result.players)))
        for seat, agent in enumerate(self._agents):
            if seat not in self._faults:
                try:
                    agent.on_end(_as_told_to(seat, result))
                except BaseException as error:
                    self._fault(seat, error)
        if self._faults:
            self.result = self._judge()
        self.events.emit(MatchEnded(self.result, self.state), to=())

    def _judge(self) -> MatchResult:
        walkover = self._abandoned and self._is_walkover()
        game, state = self.game, self.state
        is_unfinished = self._abandoned and not game.is_over(state)
        return judge(game, state, self.frame, self._names, self._faults, walkover, is_unfinished)

    def _wrong_count(self, count: int) -> AigError:
        game = self.game
        wanted = f"{game.seats} to {game.max_seats:,}" if game.max_seats else str(game.seats)
        noun = "agent" if wanted == "1" else "agents"
        return AigError(f"{game.name} takes {wanted} {noun}, not {count}.")


def lists_legal_commands(game: AnyGame) -> bool:
    """Whether each view must be given its legal commands, because it cannot work them out."""
    cannot_tell = overrides(type(game), "objection") and not overrides(type(game), "imagine")
    return isinstance(game.commands, Choice) and (cannot_tell or "commands" in vars(game))


def _require_list_of_seats(game: AnyGame, state: Any, seats: int) -> None:
    if overrides(type(game), "acting_seats") and not game.is_over(state):
        acting: object = game.acting_seats(state, seats)
        if not isinstance(acting, Iterable):
            raise Breakdown(
                f"{type(game).__name__}.acting_seats must return a list of seats, such as [0],"
                f" but it gave {acting!r}."
            )


def _is_command(game: AnyGame, answer: object) -> bool:
    try:
        game.commands.check(answer)
    except Exception:
        return False
    return True


def stops_everything(error: BaseException) -> bool:
    """Whether this is no agent's fault, as when the person at the keyboard stops the program."""
    return isinstance(error, KeyboardInterrupt | Breakdown) or type(error).__name__ == "BdbQuit"


def _as_told_to(seat: int, result: MatchResult) -> MatchResult:
    """The result that one agent's `on_end` gets.

    It has no names, or an agent could print them into an anonymous report. It says that a rival
    has faulted, but does not show the rival's code. The details are a copy, so that the agent
    cannot change the real result.
    """
    players = []
    for index, player in enumerate(result.players):
        if (report := player.fault_report) and index != seat:
            report = Fault(report.kind, "", report.frame)
        name = f"seat {index}"
        players.append(PlayerResult(name, player.score, player.rank, report, player.is_unfinished))
    return MatchResult(result.frames, tuple(players), copy.deepcopy(result.details), result.teams)
