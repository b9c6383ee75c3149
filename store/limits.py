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
_SLOWEST_BYTES_PER_SECOND = 250_000


def transfer_seconds(n_bytes: int) -> float:
    """Give the time that this many bytes add to a limit: what they take on the slowest link that we allow."""
    return n_bytes / _SLOWEST_BYTES_PER_SECOND


def s3_seconds(n_bytes: int) -> float:
    """Give the limit on one call to S3, with its retries, that moves this many bytes."""
    return _S3_CALL_SECONDS + transfer_seconds(n_bytes)
