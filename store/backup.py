"""All that is stored, as one zip: a snapshot of the tables, and the files that it names."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sqlalchemy import Connection, MetaData, Table, insert, select
from sqlalchemy.exc import DataError, IntegrityError

from genesift.store import queue
from genesift.store.database import Database
from genesift.store.faults import FileLost
from genesift.store.files import FileStore, dataset_folder, job_folder, model_file
from genesift.store.tables import datasets, jobs, metadata, models

_MANIFEST = "backup.json"
# A job that was under way starts again, and gives the same result.
_NOT_SAVED = ("units", "trash")
_MOST_SNAPSHOTS = 20
_ROWS_AT_ONCE = 200
# What zipfile raises for a damaged archive. A wrong bit can also make it look encrypted, or of a new kind.
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
# What a whole zip gives if its manifest or rows are not those of a backup.
_DAMAGED_CONTENT = (KeyError, TypeError, ValueError, DataError, IntegrityError)


class BackupError(Exception):
    """A backup cannot be made or restored. The message says why."""


class Backup(NamedTuple):
    """What there is to tell of a backup that was written."""

    # The files that it should hold but that the store lacks.
    lost: list[str]
    # Where the file that had its name is now, if that was kept.
    earlier: Path | None


def back_up(database: Database, files: FileStore, target: Path) -> Backup:
    """Write a backup to `target`. Only one that lacks no file overwrites what is there.

    Raises `BackupError`, and leaves `target` alone, if the store has none of several files.
    """
    partial = target.with_name(f"{target.name}.partial")
    earlier = None
    try:
        partial.touch(mode=0o600)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            lost = _write(database, files, archive)
        if lost and target.is_file():
            earlier = _set_aside(target)  # It may hold the last copy of what is lost.
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return Backup(lost, earlier)


def restore(database: Database, files: FileStore, source: Path) -> list[str]:
    """Fill an empty database and its store from a backup, and list the files that the backup lacks.

    A backup from an earlier version is migrated. One that is refused leaves the database empty.
    """
    with _open_whole(source) as archive, database.maintaining() as connection:
        if database.revision(connection):
            raise BackupError("The database is in use already. Restore into a new data folder or database.")
        try:
            manifest = json.loads(archive.read(_MANIFEST))
            database.upgrade(connection, manifest["revision"])
            _load_tables(connection, archive)
        except _DAMAGED_CONTENT as error:
            raise BackupError(f"{source} is damaged: its tables cannot be read.") from error
        database.upgrade(connection, "head")
        queue.restart_jobs(connection)
        _load_files(files, archive, _stored_paths(connection))
    return list(manifest.get("lost", []))


def _write(database: Database, files: FileStore, archive: zipfile.ZipFile) -> list[str]:
    """Copy the files first and the tables last.

    A stored file never changes, so what has been copied stays good. A snapshot then needs only the files
    of the newest objects, and is taken again only if one of those is deleted before it has been copied.
    """
    missing_by_path = _copy(files, archive, _paths_now(database))
    snapshots_left = _MOST_SNAPSHOTS
    while True:
        snapshots_left -= 1
        with database.snapshot() as connection:
            paths = _stored_paths(connection)
            new_paths = paths - missing_by_path.keys()
            missing_by_path |= _copy(files, archive, new_paths)
            if snapshots_left and not new_paths <= _paths_now(database):
                continue
            lost = sorted(name for path in paths for name in missing_by_path[path])
            _require_right_store(archive, lost)
            archive.writestr(_MANIFEST, json.dumps({"revision": database.revision(connection), "lost": lost}))
            _write_tables(connection, archive)
            return lost


def _require_right_store(archive: zipfile.ZipFile, lost: list[str]) -> None:
    """A wrong folder in a bucket looks just like a store that has lost everything."""
    has_files = bool(archive.namelist())
    if len(lost) > 1 and not has_files:
        raise BackupError(
            f"The file store has none of the {len(lost)} files that the database names, so no backup was "
            "written. Check that GENESIFT_STORAGE_URL and the AWS_* variables are those of the server."
        )


def _set_aside(target: Path) -> Path:
    """Give a file a new name beside its old one. Those that were set aside before stay too."""
    names = (target.with_name(f"{target.stem}.earlier-{number}{target.suffix}") for number in count(1))
    return target.rename(next(name for name in names if not name.exists()))


def _copy(files: FileStore, archive: zipfile.ZipFile, paths: Iterable[str]) -> dict[str, list[str]]:
    """Copy each path's files, and give for each path those that were not there."""
    missing_by_path: dict[str, list[str]] = {}
    for path in sorted(paths):
        missing_by_path[path] = []
        for name in files.kept_under(path):
            try:
                with (
                    files.reading(name) as source,
                    archive.open(f"files/{name}", "w", force_zip64=True) as member,
                ):
                    shutil.copyfileobj(source, member, 1 << 20)
            except FileLost:
                missing_by_path[path].append(name)
    return missing_by_path


