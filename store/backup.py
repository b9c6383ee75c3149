"""All that is stored, as one zip: a snapshot of the tables, and the files that it names."""

import json
import shutil
import zipfile
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, insert, select

from genesift.schemas.jobs import ACTIVE_STATES
from genesift.store import queue
from genesift.store.database import Database
from genesift.store.files import FileStore, dataset_folder, job_folder, model_file
from genesift.store.tables import datasets, jobs, metadata, models

_MANIFEST = "backup.json"
# A job that was under way starts again, and gives the same result.
_NOT_SAVED = ("units", "trash")
_TRIES, _ROWS_AT_ONCE = 5, 200


class BackupError(Exception):
    pass


def back_up(database: Database, files: FileStore, target: Path) -> None:
    """A stored file never changes, so a snapshot is spoiled only by a deletion, and is then taken again."""
    partial = target.with_name(f"{target.name}.partial")
    try:
        for _ in range(_TRIES):
            partial.touch(mode=0o600)
            with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                if (missing := _write(database, files, archive)) is None:
                    break
        else:
            raise BackupError(f"The file store lacks {missing}.")
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _write(database: Database, files: FileStore, archive: zipfile.ZipFile) -> str | None:
    """A path that was missing, if any."""
    with database.snapshot() as connection:
        archive.writestr(_MANIFEST, json.dumps({"revision": database.revision(connection)}))
        for table in metadata.sorted_tables:
            if table.name not in _NOT_SAVED:
                with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as member:
                    # A parent is older than its children, and must be restored before them.
                    rows = connection.execution_options(yield_per=_ROWS_AT_ONCE).execute(
                        select(table).order_by(table.c.get("created_at"))
                    )
                    member.writelines(f"{json.dumps(dict(row._mapping))}\n".encode() for row in rows)
        paths = [
            *map(dataset_folder, connection.scalars(select(datasets.c.id))),
            *map(model_file, connection.scalars(select(models.c.id))),
            *(succeeded := _job_folders(connection)),
        ]
    for path in paths:
        try:
            for name in files.kept_under(path):
                with (
                    files.reading(name) as source,
                    archive.open(f"files/{name}", "w", force_zip64=True) as member,
                ):
                    shutil.copyfileobj(source, member, 1 << 20)
        except FileNotFoundError:
            return path
    # A job need have no files, so only its row shows that it was deleted meanwhile.
    with database.reading() as connection:
        return next(iter(succeeded - _job_folders(connection)), None)


def _job_folders(connection: Connection) -> set[str]:
    return set(map(job_folder, connection.scalars(select(jobs.c.id).filter_by(state="succeeded"))))


def restore(database: Database, files: FileStore, source: Path) -> None:
    """Into a database that holds nothing. A backup from an earlier version is migrated."""
    with zipfile.ZipFile(source) as archive, database.maintaining() as connection:
        if _MANIFEST not in archive.namelist():
            raise BackupError(f"{source} is no backup of genesift.")
        if database.revision(connection):
            raise BackupError("The database is in use already. Restore into a new data folder or database.")
        database.upgrade(connection, json.loads(archive.read(_MANIFEST))["revision"])
        (then := MetaData()).reflect(connection)
        for table in then.sorted_tables:
            if f"tables/{table.name}.jsonl" in archive.namelist():
                _load(connection, archive, table)
        database.upgrade(connection, "head")
        for job_id in connection.scalars(select(jobs.c.id).where(jobs.c.state.in_(ACTIVE_STATES))).all():
            queue.add_advance(connection, job_id)
        files.create()
        for name in archive.namelist():
            if name.startswith("files/"):
                if ".." in name.split("/"):
                    raise BackupError(f"The backup holds a path that genesift never writes: {name!r}.")
                with archive.open(name) as member, files.writing(name.removeprefix("files/")) as file:
                    shutil.copyfileobj(member, file, 1 << 20)


def _load(connection: Connection, archive: zipfile.ZipFile, table: Table) -> None:
    with archive.open(f"tables/{table.name}.jsonl") as member:
        while rows := [json.loads(line) for line in islice(member, _ROWS_AT_ONCE)]:
            connection.execute(insert(table), rows)
