"""A file store in S3: time limits on its calls, and what its errors mean. It needs the extra `lab`."""

import asyncio
import errno
from http import HTTPStatus
from typing import Any

import aiohttp
from botocore import exceptions as boto  # type: ignore[import-untyped]
from botocore.parsers import ResponseParserError  # type: ignore[import-untyped]
from fsspec.asyn import sync_wrapper
from fsspec.spec import AbstractBufferedFile
from s3fs import S3FileSystem  # type: ignore[import-untyped]

from genesift.store.faults import FileLost, StoreError, StoreUnavailable
from genesift.store.limits import s3_seconds
from genesift.store.objects import ObjectStore

_BLOCK_BYTES = 32 << 20
_NO_ANSWER = (
    aiohttp.ClientError,
    boto.ConnectionError,
    boto.CredentialRetrievalError,
    boto.HTTPClientError,
    boto.IncompleteReadError,
    ResponseParserError,
)
# Of the refusals below 500, these ask for another try.
_TRANSIENT_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_TRANSIENT_CODES = (
    "IncompleteBody",
    "NoSuchBucket",  # As with a folder that is not mounted, this does not mean that a file was deleted.
    "NoSuchUpload",
    "RequestTimeout",
    "SlowDown",
    "Throttling",
)


class _TimedS3(S3FileSystem):  # type: ignore[misc]
    """s3fs limits only each silence, so a store that answers byte by byte could hold a call for ever."""

    # s3fs repeats what botocore has repeated already. Their defaults make 25 tries, and our callers retry.
    retries = 2

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.config_kwargs: dict[str, Any] = {"retries": {"total_max_attempts": 2}} | self.config_kwargs

    async def _call_s3(self, *arguments: Any, **options: Any) -> Any:
        async with asyncio.timeout(s3_seconds(len(options.get("Body", b"")))):
            return await super()._call_s3(*arguments, **options)

    async def _cat_file(self, path: str, start: int, end: int) -> Any:
        async with asyncio.timeout(s3_seconds(end - start)):
            return await super()._cat_file(path, start=start, end=end)

    async def _find(self, *arguments: Any, **options: Any) -> Any:
        async with asyncio.timeout(s3_seconds(0)):
            return await super()._find(*arguments, **options)

    # s3fs ties these two to its own coroutines, which would pass ours by.
    call_s3 = sync_wrapper(_call_s3)
    find = sync_wrapper(_find)


class S3Store(ObjectStore):
    """The objects under a URL such as `s3://BUCKET/FOLDER`."""

    def __init__(self, url: str) -> None:
        super().__init__(
            _TimedS3(use_listings_cache=False, skip_instance_cache=True), url.partition("://")[2].rstrip("/")
        )

    def _open_to_read(self, key: str) -> Any:
        # Unlike s3fs's own file, this one fetches each block through `_cat_file`, and so within its limit.
        return AbstractBufferedFile(self._system, key, block_size=_BLOCK_BYTES)

    def _as_store_error(self, error: Exception) -> OSError | None:
        # s3fs raises an OSError for a refusal, with botocore's error as its cause.
        for each in (error, error.__cause__):
            if isinstance(each, boto.ClientError):
                return _refusal(each.response)
        if isinstance(error, boto.NoCredentialsError | boto.PartialCredentialsError):
            return StoreError(
                "There are no credentials for the file store. "
                "The operator should set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        if isinstance(error, _NO_ANSWER) and "CERTIFICATE_VERIFY_FAILED" in str(error):
            return StoreError("The file store's TLS certificate is not trusted.")
        if isinstance(error, _NO_ANSWER):
            return StoreUnavailable("The file store is not answering.")
        if isinstance(error, boto.BotoCoreError):
            return StoreError(f"The file store cannot be used: {type(error).__name__}.")
        return super()._as_store_error(error)


def _refusal(response: dict[str, Any]) -> OSError:
    """Go by the status where the code says nothing, since a proxy's reply and one to HEAD have no code."""
    status = response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    code = response.get("Error", {}).get("Code") or status
    if status == HTTPStatus.INSUFFICIENT_STORAGE:
        return OSError(errno.ENOSPC, "The file store is full")
    is_servers_fault = status >= HTTPStatus.INTERNAL_SERVER_ERROR and status != HTTPStatus.NOT_IMPLEMENTED
    if is_servers_fault or status in _TRANSIENT_STATUSES or code in _TRANSIENT_CODES:
        return StoreUnavailable(f"The file store cannot be used for now: it answers {code}.")
    if status == HTTPStatus.NOT_FOUND:
        return FileLost(errno.ENOENT, "The file store has no such file")
    return StoreError(f"The file store cannot be used: it answers {code}.")
