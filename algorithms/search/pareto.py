from typing import Any

import numpy as np

from genesift.algorithms import progress
from genesift.algorithms.arrays import Flags, Floats, Integers, standardized
from genesift.algorithms.base import Names, Selector, Training
from genesift.algorithms.parameters import parameter, seed_parameter
from genesift.algorithms.search.fitness import SvmFitness
from genesift.algorithms.search.population import SubsetSpace
from genesift.algorithms.search.wrapper import ranked_candidates
from genesift.algorithms.selection.discriminant import GreedyDiscriminant
from genesift.algorithms.validation.folds import stratified_folds

_COST = 0.1
_CANDIDATES_PER_GENE = 3
# The front is validated at every size up to this, and then at sizes a quarter apart.
_EVERY_SIZE_UP_TO = 20


class ParetoPanel(Selector):
    """Search by NSGA-II for the panels that no smaller one matches in an SVM's inner cross-validation.

    After fitting, `front_` holds their columns, smallest first.
    """

    takes_own_units = True

    max_genes: int = parameter(default=20, help="The largest panel.", ge=1, le=1000)
    population: int = parameter(default=40, help="Number of individuals.", ge=2, le=1000)
    generations: int = parameter(default=15, help="Number of generations.", ge=1, le=10_000)
    inner_folds: int = parameter(default=5, help="Folds of the fitness's cross-validation.", ge=2, le=100)
    tolerance: float = parameter(
        default=0.005, help="Select the smallest panel whose fitness is this near the best.", ge=0, le=1
    )
    random_state: int | None = seed_parameter()

    def _select(self, data: Training) -> Integers:
        rng, self._n_forced = np.random.default_rng(self.random_state), len(data.forced_columns)
        greedy = GreedyDiscriminant(max_genes=self.max_genes)
        greedy.learn(data)
        cap, others = len(greedy.selected_), ranked_candidates(data, _CANDIDATES_PER_GENE * self.max_genes)
        # Forced genes come first.
        candidates = np.concatenate([greedy.selected_, others[~np.isin(others, greedy.selected_)]])
        folds = stratified_folds(data.y, data.groups, self.inner_folds, rng)
        fitness = SvmFitness(
            data.with_values(standardized(data.X[:, candidates])), folds, _COST, "linear", 1.0
        )

        space = SubsetSpace.around(cap, len(candidates), cap, rng)
        sizes = np.unique(np.linspace(max(1, self._n_forced), cap, self.population).round())
        nested = np.arange(space.size) < sizes[:, None]
        first = np.vstack([nested, space.scatter(self.population - len(nested), cap / 2)])
        subsets, scores = self._evolve(fitness, first, space) if folds.max() >= 0 else (nested, sizes)

        self.front_: list[Integers] = []
        self.fitness_: list[float] = []
        for row in np.lexsort((-scores, subsets.sum(axis=1))):
            if not self.front_ or scores[row] > self.fitness_[-1]:
                self.front_.append(candidates[subsets[row]])
                self.fitness_.append(float(scores[row]))
        return self.front_[int(np.searchsorted(self.fitness_, self.fitness_[-1] - self.tolerance))]

    def panels_by_size(self) -> dict[int, Integers]:
        """The best panel of at most each size. The sizes are the same in every fit."""
        lengths = [len(panel) for panel in self.front_]
        return {
            size: self.front_[int(np.searchsorted(lengths, size, side="right")) - 1]
            for size in self.sizes(self._n_forced)
        }

    def sizes(self, n_forced: int = 0) -> list[int]:
        """Return the sizes at which the front is validated."""
        size = max(1, n_forced)
        sizes = [size]
        while size < self.max_genes:
            size = min(self.max_genes, size + (1 if size < _EVERY_SIZE_UP_TO else size // 4))
            sizes.append(size)
        return sizes

    def _evolve(self, fitness: SvmFitness, first: Flags, space: SubsetSpace) -> tuple[Flags, Floats]:
        """Every subset that was evaluated, and its fitness."""
        from pymoo.algorithms.moo.nsga2 import NSGA2  # Slow to import.
        from pymoo.core.problem import Problem
        from pymoo.operators.crossover.ux import UniformCrossover
        from pymoo.operators.mutation.bitflip import BitflipMutation

        search = NSGA2(
            self.population,
            first,
            crossover=UniformCrossover(),
            mutation=BitflipMutation(),
            eliminate_duplicates=False,
        )
        search.setup(Problem(n_var=space.size, n_obj=2, vtype=bool), seed=int(space.rng.integers(2**31)))
        tried, scores = [], []
        for generation in range(self.generations):
            progress.report(generation / self.generations)
            offspring = search.ask()
            tried.append(self._mended(offspring.get("X"), space))
            scores.append(fitness(tried[-1]))
            offspring.set("X", tried[-1], "F", np.column_stack([-scores[-1], tried[-1].sum(axis=1)]))
            search.tell(infills=offspring)
        self.n_evaluations_ = sum(map(len, tried))
        return np.vstack(tried), np.concatenate(scores)

    def _mended(self, subsets: Flags, space: SubsetSpace) -> Flags:
        """With the forced genes, at least one gene, and at most the cap."""
        claims = subsets + space.rng.random(subsets.shape)
        claims[:, : self._n_forced] = 3
        places = np.argsort(np.argsort(-claims, axis=1), axis=1)
        return np.asarray(places < (claims >= 1).sum(axis=1, keepdims=True).clip(1, space.cap))

    def _details(self, names: Names) -> dict[str, Any]:
        return {"front_sizes": [len(panel) for panel in self.front_]}

    def estimated_seconds(self, n_samples: int, n_features: int) -> float:
        return self.population * self.generations * (1e-4 + 2e-8 * n_samples**2)
