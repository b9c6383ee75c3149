"""The connection to SQLite or PostgreSQL: its transactions and its migrations."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    create_engine,
    exists,
    func,
    inspect,
    literal_column,
    make_url,
    select,
)
from sqlalchemy.exc import TimeoutError as PoolTimeout

from genesift.schemas.settings import Settings
from genesift.store import sqlite
from genesift.store.faults import StoreError
from genesift.store.files import folder_of
from genesift.store.limits import LOCK_SECONDS
from genesift.store.tables import datasets, metadata, models

_MIGRATION_LOCK = 0x67656E65
_CLOCKS = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    "postgresql": "date_part('epoch', statement_timestamp())",
}
_MIGRATIONS = Path(__file__).parent / "migrations"
_REVISIONS = sorted(path.name[1:5] for path in _MIGRATIONS.glob("versions/r*.py"))


class NewerData(StoreError):
    """The data was written by a later version of genesift."""


class Database:
    """The database that the settings name. `store/limits.py` says how long its transactions may wait."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        if settings.database_url:
            url = make_url(settings.database_url.get_secret_value())
        else:
            url = sqlite.url_in(settings.data_dir)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        if url.get_backend_name() == "postgresql":
            url = url.set(drivername="postgresql+psycopg")
        self._engine = create_engine(
            url,
            pool_pre_ping=not self._is_sqlite,
            pool_size=10,
            max_overflow=15,
            pool_timeout=LOCK_SECONDS,
            hide_parameters=True,
        )
        if self._is_sqlite:
            sqlite.configure(self._engine)
        else:
            from genesift.store import postgresql  # Its driver is an extra.

            postgresql.configure(self._engine)
        self._write_lock = threading.Lock()
        self._writer = self._engine.execution_options(writes=True)
        # Leases go by the database's clock, since the hosts' clocks may differ.
        self.now: ColumnElement[float] = literal_column(_CLOCKS[self._engine.dialect.name], Double)

    def reading(self) -> AbstractContextManager[Connection]:
        """Open a transaction that only reads."""
        return self._engine.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Open a transaction that commits when the block ends. Do nothing slow in it, as it holds locks."""
        with self._turn_to_write(), self._writer.begin() as connection:
            yield connection

    @contextmanager
    def maintaining(self) -> Iterator[Connection]:
        """Open a transaction that writes and may take hours, for a migration or a restore."""
        with self._turn_to_write(), self._writer.execution_options(maintains=True).begin() as connection:
            yield connection

    def snapshot(self) -> AbstractContextManager[Connection]:
        """Open a long transaction in which every read sees one moment, as on SQLite it always does."""
        if self._is_sqlite:
            return self.reading()
        return self._engine.execution_options(isolation_level="REPEATABLE READ", maintains=True).connect()

    def migrate(self) -> None:
        """Bring the tables up to this version, and make the file store's folder if it is new."""
        with self.maintaining() as connection:
            self.lock_setup(connection)
            self.upgrade(connection, "head")
            self._create_new_folder(connection)

    def upgrade(self, connection: Connection, revision: str) -> None:
        """Run the migrations up to a revision, or up to `head`."""
        from alembic import command, config  # Slow to import, and workers never need it.

        _require_known(self.revision(connection), revision)
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(alembic, revision)

    def revision(self, connection: Connection) -> str | None:
        """Give the last migration that has run, or None for an empty database."""
        is_set_up = inspect(connection).has_table("alembic_version")
        return (
            connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
            if is_set_up
            else None
        )

    def is_current(self) -> bool:
        """Whether it has just this version's tables. Raises `NewerData` if it has a later version's."""
        with self.reading() as connection:
            _require_known(found := self.revision(connection))
        return found == _REVISIONS[-1]

    def probe(self) -> None:
        """Raise unless the database answers and has every table of this version."""
        with self.reading() as connection:
            _require_known(self.revision(connection))
            missing = sorted(set(metadata.tables) - set(inspect(connection).get_table_names()))
        if missing:
            raise StoreError(f"The database cannot be used: no such table: {missing[0]}.")

    def end_stalled_writers(self) -> None:
        """Free the locks of frozen writers. SQLite cannot, so there the local pool ends their processes."""
        if not self._is_sqlite:
            from genesift.store import postgresql

            with self.reading() as connection:
                postgresql.end_stalled_writers(connection)

    def lock_setup(self, connection: Connection) -> None:
        """Make servers that start together take turns. On SQLite every write does already."""
        if not self._is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))

    def close(self) -> None:
        """Close the connections that are not in use."""
        self._engine.dispose()

    def _create_new_folder(self, connection: Connection) -> None:
        """A folder that is absent though it should hold files is not mounted, and must not be made again."""
        folder = folder_of(self.settings)
        if folder is None or connection.scalar(select(exists(datasets.select()))):
            return
        if folder.has("models") or not connection.scalar(select(exists(models.select()))):
            folder.create()

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """SQLite's waiting writers poll ever more slowly and in no order, so this process's take turns."""
        if not self._is_sqlite:
            yield
            return
        if not self._write_lock.acquire(timeout=LOCK_SECONDS):
            raise PoolTimeout(f"No turn to write came in {LOCK_SECONDS} s.")
        try:
            yield
        finally:
            self._write_lock.release()


def _require_known(*revisions: str | None) -> None:
    for revision in revisions:
        if revision not in (None, "head", *_REVISIONS):
            raise NewerData(f"The data is from a newer genesift (revision {revision}). Upgrade to open it.")
