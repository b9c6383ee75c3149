"""How often intervals, comparisons and verdicts are right, on simulated studies whose truth is known.

python -m benchmarks.calibration [intervals] [comparisons] [verdicts] [hazards] [--sets N] [--seed N]
"""

import argparse
from copy import deepcopy
from itertools import product
from multiprocessing import Pool

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.common import print_header, print_row, run_in_process
from benchmarks.hazards import CONFOUNDED, SOUND
from benchmarks.simulated import GENES, Population, dataset_of
from genesift.algorithms.statistics.comparison import compare
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.intervals import wilson
from genesift.algorithms.validation.metrics import Outcomes, measure

POPULATIONS = {
    "balanced": Population(),
    "unbalanced": Population((44, 16)),
    "correlated": Population(correlation=0.6),
    "paired": Population(correlation=0.3, design="paired"),
    "replicated": Population(correlation=0.3, design="replicated"),
    "three classes": Population((24, 18, 18), correlation=0.3),
}
EFFECTS = (0.0, 0.5, 0.7, 0.9, 1.3)
# At which the default model's true balanced accuracy averages 0.80 in the balanced population.
EFFECT_FOR_80 = 0.72
HAZARD_EFFECTS = (0.7, 0.9, 1.3)
RIVALS = ["anova-lda", "anova-knn", "mrmr-centroid", "discriminant-centroid", "mrmr-svm"]
METRICS = ("balanced_accuracy", "accuracy", "auc", "f1", "mcc")
NEW_SAMPLES_PER_SAMPLE = 40


def truth(model, population, effect, rng):
    """The final model's metrics on thousands of new samples."""
    return metrics_on(model, *population.draw(effect, rng, NEW_SAMPLES_PER_SAMPLE)[:2])


def metrics_on(model, X, y):
    values = X[:, np.searchsorted(GENES, model.genes)]
    held_out = HeldOut(model.scores(values)[None], model.is_called(values)[None])
    return measure(y, np.arange(len(y)), Outcomes.of(y, held_out.scores, held_out.calls()), model.classes)


def intervals(population, effect, rng):
    dataset, row = dataset_of(*population.draw(effect, rng)), {}
    for job, pipelines in (("auto", ["auto"]), ("best of 5", RIVALS)):
        result, model = run_in_process(dataset, pipelines=pipelines, permutations=0)
        found, true = result.recommendation.metrics, truth(model, population, effect, rng)
        for name in METRICS if job == "auto" else METRICS[:1]:
            estimate = getattr(found, name)
            row[f"{job}: {name}"] = estimate.low <= getattr(true, name).value <= estimate.high
        main = found.balanced_accuracy
        plain = wilson(main.value, result.data.n_groups)
        row[f"{job}: width"] = (main.high - main.low) / (plain.high - plain.low)
        row[f"{job}: bias"] = main.value - true.balanced_accuracy.value
    return row


def comparisons(population, effect, rng):
    """One pipeline on each half of the genes. The halves are equally good."""
    X, y, patients = population.draw(effect, rng)
    hits = {}
    for name, unused in (("first", GENES[500:]), ("second", GENES[:500])):
        result, _ = run_in_process(dataset_of(X, y, patients), pipelines=["anova-lda"], exclude_genes=unused)
        hits[name] = np.array(
            [np.equal(each.predicted, each.label) for each in result.pipelines[0].predictions]
        ).T
    return {"called different": compare(y, patients, hits)[0].different}


def verdicts(population, effect, rng):
    dataset = dataset_of(*population.draw(effect, rng))
    result, model = run_in_process(dataset)
    picked = run_in_process(dataset, pipelines=RIVALS)[0]
    return {
        "auto: better than chance": result.recommendation.verdict.code == "better_than_chance",
        "best of 5: better than chance": picked.recommendation.verdict.code == "better_than_chance",
        "auto: true balanced accuracy": truth(model, population, effect, rng).balanced_accuracy.value,
    }


def is_pass(dataset, **spec):
    return run_in_process(dataset, **spec)[0].recommendation.verdict.is_pass


def noise_with_hazard(hazard, rng):
    dataset = hazard.draw(0, rng)[0]
    # The permutation test can only take a pass away, so only a pass needs it.
    return {"noise called real": is_pass(dataset, permutations=0) and is_pass(dataset)}


def signal_with_hazard(hazard, rng):
    """Beside the same job with no screen for confounders, and with just the true relatives grouped."""
    dataset, patients, new_patients = hazard.draw(rng.choice(HAZARD_EFFECTS), rng)
    told = deepcopy(dataset)
    told.samples.columns["patient"] = list(map(str, patients))
    subjects = "patient" if len(set(patients)) < len(patients) else False
    result, model = run_in_process(dataset, permutations=0)
    found = result.recommendation.metrics.balanced_accuracy
    true = metrics_on(model, *new_patients(60 * NEW_SAMPLES_PER_SAMPLE)).balanced_accuracy.value
    return {
        "power": result.recommendation.verdict.is_pass,
        "power if told the truth": is_pass(told, permutations=0, group_column=subjects, batch_column=False),
        "interval covers": found.low <= true <= found.high,
        "true balanced accuracy": true,
        "groups": result.data.n_groups,
    }


def hazard_trial(experiment, name, seed):
    with threadpool_limits(1):
        return experiment((CONFOUNDED | SOUND)[name], np.random.default_rng(seed))


def report_hazards(experiment, names, count, seed):
    with Pool() as pool:
        for number, name in enumerate(names):
            trials = [(experiment, name, [seed, number, index]) for index in range(count)]
            figures = pd.DataFrame(pool.starmap(hazard_trial, trials, chunksize=1))
            if not number:
                print_header("design", "data sets", *figures.columns)
            print_row(name, count, *(f"{each:.3f}" for each in figures.mean()))


def trial(experiment, name, effect, seed):
    with threadpool_limits(1):
        return {"population": name, "effect": effect} | experiment(
            POPULATIONS[name], effect, np.random.default_rng(seed)
        )


def report(experiment, cases, count, seed):
    trials = [(experiment, *cases[index % len(cases)], [seed, index]) for index in range(count)]
    with Pool() as pool:
        table = pd.DataFrame(pool.starmap(trial, trials, chunksize=1))
    figures = table.drop(columns=["population", "effect"])
    print_header(experiment.__name__, "data sets", *figures.columns)
    parts = [("all", figures), *figures.groupby(table.population, sort=False), *figures.groupby(table.effect)]
    for name, part in parts:
        print_row(
            name if isinstance(name, str) else f"effect {name}",
            len(part),
            *(f"{each:.3f}" for each in part.mean()),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["intervals", "comparisons", "verdicts", "hazards"])
    parser.add_argument("--sets", type=int, default=300, help="data sets for each question")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    every_case = list(product(POPULATIONS, EFFECTS))
    if "intervals" in options.parts:
        report(intervals, every_case, options.sets, options.seed)
    if "comparisons" in options.parts:
        report(comparisons, every_case, options.sets, options.seed)
    if "verdicts" in options.parts:
        report(verdicts, list(product(POPULATIONS, [0.0])), options.sets, options.seed)
        report(verdicts, [("balanced", EFFECT_FOR_80)], options.sets // 6, options.seed)
    if "hazards" in options.parts:
        report_hazards(noise_with_hazard, CONFOUNDED | SOUND, options.sets // 3, options.seed)
        report_hazards(signal_with_hazard, SOUND, options.sets // 3, options.seed)


if __name__ == "__main__":
    main()
