"""The server's own database and files, for the commands that an operator runs beside it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from genesift.cli.main import CommandError
from genesift.cli.settings import load_settings
from genesift.store.backup import BackupError
from genesift.store.database import Database
from genesift.store.files import FileStore


@contextmanager
def opened(data_dir: Path | None) -> Iterator[tuple[Database, FileStore]]:
    """Open the database and the files, and tell any fault of theirs without a traceback."""
    settings = load_settings(**({"data_dir": data_dir} if data_dir else {}))
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(Database(settings)) as database:
            yield database, FileStore(settings)
    except (OSError, SQLAlchemyError, BackupError) as error:
        raise CommandError(getattr(error, "orig", error)) from None


def warn_of_lost(names: Sequence[str]) -> None:
    """Name the files that a backup lacks, if there are any."""
    if names:
        print("These files were not in the file store, so the backup lacks them:", file=sys.stderr)
        for name in names:
            print(f"  {name}", file=sys.stderr)
        advice = (
            "All else is whole. First check the store that was backed up, and the settings that name it. "
            "Only if the files are lost for good, delete their data sets or models, or add them again."
        )
        print(advice, file=sys.stderr)
