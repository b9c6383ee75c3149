from pathlib import Path

from genesift.cli.storage import opened, warn_of_lost
from genesift.store.backup import restore


def main(file: Path, data_dir: Path | None) -> None:
    """Fill a new server's database and file store from a backup."""
    with opened(data_dir) as (database, files):
        lost = restore(database, files, file)
    warn_of_lost(lost)
    print(f"Restored {file}. Jobs that were under way start again with the server.")
