import sys
from pathlib import Path

from genesift.cli.main import CommandError
from genesift.cli.storage import opened, warn_of_lost
from genesift.store.backup import back_up


def main(file: Path, data_dir: Path | None) -> None:
    """Write all of a server's data to one file."""
    with opened(data_dir) as (database, files):
        if not database.is_current():
            with database.reading() as connection:
                is_older = database.revision(connection) is not None
            if is_older:
                raise CommandError(
                    "This data is from an earlier version. Back it up with that version, "
                    "before a server of this one migrates it."
                )
            raise CommandError("No server has used this data. Check the settings.")
        backup = back_up(database, files, file)
    warn_of_lost(backup.lost)
    if backup.earlier:
        print(f"The earlier backup may hold them, and is kept as {backup.earlier}.", file=sys.stderr)
    print(f"Wrote {file}. It holds all uploaded data, unencrypted.")
