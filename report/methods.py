"""A methods paragraph for a manuscript, from what the job really did."""

from genesift.schemas.results import JobResult
from genesift.schemas.spec import Step
from genesift.schemas.wording import listing

_SOURCES = {
    "bias": "Ambroise C, McLachlan GJ (2002). Selection bias in gene extraction on the basis of microarray "
    "gene-expression data. PNAS 99(10):6562-6566.",
    "picking": "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample "
    "predictions for efficient and accurate cross-validation. Machine Learning 107(12):1895-1922.",
    "stability": "Nogueira S, Sechidis K, Brown G (2018). On the stability of feature selection algorithms. "
    "Journal of Machine Learning Research 18(174):1-54.",
}
_STEPS = {
    "impute": "median imputation",
    "library_size": "division by the depth of stable reference genes",
    "log": "an inverse hyperbolic sine transform",
    "variance_filter": "a variance filter",
    "standardize": "standardisation",
    "minmax": "scaling to the range 0 to 1",
    "merge_probes": "reduction to one probe per gene",
    "given_genes": "restriction to a given panel",
    "anova": "an analysis-of-variance filter",
    "discretize": "discretisation",
    "one_hot": "one-hot coding",
    "greedy_discriminant": "forward selection on a linear discriminant",
    "svm_rfe": "recursive feature elimination with a support vector machine",
    "lasso": "selection by the lasso",
    "mcfs": "multi-cluster feature selection",
    "entropy_nmf": "selection by the entropy of non-negative loadings",
    "factor_filter": "a filter on factor loadings",
    "quickreduct": "a rough-set reduct by QuickReduct",
    "neighborhood_reduct": "a neighbourhood rough-set reduct",
    "fuzzy_rough_reduct": "a fuzzy-rough reduct",
    "fuzzy_neighborhood_reduct": "a fuzzy neighbourhood reduct",
    "minimum_reduct": "an exact search for the smallest rough-set reduct",
    "all_reducts": "an enumeration of rough-set reducts",
    "incremental_reduct": "an incremental rough-set reduct",
    "ga_reduct": "a rough-set reduct by a genetic algorithm",
    "pso_reduct": "a rough-set reduct by a particle swarm",
    "aco_reduct": "a rough-set reduct by an ant colony",
    "binary_pso": "selection by a binary particle swarm",
    "binary_firefly": "selection by the binary firefly algorithm",
    "pareto_panel": "a search over accuracy and panel size by NSGA-II",
    "moea_nmf": "multi-objective non-negative matrix factorisation",
    "nmf": "non-negative matrix factorisation",
    "pca": "principal component analysis",
    "pls": "partial least squares",
    "ica": "independent component analysis",
    "factor_analysis": "factor analysis",
    "wavelet": "a discrete wavelet transform",
    "logistic": "logistic regression",
    "rbf_network": "a radial basis function network",
    "mlp": "a multilayer perceptron",
    "majority": "the majority class",
    "svm": "a support vector machine",
    "knn": "a nearest-neighbour classifier",
    "lda": "a shrunken linear discriminant",
    "centroid": "a shrunken-centroid linear discriminant",
    "moderated_discriminant": "forward selection on a variance-moderated discriminant",
    "plain_discriminant": "forward selection on a shrunken discriminant",
    "mrmr": "minimum-redundancy maximum-relevance selection",
}
_KERNELS = {"linear": "a linear kernel", "polynomial": "a polynomial kernel", "rbf": "a radial (RBF) kernel"}


