"""The one sentence that a lab takes away."""

from collections.abc import Sequence
from dataclasses import dataclass

from genesift.algorithms.statistics.permutation import LEVEL
from genesift.schemas.evidence import Confounder, Verdict, VerdictCode
from genesift.schemas.metrics import Estimate
from genesift.schemas.panels import Reduct
from genesift.schemas.wording import listing

# Of the balanced accuracy's effective size: five samples against five.
_FEWEST_SAMPLES = 10
# How far from chance to perfect a column alone must get to count as nearly giving the class.
_NEARLY_THE_CLASS = 0.7


@dataclass(frozen=True)
class Evidence:
    """What a verdict rests on. No threshold has a say in any of it."""

    balanced_accuracy: Estimate
    effective_size: float
    chance: float
    # From a test with enough shuffles to reach the level.
    p_value: float | None
    confounders: Sequence[Confounder] = ()

    @property
    def has_enough_samples(self) -> bool:
        return round(self.effective_size, 9) >= _FEWEST_SAMPLES

    @property
    def beats_chance(self) -> bool:
        """The test sees one repeat, which can be lucky, so the interval of all repeats must agree."""
        return self.balanced_accuracy.low > self.chance and (self.p_value or 0) <= LEVEL

    def nearly_gives_the_class(self, confounder: Confounder) -> bool:
        return confounder.accuracy_alone >= self.chance + _NEARLY_THE_CLASS * (1 - self.chance)

    @property
    def confounder(self) -> Confounder | None:
        """The column that the figure cannot be told apart from, if there is one."""
        for each in sorted(self.confounders, key=lambda each: not each.is_technical):
            if each.is_ruled_out:
                continue
            # Shuffles stay within a batch, so a figure that is due to one fails the permutation test.
            has_something_to_explain = self.balanced_accuracy.low > self.chance
            if each.is_technical and (has_something_to_explain or self.nearly_gives_the_class(each)):
                return each
            if self.beats_chance:
                return each
        return None


def verdict(
    reduct: Reduct, evidence: Evidence | None, remarks: Sequence[str], doubt: str | None = None
) -> Verdict:
    """Return the verdict on a panel. `doubt` says how a test set fails to confirm it, if one does."""
    code: VerdictCode = "not_validated"
    finding = "not validated, so no accuracy is known."
    if evidence:
        code, finding = _finding(evidence)
    if doubt and code in ("better_than_chance", "not_validated"):
        code = "not_confirmed_by_test"
        finding = doubt
    sentences = [f"{_genes(reduct)}; {finding}"]
    if evidence and code == "better_than_chance":
        strongest = [each for each in evidence.confounders if evidence.nearly_gives_the_class(each)][:1]
        sentences += [f"The column {_explanation(each)}." for each in strongest]
    return Verdict(code=code, text=" ".join([*sentences, *remarks]))


def _finding(evidence: Evidence) -> tuple[VerdictCode, str]:
    figure = evidence.balanced_accuracy.as_percent()
    if not evidence.has_enough_samples:
        return "too_few_samples", "too few samples to tell."
    if confounder := evidence.confounder:
        if confounder.is_technical:
            return (
                "confounded_with_batch",
                f"{figure} cannot be told apart from batch: {_explanation(confounder)}.",
            )
        name = listing([confounder.column])
        question = f"{figure} cannot be told apart from {name}: is {name} technical?"
        answer = "If it is, name it as batch_column; if not, list it in biological_columns."
        return "possibly_confounded", f"{question} {answer} The column {_explanation(confounder)}."

    p_value = evidence.p_value
    test = "" if p_value is None else f", {_p_text(p_value)}"
    if evidence.beats_chance:
        return "better_than_chance", f"expect {figure} on new samples; better than chance{test}."
    if p_value and p_value <= LEVEL:
        test = f", though one repeat gave {_p_text(p_value)}"
    return (
        "not_shown_to_beat_chance",
        f"{figure} is not shown to beat chance, which is {evidence.chance:.0%}{test}.",
    )


def _explanation(confounder: Confounder) -> str:
    alone = f"{listing([confounder.column])} alone gives {confounder.accuracy_alone:.0%}"
    if confounder.balanced_accuracy_within is None:
        return f"{alone}, and none of its levels holds two classes"
    return (
        f"{alone}, and within its levels the panel gives {confounder.balanced_accuracy_within.as_percent()}"
    )


def _p_text(p_value: float) -> str:
    return "p < 0.01" if p_value < 0.01 else f"p = {p_value:.2f}"


def _genes(reduct: Reduct) -> str:
    count = reduct.panel_size
    words = "1 gene" if count == 1 else f"{count:,} genes"
    n_reference = (reduct.genes_needed or 0) - count
    return f"{words} and {n_reference} for reference" if n_reference > 0 else words