def _write_tables(connection: Connection, archive: zipfile.ZipFile) -> None:
    for table in metadata.sorted_tables:
        if table.name in _NOT_SAVED:
            continue
        # A parent is older than its children, and must be restored before them.
        query = select(table).order_by(table.c.get("created_at"))
        rows = connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE))
        with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as member:
            member.writelines(f"{json.dumps(dict(row._mapping))}\n".encode() for row in rows)


def _stored_paths(connection: Connection) -> set[str]:
    """The folder or file of every object that keeps one."""
    return {
        *map(dataset_folder, connection.scalars(select(datasets.c.id))),
        *map(model_file, connection.scalars(select(models.c.id))),
        *map(job_folder, connection.scalars(select(jobs.c.id).filter_by(state="succeeded"))),
    }


def _paths_now(database: Database) -> set[str]:
    with database.reading() as connection:
        return _stored_paths(connection)


@contextmanager
def _open_whole(source: Path) -> Iterator[zipfile.ZipFile]:
    """Read the archive through once, so that a damaged one is refused before anything is written."""
    try:
        with zipfile.ZipFile(source) as archive:
            is_whole = archive.testzip() is None
    except _DAMAGED_ZIP:
        is_whole = False
    if not is_whole:
        raise BackupError(f"{source} is damaged, cut short or no zip file.")
    with zipfile.ZipFile(source) as archive:
        if _MANIFEST not in archive.namelist():
            raise BackupError(f"{source} is no backup of genesift.")
        for name in archive.namelist():
            if ".." in name.split("/"):
                raise BackupError(f"The backup holds a path that genesift never writes: {name!r}.")
        yield archive


def _load_tables(connection: Connection, archive: zipfile.ZipFile) -> None:
    """The tables are those of the backup's own version, which need not be ours."""
    tables_then = MetaData()
    tables_then.reflect(connection)
    for table in tables_then.sorted_tables:
        if table.name not in (*_NOT_SAVED, "alembic_version"):
            _load_rows(connection, archive, table)


def _load_rows(connection: Connection, archive: zipfile.ZipFile, table: Table) -> None:
    with archive.open(f"tables/{table.name}.jsonl") as member:
        while rows := [json.loads(line) for line in islice(member, _ROWS_AT_ONCE)]:
            connection.execute(insert(table), rows)


def _load_files(files: FileStore, archive: zipfile.ZipFile, paths: set[str]) -> None:
    """Leave out the files of objects that were deleted while the backup was made."""
    files.create()
    for member_name in archive.namelist():
        name = member_name.removeprefix("files/")
        if name in paths or any(str(parent) in paths for parent in PurePosixPath(name).parents):
            with archive.open(member_name) as member, files.writing(name) as file:
                shutil.copyfileobj(member, file, 1 << 20)
