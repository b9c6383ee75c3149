from genesift.cli.main import CommandError
from genesift.cli.settings import load_settings
from genesift.schemas.startup import importing


def main(workers: int) -> None:
    """Run a Celery worker with this many processes."""
    settings = load_settings()
    if settings.broker_url is None:
        raise CommandError("Set GENESIFT_BROKER_URL. With no broker, `genesift serve` runs its own workers.")
    with importing():  # Celery is an extra.
        from genesift.workers.celery_worker import run_worker

    run_worker(settings, workers)
