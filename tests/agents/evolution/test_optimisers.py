from collections import Counter

import numpy as np
import pytest
from cmaes import CMA

from aig import AigError
from aig.agents.evolution.optimisers import (
    OPTIMISERS,
    Archive,
    Generational,
    Microbial,
    Scores,
    Tuning,
)
from aig.agents.evolution.optimisers.selection import (
    elitist,
    lexicase,
    remainder_stochastic,
    tournament,
)
from aig.agents.evolution.optimisers.variation import uniform_crossover, uniform_mutation


def scores_of(cases, niches=None):
    cases = np.array(cases, float).reshape(len(cases), -1)
    return Scores(
        cases.mean(axis=1), cases, np.zeros((len(cases), 0)) if niches is None else niches
    )


def nearness(genomes):
    return scores_of(-((genomes - 3) ** 2), np.floor(genomes[:, :1]))


def run(optimiser, generations, score=nearness):
    for generation in generations:
        genomes = optimiser.ask(np.random.default_rng(generation))
        optimiser.tell(genomes, score(genomes))
    return optimiser


def shares(select, scores):
    counts = Counter(select(scores, 4_000, np.random.default_rng(0)).tolist())
    return [counts[row] / 4_000 for row in range(len(scores.fitness))]


@pytest.mark.parametrize("name", OPTIMISERS)
def test_each_finds_an_optimum_outside_its_first_genes(name):
    tuning = Tuning(population=30, crossover_rate=0.5, mutation_rate=0.5)
    assert run(OPTIMISERS[name](tuning, 4), range(120)).genomes[0] == pytest.approx(
        [3] * 4, abs=0.1
    )


@pytest.mark.parametrize("name", OPTIMISERS)
def test_its_state_is_all_that_it_remembers(name):
    tuning = Tuning(population=8, crossover_rate=0.5, restart_after=3)
    first, second = (OPTIMISERS[name](tuning, 4) for _ in range(2))
    second.state = {key: array.copy() for key, array in run(first, range(6)).state.items()}
    assert np.array_equal(run(first, range(6, 12)).genomes, run(second, range(6, 12)).genomes)


def test_elitist_selection_takes_the_best_three():
    assert shares(elitist, scores_of([1, 5, 2, 4, 3])) == pytest.approx(
        [0, 1 / 3, 0, 1 / 3, 1 / 3], abs=0.03
    )


def test_remainder_selection_follows_fitness():
    assert shares(remainder_stochastic, scores_of([0, 1, 1, 2])) == pytest.approx(
        [0, 0.25, 0.25, 0.5], abs=0.03
    )
    assert shares(remainder_stochastic, scores_of([0, 0])) == pytest.approx([0.5, 0.5], abs=0.03)


def test_tournament_selection_favours_the_better():
    assert shares(tournament, scores_of([1, 2])) == pytest.approx([1 / 16, 15 / 16], abs=0.02)


def test_lexicase_selection_keeps_specialists_and_shares_among_twins():
    scores = scores_of([[9, 0], [0, 1], [8, 0.9], [9, 0], [9, -1]])
    assert shares(lexicase, scores) == pytest.approx([0.25, 0.5, 0, 0.25, 0], abs=0.03)


def test_variation_keeps_to_its_rates():
    rng, zeros = np.random.default_rng(0), np.zeros((100, 100))
    assert uniform_crossover(zeros, zeros + 1, rng, rate=0.6).mean() == pytest.approx(0.6, abs=0.02)
    mutants = uniform_mutation(zeros, rng, rate=0.3, size=2)
    assert (mutants != 0).mean() == pytest.approx(0.3, abs=0.02)
    assert 1.9 < abs(mutants).max() <= 2


def test_elites_pass_on_unchanged():
    optimiser = run(Generational(Tuning(population=10, mutation_rate=1), 4), range(1))
    children = optimiser.ask(np.random.default_rng(1))
    assert [child.tolist() in optimiser.genomes.tolist() for child in children] == [True] * 2 + [
        False
    ] * 8


