"""A formula as CSV whose cells compute the call, for a spreadsheet."""

from collections.abc import Sequence

from genesift.schemas.evidence import Verdict
from genesift.schemas.models import Formula, LinearScore
from genesift.schemas.spreadsheets import as_text, csv_line

# Excel takes 8,192 characters in a formula, and 16,384 columns.
MOST_GENES, MOST_CLASSES = 100, 30
_ROWS = 96


class NoSpreadsheet(ValueError):
    pass


def spreadsheet(
    formula: Formula | None, genes: Sequence[str], classes: Sequence[str], verdict: Verdict | None
) -> str:
    """A row per sample. Its genes' cells are empty, and the rest follow from them.

    A verdict that is no pass stands beside the last heading.
    """
    if formula is None:
        raise NoSpreadsheet("The model is not linear in measured genes, so it has no formula.")
    if len(genes) > MOST_GENES or len(classes) > MOST_CLASSES:
        raise NoSpreadsheet(
            f"A spreadsheet's formula holds up to {MOST_GENES} genes and {MOST_CLASSES} classes."
        )
    rows = [_row(formula, genes, classes, number) for number in range(2, 2 + _ROWS)]
    headings = ["sample", *genes, *(heading for heading, _ in rows[0])]
    if verdict and not verdict.is_pass:
        headings.append(f"Verdict: {verdict.text}")
    cells = ([*[""] * (1 + len(genes)), *(cell for _, cell in row)] for row in rows)
    return "".join(map(csv_line, [map(as_text, headings), *cells]))


def _row(
    formula: Formula, genes: Sequence[str], classes: Sequence[str], number: int
) -> list[tuple[str, str]]:
    """The heading and the formula of each computed cell."""
    cells: list[tuple[str, str]] = []
    cell_of = {gene: _address(1 + column, number) for column, gene in enumerate(genes)}
    is_complete = f"COUNT({cell_of[genes[0]]}:{cell_of[genes[-1]]})={len(genes)}"

    def add(heading: str, expression: str) -> str:
        cells.append((heading, f'=IF({is_complete},{expression},"")'))
        return _address(len(genes) + len(cells), number)

    divisors = [repr(formula.cofactor)] if formula.cofactor else []
    if formula.depth:
        divisors.append(
            add("depth", "+".join(f"{weight!r}*{cell_of[gene]}" for gene, weight in formula.depth.items()))
        )

    def total(score: LinearScore) -> str:
        values = ("/".join([cell_of[gene], *divisors]) for gene in score.weights)
        term = "{:+.15g}*ASINH({})" if formula.cofactor else "{:+.15g}*{}"
        return (
            "".join(map(term.format, score.weights.values(), values)).removeprefix("+")
            + f"{-score.cutoff:+.15g}"
        )

    scores = [
        add(f"score {each.label}" + f" against {each.against}" * bool(each.against), total(each))
        for each in formula.scores
    ]
    if len(scores) == 1:
        add("call", f"IF({scores[0]}>0,{_quoted(classes[1])},{_quoted(classes[0])})")
        return cells
    if formula.scores[0].against:
        scores = [add(f"votes {name}", _votes(name, formula.scores, scores)) for name in classes]
    span = f"{scores[0]}:{scores[-1]}"
    add("call", f"CHOOSE(MATCH(MAX({span}),{span},0),{','.join(map(_quoted, classes))})")
    return cells


def _votes(name: str, scores: Sequence[LinearScore], cells: Sequence[str]) -> str:
    """Whole votes, and under a third of one for the sum of the margins."""
    own = [
        (score.label == name, cell)
        for score, cell in zip(scores, cells, strict=True)
        if name in (score.label, score.against)
    ]
    votes = "+".join(f"IF({cell}>0,{int(is_first)},{int(not is_first)})" for is_first, cell in own)
    lead = "".join(f"{'+' if is_first else '-'}{cell}" for is_first, cell in own)
    return f"{votes}+({lead})/(3*(ABS({lead})+1))"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _address(column: int, row: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row}"
