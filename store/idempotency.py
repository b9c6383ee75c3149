"""Look up idempotency keys, which `store/scope.py` writes together with their objects."""

from collections.abc import Collection

from sqlalchemy import select

from genesift.store.scope import Scope
from genesift.store.tables import idempotency_keys


def used_keys(scope: Scope, keys: Collection[str]) -> set[str]:
    """Give those of the keys that the caller's project has used."""
    query = select(idempotency_keys.c.key).where(
        idempotency_keys.c.project_id == scope.caller.project_id, idempotency_keys.c.key.in_(keys)
    )
    with scope.database.reading() as connection:
        return set(connection.scalars(query))
