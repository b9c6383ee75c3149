"""What a job's held-out samples and test set are evidence of, for any one of its models."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from genesift.algorithms.statistics.confounding import ConfounderScreen
from genesift.algorithms.statistics.permutation import LEVEL, p_value
from genesift.algorithms.statistics.verdict import Evidence, verdict
from genesift.algorithms.validation.held_out import HeldOut
from genesift.algorithms.validation.intervals import FROZEN, effective_size
from genesift.algorithms.validation.metrics import (
    VALIDATED,
    Outcomes,
    balanced_accuracy,
    class_weights,
    measure,
)
from genesift.formats.labels import categories
from genesift.schemas.evidence import Confounder, Verdict
from genesift.schemas.metrics import Metrics
from genesift.schemas.models import Threshold
from genesift.schemas.panels import Reduct
from genesift.schemas.wording import listing
from genesift.workers.external import Tested, TestSet
from genesift.workers.factors import Factors, factors_of, overall_levels
from genesift.workers.study import Study


@dataclass(frozen=True)
class Validated:
    """A model's figures from cross-validation."""

    held_out: HeldOut
    # As a user gets the calls, and with no threshold. They are the same in a job that has none.
    metrics: Metrics
    evidence: Metrics
    p_value: float | None = None
    n_shuffles: int = 0


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    basis: Literal["validation", "test_set", "none"] = "none"
    metrics: Metrics | None = None
    metrics_without_threshold: Metrics | None = None
    p_value: float | None = None
    confounders: list[Confounder] = field(default_factory=list)


@dataclass(frozen=True)
class _Basis:
    """The figures of validation or of the test set."""

    name: Literal["validation", "test_set"]
    metrics: Metrics
    without_threshold: Metrics
    p_value: float | None
    evidence: Evidence


