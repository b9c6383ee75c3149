"""Recognise a request that is sent again with the same `Idempotency-Key`."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Header
from pydantic import BaseModel

from genesift.store.idempotency import used_keys
from genesift.store.project import Project
from genesift.store.scope import Attempt

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[ -~]{1,255}$",
        description="The same key and request give the same object again. Another request is refused. "
        "The key may stand in double quotes.",
    ),
]

# A string as structured header fields write it. One whose text begins with a quote is left as it is, or it
# would be stored just like the quoted spelling of another key.
_QUOTED = re.compile(r'"(?!\\")((?:[^"\\]|\\["\\])+)"')
# The fields that count in a fingerprint even at their defaults. Stored keys depend on them, so add none.
_FIRST_FIELDS = {
    "JobSpec": """
        align audit batch_column dataset_id exclude_classes exclude_genes exclude_samples external_id
        group_column include_controls include_genes label_column max_genes merge_probes min_sensitivity
        min_specificity panel permutations pipelines positive_class seed split_column sweep tags
        test_dataset_id test_value update_job_id validation webhook_url
    """,
    "PredictionRequest": "align dataset_id label_column samples",
    "UploadOptions": "external_id label_column name orientation scale tags worksheet",
}


def attempting(project: Project, key: str | None, request: Callable[[], object]) -> Project:
    """Give the project for a request with this key, so that `Project.once` finds an earlier one's object.

    `request` gives all that makes it this request and no other, as JSON values.
    """
    if key is None:
        return project
    fingerprint = hashlib.sha256(json.dumps(request(), sort_keys=True).encode()).hexdigest()
    return replace(project, attempt=Attempt(_stored_spelling(project, key), fingerprint))


def identifying_fields(body: BaseModel) -> dict[str, Any]:
    """Give a body's fields for its fingerprint.

    A field that was added later counts only if it differs from its default. Otherwise, adding it would
    turn the retry of a request from before an upgrade into another request.
    """
    first = _FIRST_FIELDS[type(body).__name__].split()
    given = body.model_dump(exclude_defaults=True)
    return {name: value for name, value in body.model_dump().items() if name in first or name in given}


def _stored_spelling(project: Project, key: str) -> str:
    """New keys are stored without their quotes, but a database may hold either spelling."""
    quoted = _QUOTED.fullmatch(key)
    bare = re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else key
    spellings = [key, bare]
    if not bare.startswith('"'):
        spellings.append(json.dumps(bare))
    used = used_keys(project, spellings)
    return next((spelling for spelling in spellings if spelling in used), bare)
