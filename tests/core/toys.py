"""Small games and agents for testing the core."""

import dataclasses

from aig import Agent, Choice, Event, Game, GameSystem


@dataclasses.dataclass
class Table:
    cards: list[int]
    totals: list[int]
    out: list[bool]
    frame: int = 0


@dataclasses.dataclass(frozen=True)
class Added(Event):
    seat: int
    amount: int


class Tally(Game):
    """Each seat adds 0, 1 or 2 to its total in each frame, and holds a card that only it sees."""

    commands = Choice([0, 1, 2])
    hidden_options = ("highest_card",)

    def __init__(self, length=3, highest_card=1_000):
        self.length = length
        self.highest_card = highest_card

    def start(self, seats, rng):
        cards = [rng.randint(1, self.highest_card) for _ in range(seats)]
        return Table(cards, [0] * seats, [False] * seats)

    def observe(self, table, seat):
        totals = {(index, "total"): total for index, total in enumerate(table.totals)}
        return totals | {(seat, "card"): table.cards[seat]}

    def step(self, table, commands, events):
        table.frame += 1
        for seat, amount in enumerate(commands):
            if amount is not None:
                table.totals[seat] += amount
                events.emit(Added(seat, amount), to=[seat])

    def is_over(self, table):
        return table.frame >= self.length or all(table.out)

    def score(self, table, seat):
        return table.totals[seat]

    def details(self, table):
        return {"cards": list(table.cards)}


class Race(Tally):
    """A tally for one to four, which goes on when a seat drops out."""

    seats = 1
    max_seats = 4

    def withdraw(self, table, seat):
        table.out[seat] = True
        return True


class Script(Agent):
    """Gives its answers in order, the last for ever. An exception among them is raised."""

    def __init__(self, *answers):
        self.answers = answers
        self.views = []
        self.result = None

    def decide(self, state_view, dt):
        answer = self.answers[min(len(self.views), len(self.answers) - 1)]
        self.views.append(state_view)
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def on_end(self, result):
        self.result = result


def seated(game, *agents, **settings):
    system = GameSystem(game, **settings)
    for agent in agents:
        system.register_agent(agent)
    return system