class Judge:
    """Gives verdicts. What depends on the samples alone is worked out once for all of a job's models."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._chance = 1 / len(study.design.classes)

    @cached_property
    def factors(self) -> Factors:
        """Of all training samples."""
        study, design = self._study, self._study.design
        columns = study.table.columns | overall_levels(study.data.X, design.y, study.facts.scale)
        table = study.table.model_copy(update={"columns": columns})
        return factors_of(table, study.spec, design.y, design.groups)

    def judge(
        self, reduct: Reduct, validated: Validated | None, tested: Tested | None, remarks: list[str]
    ) -> Judgement:
        """Return the verdict and its figures: the test set's where that can decide, or else validation's."""
        in_validation = self._validation_basis(validated) if validated else None
        basis, doubt, on_the_test = in_validation, None, []
        if tested:
            figures = self._test_figures(tested.held_out) if tested.held_out else None
            on_test = self._test_basis(tested, figures, in_validation) if figures else None
            is_decisive = on_test is not None and (on_test.evidence.has_enough_samples or not in_validation)
            if tested.held_out and figures:
                doubt = self._doubt(tested.held_out, figures, in_validation, is_decisive)
            if is_decisive and not doubt:
                basis = on_test
            on_the_test = self._test_remarks(tested, figures, in_validation, is_decisive, basis is on_test)
            on_the_test += [*tested.calls.notes, *self._test.notes]
        if basis is None:
            return Judgement(verdict(reduct, None, [*on_the_test, *remarks], doubt))

        threshold = self._study.design.threshold
        sentences = [
            *on_the_test,
            *(_no_call_remarks(basis.without_threshold) if basis is in_validation else []),
            *(_threshold_remarks(threshold, basis.metrics) if threshold else []),
            *remarks,
        ]
        return Judgement(
            verdict=verdict(reduct, basis.evidence, sentences, doubt),
            basis=basis.name,
            metrics=basis.metrics,
            metrics_without_threshold=basis.without_threshold if threshold else None,
            p_value=basis.p_value,
            confounders=list(basis.evidence.confounders),
        )

    @cached_property
    def _screen(self) -> ConfounderScreen:
        design = self._study.design
        factors = [each._replace(levels=each.levels[design.splits.tested]) for each in self.factors.screened]
        return ConfounderScreen(factors, design.tested_y, design.tested_groups, VALIDATED)

    @cached_property
    def _test_screen(self) -> ConfounderScreen:
        test = self._test
        factors = factors_of(test.table, self._study.spec, test.y, test.groups)
        return ConfounderScreen(factors.screened, test.y, test.groups, FROZEN)

    @property
    def _test(self) -> TestSet:
        assert self._study.test is not None
        return self._study.test

    @property
    def _test_has_every_class(self) -> bool:
        return len(set(self._test.y)) == len(self._study.design.classes)

    def _validation_basis(self, validated: Validated) -> _Basis:
        design = self._study.design
        can_reach_level = (1 + validated.n_shuffles) * LEVEL >= 1
        can_pass = can_reach_level and (design.batches is None or design.batches.allow_shuffles)
        evidence = Evidence(
            balanced_accuracy=validated.evidence.balanced_accuracy,
            effective_size=effective_size(class_weights(design.tested_y), design.tested_groups),
            chance=self._chance,
            p_value=validated.p_value if can_pass else None,
            confounders=self._screen.confounders(validated.held_out),
        )
        return _Basis("validation", validated.metrics, validated.evidence, validated.p_value, evidence)

    def _test_basis(self, tested: Tested, figures: Metrics, in_validation: _Basis | None) -> _Basis | None:
        """None unless the test set has every class, and some of its samples were called."""
        test, held_out = self._test, tested.held_out
        if not held_out or not tested.calls.metrics or not self._test_has_every_class:
            return None
        [calls] = held_out.likeliest()
        p = None
        if test.shuffled_labels is not None:
            null = [balanced_accuracy(labels, calls) for labels in test.shuffled_labels]
            p = p_value(balanced_accuracy(test.y, calls), null)
        evidence = Evidence(
            balanced_accuracy=figures.balanced_accuracy,
            effective_size=effective_size(class_weights(test.y), test.groups),
            chance=self._chance,
            p_value=p,
        )
        in_training = in_validation.evidence.confounders if in_validation else self._untested(evidence)
        confounders = self._test_confounders(held_out, in_training)
        return _Basis(
            "test_set", tested.calls.metrics, figures, p, replace(evidence, confounders=confounders)
        )

    def _test_confounders(self, held_out: HeldOut, in_training: Sequence[Confounder]) -> list[Confounder]:
        """A column that training left open stays so, unless the test set's own values rule it out."""
        still_open = {each.column: each for each in in_training if not each.is_ruled_out}
        # A few test samples cannot undo what the training samples showed of a grade.
        settled = {each.column: each for each in in_training if each.is_ruled_out and not each.is_technical}
        found = {}
        for each in self._test_screen.confounders(held_out, suspected=still_open):
            found[each.column] = each if each.is_ruled_out else settled.get(each.column, each)
        for name, each in still_open.items():
            # Where all test samples share one value, as from one new lab, their figure is within that level.
            values = set(categories(self._test.table.columns.get(name, [""])))
            if name not in found and (len(values) > 1 or values == {None}):
                found[name] = each
        return list(found.values())

    def _untested(self, evidence: Evidence) -> list[Confounder]:
        """With no validation, nothing can rule out a column that nearly gives the training classes."""
        design = self._study.design
        screen = ConfounderScreen(self.factors.screened, design.y, design.groups, VALIDATED)
        return list(filter(evidence.nearly_gives_the_class, screen.unexamined()))

    def _test_figures(self, held_out: HeldOut) -> Metrics:
        """With no threshold."""
        test = self._test
        outcomes = Outcomes.of(test.y, held_out.scores, held_out.likeliest())
        return measure(test.y, test.groups, outcomes, self._study.design.classes, FROZEN)

    def _doubt(
        self, held_out: HeldOut, figures: Metrics, in_validation: _Basis | None, is_decisive: bool
    ) -> str | None:
        """Say how the test set fails to bear validation out, where its own figure cannot say so."""
        doubt = "the test set does not confirm the panel."
        if in_validation:
            figure = in_validation.evidence.balanced_accuracy.as_percent()
            doubt = f"validation gave {figure}, which the test set does not bear out."
        if held_out.is_called.mean() < 0.5:
            return doubt
        if is_decisive:
            when_called = figures.balanced_accuracy_when_called
            fails_by_no_calls = (
                figures.balanced_accuracy.low <= self._chance
                and when_called is not None
                and when_called.low > self._chance
            )
            return doubt if fails_by_no_calls else None
        if in_validation and _is_clearly_worse(figures, in_validation):
            return doubt
        return None

    def _test_remarks(
        self,
        tested: Tested,
        figures: Metrics | None,
        in_validation: _Basis | None,
        is_decisive: bool,
        is_basis: bool,
    ) -> list[str]:
        if not self._test.rows:
            return []
        if figures is None or tested.calls.metrics is None:
            return ["No test sample could be called."]
        count = len(self._test.y)
        samples = "1 test sample" if count == 1 else f"{count} test samples"
        if not is_basis:
            figure = figures.balanced_accuracy.as_percent()
            too_few = ", too few to decide," if self._test_has_every_class and not is_decisive else ""
            return [f"The {samples}{too_few} gave {figure}."]
        if in_validation is None:
            return [f"That is from {samples}."]
        figure = in_validation.evidence.balanced_accuracy.as_percent()
        return [f"That is from {samples}; validation on the training samples gave {figure}."]


def _is_clearly_worse(on_test: Metrics, in_validation: _Basis) -> bool:
    """By Newcombe's limit for a difference, since both figures are uncertain."""
    tested = on_test.balanced_accuracy
    known = [in_validation.without_threshold.sensitivity[name] for name in on_test.sensitivity]
    margins = [tested.high - tested.value, *((each.value - each.low) / len(known) for each in known)]
    return bool(np.mean([each.value for each in known]) - tested.value > np.linalg.norm(margins))


def _no_call_remarks(metrics: Metrics) -> list[str]:
    share = 1 - (metrics.share_called if metrics.share_called is not None else 1)
    # A rarer no call would show as 0%, and stands in the metrics.
    if share < 0.005:
        return []
    return [f"In validation, {share:.0%} of the held-out samples got no call, and count as wrong."]


def _threshold_remarks(threshold: Threshold, metrics: Metrics) -> list[str]:
    name = threshold.positive_class
    if name not in metrics.sensitivity or name not in metrics.specificity:
        return []
    return [
        "The first figure is without the threshold. "
        f"With it set for a {threshold.metric} of {threshold.target:.0%} for {listing([name])}, "
        f"the balanced accuracy is {metrics.balanced_accuracy.as_percent()}, "
        f"the sensitivity {metrics.sensitivity[name].as_percent()} "
        f"and the specificity {metrics.specificity[name].as_percent()}."
    ]
