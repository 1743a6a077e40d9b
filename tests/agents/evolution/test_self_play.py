import numpy as np
import pytest

from aig import Agent
from aig.agents.evolution import evolve
from aig.agents.evolution.league import SIZE, SelfPlayLeague, fit_ratings
from aig.games.pong import Pong

ROCK, PAPER, SCISSORS = np.eye(3)
BEATS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def league_of(genomes, meet):
    league = SelfPlayLeague.unrated(np.zeros((0, len(genomes[0]))))
    for generation, genome in enumerate(genomes):
        league = league.admit(genome, generation, meet)
    return league


def throw(one, others):
    points = 50 + 50 * one @ BEATS @ others.T
    return points, 100 - points


def by_elo(one, others):
    points = 1000 / (1 + 10 ** ((others[:, 0] - one[0]) / 400))
    return points, 1000 - points


def test_ratings_are_those_that_made_the_results():
    truth = np.array([[-300.0], [0], [100], [200]])
    points = np.array([by_elo(each, truth)[0] for each in truth])
    assert fit_ratings(points) == pytest.approx(truth.ravel(), abs=2)


def test_an_unbeaten_member_has_a_finite_rating():
    ratings = fit_ratings(np.triu(np.full((SIZE, SIZE), 1000.0), 1))
    assert np.isfinite(ratings).all()
    assert (np.diff(ratings) < 0).all()


def test_ratings_compare_across_a_run_that_outgrows_the_league():
    league = league_of(5.0 * np.arange(80)[:, None], by_elo)
    assert (len(league), league.born[0], league.born[-1]) == (SIZE, 79, 0)
    assert league.ratings == pytest.approx(league.genomes.ravel(), abs=2)


def test_an_old_style_stays_an_opponent_however_long_ago_it_led():
    league = league_of([PAPER, SCISSORS, *[PAPER] * 3, *[ROCK, PAPER] * 25], throw)
    assert league.equilibrium @ league.genomes == pytest.approx([1 / 3] * 3, abs=0.05)
    chosen = league.choose(8, np.random.default_rng(0))
    assert (chosen[0] == PAPER).all()
    assert chosen.sum(axis=0).min() >= 1


class Unwanted(Agent[Pong]):
    decisions = 0

    def decide(self, state_view, dt):
        Unwanted.decisions += 1
        return Pong.idle_command


def test_self_play_improves_by_rating_without_meeting_the_usual_opponent(tmp_path, monkeypatch):
    monkeypatch.setattr("aig.agents.evolution.report.PYTHON_MATCHES", 2)
    monkeypatch.setattr(Pong, "opponent", Unwanted)
    met = []
    result = evolve(
        Pong(),
        opponents="self",
        encoding="basic",
        population=24,
        rounds=2,
        validation=40,
        generations=26,
        out=tmp_path,
        jobs=1,
        on_generation=lambda _: met.append(Unwanted.decisions),
    )
    assert (met[-1], result.trials[0].name.lower()) == (0, "against unwanted")
    assert result.history[0].champion == 0
    assert result.history[-1].champion == result.genome.origin["rating"] > 100
