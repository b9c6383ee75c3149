"""Lists, and what they can be filtered by."""

from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from genesift.schemas.jobs import JobState
from genesift.schemas.spec import Name

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next_page_token: str | None = Field(None, description="Pass as `page_token` for the next page.")


class Paging(BaseModel):
    page_size: int = Field(50, ge=1, le=500)
    page_token: str | None = Field(None, description="The `next_page_token` of the page before.")


class DatasetFilter(Paging):
    external_id: Name | None = None
    tag: list[Name] = Field(
        [], max_length=20, description="Repeat it for those that have all of several tags."
    )


class JobFilter(DatasetFilter):
    state: JobState | None = None
    dataset_id: Name | None = None


class PredictionFilter(Paging):
    external_id: Name | None = None


class OfJob(Paging):
    job_id: Name | None = None


class OfObject(Paging):
    object_id: Name | None = None
