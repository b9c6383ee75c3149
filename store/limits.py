"""How long anything in the database or the file store may wait. Past a limit, the fault is transient."""

# To connect to the database, or for it to answer a ping.
CONNECT_SECONDS = 5
# A writer that does nothing for this long is taken to be frozen, and loses its locks.
STALL_SECONDS = 5
# For a lock. It is longer than a stall, so that whoever waits behind a frozen writer gets its turn.
LOCK_SECONDS = 15
# For one statement on PostgreSQL, and for a reader to do nothing inside its transaction.
STATEMENT_SECONDS = 60
# In place of the three above, for a migration, a backup or a restore.
MAINTENANCE_SECONDS = 6 * 3600
# For all the probes of /readyz together.
PROBE_SECONDS = 5

_S3_CALL_SECONDS = 20
_S3_SLOWEST_BYTES_PER_SECOND = 250_000


def s3_seconds(n_bytes: int) -> float:
    """Give the limit on one call to S3, with its retries, that moves this many bytes."""
    return _S3_CALL_SECONDS + n_bytes / _S3_SLOWEST_BYTES_PER_SECOND
