"""One generation after another, and the choice of a champion."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from aig.agents.evolution.cases import Case, Schedule
from aig.agents.evolution.checkpoint import Checkpoint, Generation
from aig.agents.evolution.contest import Contest
from aig.agents.evolution.interrupts import uninterrupted
from aig.agents.evolution.objective import Objective, find_drills, score_drills
from aig.agents.evolution.optimisers import Scores
from aig.agents.evolution.optimisers.scores import Floats
from aig.agents.evolution.rivals import Rival, find_rivals, genome_entrant
from aig.agents.evolution.settings import OBJECTIVE, SELF, Settings
from aig.agents.evolution.user_code import blaming
from aig.agents.evolution.workforce import Workforce
from aig.agents.neural import Genome
from aig.agents.neural.reach import reach
from aig.core.game import AnyGame
from aig.core.seeds import derive_seed

VALIDATE_EVERY = 8
"""Generations whose best genomes play the validation matches together."""
HALL_SIZE = 32
PAST_CHAMPIONS = 32


class Hall(NamedTuple):
    """The best genomes on the validation matches, best first."""

    genomes: Floats
    fitness: Floats


@attrs.frozen
class Progress:
    """A generation that has just been scored."""

    record: Generation
    population: Floats
    """Its genomes' weights, best first."""
    contest: Contest
    cases: Sequence[Case]

    def genome(self, place: int = 0) -> Genome:
        return self.contest.genome(self.population[place])


class Evolution:
    """A run in progress. A generation depends only on its number and on the checkpoint."""

    def __init__(
        self, game: AnyGame, settings: Settings, run: Checkpoint, workforce: Workforce
    ) -> None:
        self.game, self.settings, self.run, self.workforce = game, settings, run, workforce
        self.contest = Contest(game.scenarios(), settings.encoding, settings.architecture)
        self.schedule = Schedule(self.contest.scenarios, run.seed)
        self.objective = Objective(self.contest, settings)
        self.drills = find_drills(game, settings.drills) if settings.drills else None
        with blaming("optimiser", settings.optimiser):
            self.optimiser = settings.optimiser_type(settings, self.contest.network.size)
        self.optimiser.state = run.optimiser

        rivals = find_rivals(game, settings.opponents)
        self._opponents: list[Sequence[Rival]] = [[rival] for rival in rivals]
        self.yardsticks = self._opponents or [[self._stand_in()]]
        """The opponents in validation and in the report, who must not change as self-play's do."""
        self._validation = self.schedule.about(settings.validation, self.yardsticks, "validation")
        self._frames = 0

        described = settings.to_json()
        objective = reach(
            [
                [described[name] for name in (*OBJECTIVE, "optimiser")],
                self.objective.function,
                self.drills,
            ]
        ).digest
        if objective != run.objective:
            self._start_again(objective)

    @property
    def generation(self) -> int:
        return len(self.run.history)

    def warm_up(self) -> None:
        """Compile what training will need, so that no time budget pays for it."""
        if not self.drills and not self.workforce.is_cluster:
            cases = [
                case for case in (*self._cases(), *self._validation) if self.contest.compiles(case)
            ]
            kinds = {(case.scenario, case.rival): case for case in cases}
            self.contest.play(np.zeros((0, self.optimiser.genes)), list(kinds.values()))

    def advance(self) -> Progress:
        """Breed and score one generation. If it is interrupted, the run is as it was before."""
        run, began, number = self.run, time.perf_counter(), self.generation + 1
        self._frames = 0
        rng = np.random.default_rng(derive_seed(run.seed, "breed", number))
        with blaming("optimiser", self.settings.optimiser):
            genomes = self.optimiser.ask(rng)
        cases = self._cases()
        scores = self._score(genomes, cases, self.settings.frame_limit)
        population = genomes[scores.ranking()]
        contenders = np.concatenate([run.contenders, population[:1]])
        hall, past_champions = Hall(run.hall, run.hall_fitness), run.past_champions
        if number % VALIDATE_EVERY == 0 or not len(run.hall):
            hall, contenders = self._admit(contenders), contenders[:0]
            past_champions = np.concatenate([population[:1], past_champions])[:PAST_CHAMPIONS]

        last = run.history[-1] if run.history else Generation(0, 0, 0, 0, 0, 0, 0)
        with uninterrupted():
            with blaming("optimiser", self.settings.optimiser):
                self.optimiser.tell(genomes, scores)
            run.optimiser, run.contenders = self.optimiser.state, contenders
            run.hall, run.hall_fitness, run.past_champions = *hall, past_champions
            record = Generation(
                number,
                float(scores.fitness.max()),
                float(scores.fitness.mean()),
                float(hall.fitness[0]),
                last.evaluations + len(genomes),
                last.frames + self._frames,
                last.seconds + time.perf_counter() - began,
            )
            run.history.append(record)
        return Progress(record, population, self.contest, cases)

    def hall(self) -> Hall:
        """The hall with the latest generations taken into account. The run does not change."""
        return self._admit(self.run.contenders)

    def _admit(self, contenders: Floats) -> Hall:
        hall = Hall(self.run.hall, self.run.hall_fitness)
        known = {genome.tobytes() for genome in hall.genomes}
        new = {each.tobytes(): each for each in contenders if each.tobytes() not in known}
        if not new:
            return hall
        newcomers = np.array(list(new.values()))
        fitness = np.concatenate([hall.fitness, self._score(newcomers, self._validation).fitness])
        best = np.argsort(-fitness, kind="stable")[:HALL_SIZE]
        return Hall(np.concatenate([hall.genomes, newcomers])[best], fitness[best])

    def _score(self, genomes: Floats, cases: Sequence[Case], frame_limit: int = 0) -> Scores:
        if self.drills:
            return score_drills(self.contest, genomes, self.drills)
        outcomes = self.workforce.play(self.contest, genomes, cases, frame_limit)
        self._frames += int(outcomes.frames.sum())
        return self.objective.score(outcomes, cases)

    def _cases(self) -> list[Case]:
        settings, opponents = self.settings, self._opponents
        if SELF in settings.opponents:
            # The latest champion, and older ones in rotation, so that old tricks stay answered.
            past = self.run.past_champions
            turns = [0, *(self.generation * settings.rounds + np.arange(1, settings.rounds))]
            chosen = past[np.array(turns) % len(past)] if len(past) else [self._random_genome()]
            opponents = [*opponents, [genome_entrant(self.contest.genome(g), SELF) for g in chosen]]
        epoch = self.generation // settings.reseed_every if settings.reseed_every else 0
        return self.schedule.rounds(settings.rounds, opponents or [[None]], "training", epoch)

    def _stand_in(self) -> Rival:
        """The yardstick where no opponent is fixed: the game's usual one, or a random genome."""
        if self.game.seats == 1:
            return None
        if self.game.opponent:
            return find_rivals(self.game, [self.game.opponent])[0]
        return genome_entrant(self.contest.genome(self._random_genome()), "a random genome")

    def _random_genome(self) -> Any:
        rng = np.random.default_rng(derive_seed(self.run.seed, "stand-in"))
        return rng.uniform(-1, 1, self.optimiser.genes)

    def _start_again(self, objective: str) -> None:
        """Keep the genomes but forget their scores, which were for another objective."""
        run = self.run
        founders = np.concatenate([run.hall[:1], self.optimiser.genomes])
        self.optimiser.state = run.optimiser = {"founders": founders}
        run.contenders = np.concatenate([run.hall, run.contenders])
        run.hall, run.hall_fitness, run.objective = run.hall[:0], run.hall_fitness[:0], objective