def methods(result: JobResult) -> tuple[str, list[str]]:
    """The paragraph, and its references in order."""
    cited: list[str] = []

    def cite(source: str) -> str:
        cited.append(_SOURCES[source])
        return f"[{len(cited)}]"

    spec, data, best = result.spec, result.data, result.pipeline()
    classes = ", ".join(f"{size} {name}" for name, size in data.classes.items())
    sentences = [
        f"We analysed {data.n_genes:,} features of {data.n_samples} samples ({classes}) with genesift "
        f"{result.provenance.versions['genesift']} (seed {spec['seed']}).",
        *_choice_of_data(result),
        f"The pipeline applied {_steps(result)}.",
    ]
    if spec["sweep"] and "(" in best.name:
        values = ", ".join(map(str, spec["sweep"]["values"]))
        sentences.append(f"Of the values {values}, it used {best.name.rpartition('(')[2][:-1]}.")
    if spec["update_job_id"]:
        sentences.append(
            "Its reduct was updated with new samples, on the preparation and bins of an earlier fit."
        )
    if best.metrics:
        sentences += [
            f"Its balanced accuracy was estimated by {_validation(result)}{_grouping(result)}.",
            "Every step, gene selection included, was fitted anew on the training part of each split "
            f"{cite('bias')}.",
            "95% intervals are Wilson intervals on the effective number of independent samples, widened "
            "for the dependence between splits.",
        ]
        if best.metrics.share_called is not None:
            sentences.append("A sample that the model declined to call counted as wrong.")
        if (count := result.recommendation.picked_from) > 1:
            sentences.append(
                f"It was the best of {count} pipelines, and its figures were corrected for that "
                f"{cite('picking')}."
            )
    if target := spec["min_sensitivity"] or spec["min_specificity"]:
        kind = "sensitivity" if spec["min_sensitivity"] else "specificity"
        sentences.append(
            f"The threshold was set on inner folds for a {kind} of {target:.0%} for {spec['positive_class']}."
        )
    if test := best.permutation_test:
        within = f" within each {data.batches.column}" if data.batches else ""
        sentences.append(
            f"The whole pipeline was tested against chance on {len(test.shuffled)} permutations of the "
            f"labels{within}, with sequential stopping."
        )
    if confounders := result.recommendation.confounders:
        names = listing((each.column for each in confounders), 20)
        sentences.append(
            "The sample columns were screened against the classes, and for those that went with them "
            f"({names}) the scores were tested within their levels by Mantel's stratified test."
        )
    if best.stability:
        sentences.append(
            f"The stability of the selection across splits was {best.stability.nogueira:.2f} "
            f"{cite('stability')}."
        )
    if data.test:
        sentences.append(
            f"The final model was then applied once to {data.test.n_samples} test samples, on which no "
            "choice was made."
        )
        if spec["align"] == "cohort":
            sentences.append("Their shift from the training samples was first removed, without their labels.")
    return " ".join(sentences), cited


def steps_run(result: JobResult) -> list[Step]:
    """Return the recommended pipeline's steps, with the value that a sweep gave it."""
    best = result.pipeline()
    if best.steps:
        return best.steps
    # A stored result may have only the spec, where a swept pipeline stands under the start of its name.
    named = [each for each in result.spec["pipelines"] if best.name.startswith(each["name"])]
    return [Step(**step) for step in max(named, key=lambda each: len(each["name"]))["steps"]]


def _choice_of_data(result: JobResult) -> list[str]:
    spec = result.spec
    sentences = [f"The classes were those of the column {listing([spec['label_column']])}."]
    for field, words in (
        ("exclude_classes", "These classes were left out"),
        ("exclude_samples", "These samples were left out"),
        ("exclude_genes", "These features were left out"),
        ("include_genes", "These features were kept in every panel"),
        ("biological_columns", "These columns were taken as biological, and not as confounders"),
    ):
        if names := spec.get(field):
            sentences.append(f"{words}: {listing(names, 20)}.")
    return sentences


def _grouping(result: JobResult) -> str:
    columns = result.data.group_columns or list(filter(None, [result.spec["group_column"]]))
    kinds = [f"samples of the same {column}" for column in columns]
    if result.data.related_samples:
        kinds.append("samples that their ids or values showed to be related")
    return f", with {' and '.join(kinds)} kept together" if kinds else ""


def _step_words(step: Step) -> str:
    words = _STEPS.get(step.method, f"the method {step.method}")
    if kernel := step.parameters.get("kernel"):
        return f"{words} with {_KERNELS.get(kernel, f'the kernel {kernel}')}"
    return words


def _steps(result: JobResult) -> str:
    best = result.pipeline()
    words = [_step_words(step) for step in steps_run(result)]
    if choice := best.details.get("auto"):
        words[-1] = (
            "a panel method, classifier and panel size chosen on inner folds (on all samples: "
            f"{_STEPS[choice['panel']]}, {_STEPS[choice['classifier']]} and {choice['size']} genes)"
        )
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _validation(result: JobResult) -> str:
    validation = result.spec["validation"]
    n_folds = 1 + max(folds[0] for folds in result.provenance.folds.values())
    words: dict[str, str] = {
        "k_fold": f"stratified {n_folds}-fold cross-validation"
        + f" repeated {validation['repeats']} times" * (validation["repeats"] > 1),
        "leave_one_out": "leave-one-out cross-validation",
        "holdout": f"a stratified hold-out of {validation['test_fraction']:.0%}",
    }
    return words[validation["kind"]]
