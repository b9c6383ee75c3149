"""The FastAPI application: its routes, and what it holds while it runs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, closing
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi_offline import FastAPIOffline

from genesift.schemas.settings import Settings
from genesift.service import catalogue, deleting, problems, records, watching, web
from genesift.service.bodies import MOST_FORM_FIELDS, MOST_FORM_FILES
from genesift.service.children.forker import Forker
from genesift.service.children.lanes import Lanes
from genesift.service.children.pool import Pool
from genesift.service.chores import repeating
from genesift.service.context import Service
from genesift.service.datasets import endpoints as datasets
from genesift.service.gate import Gate
from genesift.service.jobs import endpoints as jobs
from genesift.service.jobs import outputs
from genesift.service.jobs.feed import JobFeed
from genesift.service.models import endpoints as models
from genesift.service.models import predictions
from genesift.service.openapi import document
from genesift.service.scratch import sweep
from genesift.service.webhooks.sender import Sender, trusted_authorities
from genesift.store import trash
from genesift.store.database import Database
from genesift.store.deletion import age_out
from genesift.store.files import FileStore
from genesift.store.queue import Queue
from genesift.workers.dispatcher import Dispatcher, open_pool

Lifespan = Callable[[FastAPI], AbstractAsyncContextManager[dict[str, Any]]]


def create_app(lifespan: Lifespan | None = None) -> FastAPI:
    """Give the application. Without a lifespan it can only describe itself."""
    app = FastAPIOffline(
        title="genesift",
        summary="Small gene panels, accuracies that hold on new samples, and models to classify them.",
        version=version("genesift"),
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        form_limits={"max_files": MOST_FORM_FILES, "max_fields": MOST_FORM_FIELDS},
    )
    v1 = APIRouter(prefix="/v1", responses=problems.documented(401, 403, 408, 413, 422, 503, 507))
    for resource in (datasets, catalogue, jobs, outputs, models, predictions, deleting, records):
        v1.include_router(resource.router)
    app.include_router(v1)
    app.include_router(watching.router)
    web.install(app)
    app.add_middleware(Gate)
    app.add_middleware(watching.Watch)
    problems.install(app)
    app.openapi = cache(partial(document, app))  # type: ignore[method-assign]
    return app


def running(
    settings: Settings, database: Database, forker: Forker, workers: int, is_stopping: Callable[[], bool]
) -> Lifespan:
    """Give the lifespan that starts the workers, the children and the chores, and ends them afterwards."""
    sender = Sender(database, settings, trusted_authorities(settings))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        queue, files = Queue(database, settings.lease_seconds), FileStore(settings)
        with ExitStack() as stack:
            stack.enter_context(closing(database))
            children = stack.enter_context(closing(Pool(forker, settings)))
            dispatcher = stack.enter_context(Dispatcher(queue, open_pool(settings, workers)))
            stack.enter_context(repeating("remove files", 2, partial(trash.empty, database, files)))
            stack.enter_context(repeating("sweep scratch folders", 60, sweep))
            if days := settings.retention_days:
                stack.enter_context(
                    repeating("age out data", min(600, days * 8640), partial(age_out, database, days))
                )
            feed = JobFeed(database, is_stopping)
            lanes = Lanes(children, settings)
            service = Service(settings, database, files, lanes, feed, dispatcher, workers)
            feeding = asyncio.create_task(feed.run(partial(jobs.with_waiting, service=service)))
            stack.callback(feeding.cancel)
            async with sender.running():
                yield {"service": service}

    return lifespan
