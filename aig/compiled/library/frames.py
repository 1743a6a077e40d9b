"""The frame loop of a compiled match, which stops whenever a network has to decide."""
# mypy: ignore-errors

import math
from dataclasses import dataclass

from aig.compiled.library import remember, stands_for
from aig.compiled.values import UNBOUND
from aig.core.commands import Choice, Ranges
from aig.core.events import ObservationTarget
from aig.core.game import AnyGame, overrides
from aig.core.learning import Encoding
from aig.core.view import StateView

OVER, LEARNER, RIVAL = 0, 1, 2
"""What `advance` returns: the networks that decide next, added up."""


@dataclass
class Match:
    state: object
    agent: object
    seat: int
    """The learner's."""
    frame: int = -1
    learner_acts: bool = False
    rival_acts: bool = False
    sight: object = UNBOUND
    rival_sight: object = UNBOUND
    command: object = UNBOUND
    """The agent's, which it gave when the networks were shown their sights."""


@dataclass(frozen=True)
class Seat:
    """Takes the place of `aig.core.view.Seat`."""

    game: object
    state: object
    index: int
    count: int
    token: object
    options: object
    scores: None = None
    to_act: None = None


class Rules:
    """What is constant in a match. The rival is an encoding, an agent's class, or None."""

    def __init__(self, game: AnyGame, encoding: Encoding, rival: object, token: object) -> None:
        self.game, self.encoding, self.rival, self.token = game, encoding, rival, token
        self.rival_is_network = isinstance(rival, Encoding)
        self.takes_turns = overrides(type(game), "acting_seats")
        self.options, self.events = game.public_options, ObservationTarget()

    def advance(self, match, learner, rival, measures, limit):
        """Each network is a pair of columns: its inputs and its outputs."""
        game = self.game
        while True:
            if match.frame >= 0:
                self._step(match, learner[1], rival[1])
            match.frame += 1
            if game.is_over(match.state) or match.frame == limit:
                _write(measures, (match.frame, *game.measure(match.state, match.seat)))
                return OVER
            if match.frame >= game.give_up_after_frames:
                raise ValueError("the match does not end")
            self._show_all(match, learner[0], rival[0])
            waiting = LEARNER * match.learner_acts
            if self.rival_is_network:
                waiting += RIVAL * match.rival_acts
            if waiting:
                return waiting

    def _show_all(self, match, inputs, rival_inputs):
        """A `for` is written out for each seat, which plays faster, and a `while` only once."""
        acting = self.game.acting_seats(match.state, self.game.seats)
        match.learner_acts = match.rival_acts = False
        if not self.takes_turns:
            for seat in acting:
                self._show(match, seat, inputs, rival_inputs)
            return
        index = 0
        while index < len(acting):
            self._show(match, acting[index], inputs, rival_inputs)
            index += 1

    def _show(self, match, seat, inputs, rival_inputs):
        sight = self.game.observe(match.state, seat)
        if self.rival is None or seat == match.seat:
            match.learner_acts = True
            remember(match, "sight", sight)
            _write(inputs, self.encoding.encode(sight))
        elif self.rival_is_network:
            match.rival_acts = True
            remember(match, "rival_sight", sight)
            _write(rival_inputs, self.rival.encode(sight))
        else:
            match.rival_acts = True
            remember(match, "command", self._ask_agent(match, seat, sight))

    def _ask_agent(self, match, seat, sight):
        game = self.game
        place = Seat(game, match.state, seat, game.seats, self.token, self.options)
        view = game.view_type._of(sight, match.frame, place)
        return game.check_command(match.state, seat, match.agent.decide(view, game.dt))

    def _step(self, match, outputs, rival_outputs):
        game, state, seat = self.game, match.state, match.seat
        mine = theirs = None
        if match.learner_acts or not self.takes_turns:
            answer = self.encoding.decode(tuple(outputs), match.sight)
            mine = game.check_command(state, seat, answer)
        if self.rival is None:
            commands = [mine]
        else:
            if match.rival_acts or not self.takes_turns:
                theirs = self._rivals_command(match, rival_outputs)
            commands = [mine if seat == 0 else theirs, theirs if seat == 0 else mine]
        game.step(state, commands, self.events)

    def _rivals_command(self, match, outputs):
        if not self.rival_is_network:
            return match.command
        answer = self.rival.decode(tuple(outputs), match.rival_sight)
        return self.game.check_command(match.state, 1 - match.seat, answer)


def _write(column, numbers):
    for index, number in zip(range(len(column)), numbers, strict=True):
        column[index] = float(number)


@stands_for(ObservationTarget.emit)
def emit(events, event, to=None):
    """Nobody listens in a compiled match."""


@stands_for(Choice.check)
def check_choice(choice, answer):
    return choice.all[choice._index[answer]]


@stands_for(Ranges.check)
def check_ranges(ranges, answer):
    if not isinstance(answer, ranges._type) or any(math.isnan(number) for number in answer):
        raise ValueError("a command is illegal")
    limits = zip(answer, ranges.ranges.values(), strict=True)
    return ranges._type(*(float(min(max(number, low), high)) for number, (low, high) in limits))


@stands_for(StateView.legal_commands)
@property
def legal_commands(view):
    seat = view._seat
    if not seat.game._may_object:
        return seat.game.commands.all
    return tuple(seat.game.list_legal_commands(seat.state, seat.index))


@stands_for(StateView.time_left)
def time_left(view):
    return math.inf
