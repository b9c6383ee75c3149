from pathlib import Path

from genesift.algorithms.models.model import Model
from genesift.cli.main import CommandError
from genesift.cli.printing import print_verdict, printable_line


def main(model: Path, spreadsheet: Path | None) -> None:
    try:
        loaded = Model.load(model)
        if spreadsheet:
            spreadsheet.write_text(loaded.spreadsheet(), encoding="utf-8-sig", newline="")
    except (OSError, ValueError) as error:
        raise CommandError(printable_line(str(error))) from None
    if (formula := loaded.formula()) is None:
        raise CommandError("The model is not linear in measured genes, so it has no formula.")
    print(*map(printable_line, formula.text.split("\n")), sep="\n")
    print_verdict(loaded.verdict)