def test_the_microbial_ga_overwrites_the_weaker_and_counts_mutations_among_those_genes():
    founders = np.array([[1.0] * 2_000, [0.0] * 2_000])
    tuning = Tuning(population=2, crossover_rate=0.7, mutation="uniform", mutation_rate=200)
    optimiser = run(Microbial(tuning, 2_000, founders), range(1), scores_of)
    stronger, weaker = optimiser.ask(np.random.default_rng(0))
    assert (stronger == 1).all()
    assert (weaker != 0).mean() == pytest.approx(0.7, abs=0.03)
    assert ((weaker != 0) & (weaker != 1)).sum() == pytest.approx(200, abs=40)


def test_the_archive_keeps_the_best_of_each_niche():
    archive = Archive(Tuning(), 1)
    for genes in ([0.1, 0.2, 1.5], [0.15, 1.6, -4.0]):
        genomes = np.array(genes)[:, None]
        archive.tell(genomes, nearness(genomes))
    assert archive.genomes.ravel().tolist() == [1.6, 0.2, -4.0]


def test_a_stale_population_is_started_afresh():
    def flat(genomes):
        return scores_of([0] * len(genomes))

    optimiser = Generational(Tuning(restart_after=3), 2, founders=np.full((1, 2), 50.0))
    assert run(optimiser, range(3), flat).genomes.min() > 10
    assert run(optimiser, range(2), flat).genomes.max() <= 1


def test_every_part_can_be_replaced():
    tuning = Tuning(
        population=2,
        elites=0,
        initialisation=lambda count, genes, rng: [[1.0], [2.0]],
        selection=lambda scores, count, rng: [0, 0, 1, 1],
        recombination=lambda mothers, fathers, rng: 10 * mothers + fathers,
        mutation=lambda genomes, rng: genomes + 0.5,
    )
    assert run(Generational(tuning, 1), range(2)).genomes.tolist() == [[21.5], [21.5]]


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("initialisation", np.zeros(5), "rows of 3 genes"),
        ("initialisation", [[1, 2, 3], [1]], "rows of 3 genes"),
        ("mutation", None, "rows of 3 genes, not None"),
        ("mutation", np.zeros((2, 4)), r"not an array of shape \(2, 4\)"),
        ("recombination", None, "rows of 3 genes"),
        ("selection", None, "4 row numbers from 0 to 3"),
        ("selection", [0, 1], "4 row numbers"),
        ("selection", [0, 1, 2, 4], "4 row numbers"),
        ("selection", [0.5] * 4, "4 row numbers"),
    ],
)
def test_a_part_that_gives_a_wrong_answer_is_told_so(kind, answer, cause):
    tuning = Tuning(population=4, **{kind: lambda *_: answer})
    with pytest.raises(AigError, match=f"The {kind} function must return .*{cause}"):
        run(Generational(tuning, 3), range(2))


def test_founders_that_fill_the_population_are_not_mutated():
    tuning = Tuning(population=2, mutation=lambda genomes, rng: [row + 1 for row in genomes])
    founders = np.eye(2)
    assert np.array_equal(Generational(tuning, 2, founders).ask(np.random.default_rng(0)), founders)


def test_cma_es_rebuilt_from_its_arrays_learns_what_the_package_does_unbroken():
    optimiser = run(OPTIMISERS["cma"](Tuning(population=12), 5), range(1))
    unbroken = CMA(optimiser.genomes[0].copy(), 0.5, population_size=12)
    for generation in range(1, 20):
        genomes = optimiser.ask(np.random.default_rng(generation))
        optimiser.tell(genomes, nearness(genomes))
        unbroken.tell(list(zip(genomes, -nearness(genomes).fitness, strict=True)))
    unbroken.reseed_rng(int(np.random.default_rng(0).integers(2**32)))
    assert optimiser.ask(np.random.default_rng(0))[0] == pytest.approx(unbroken.ask())


def test_pgpe_climbs_among_many_genes_through_noise_that_defeats_the_ga():
    noise = np.random.default_rng(0)

    def noisy(genomes):
        return scores_of(noise.normal(-((genomes - 1) ** 2).mean(axis=1), 0.05))

    pgpe, ga = (run(OPTIMISERS[name](Tuning(), 600), range(200), noisy) for name in ("pgpe", "ga"))
    errors = [((each.genomes.mean(axis=0) - 1) ** 2).mean() for each in (pgpe, ga)]
    assert errors[0] < errors[1] / 2
