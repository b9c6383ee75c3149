"""Wake Celery's workers. A message holds no state, so it may be lost or repeated."""

import os
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery

from genesift.schemas.settings import Settings
from genesift.store.limits import CONNECT_SECONDS

WAKE_TASK = "genesift.wake"
_QUEUE = "genesift"
# No more are ever queued, so they do not pile up while the workers are busy or away.
_WAITING_WAKE_UPS = 4
_TLS_CHECKS = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def celery_app(settings: Settings) -> Celery:
    """Give the Celery application for the settings' broker, whatever else the environment names."""
    assert settings.broker_url is not None
    # These are meant for some other program. Celery would put them before any configuration of ours.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("genesift", broker=_with_tls_checks(settings.broker_url.get_secret_value()), fixups=[])
    app.conf.update(
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        worker_redirect_stdouts=False,
        # Take messages by free processes, and not by a count of unacknowledged ones. An acknowledgement
        # that fails while Redis is away stays in that count, and the worker would never read again.
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=0,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_timeout": CONNECT_SECONDS,
        },
    )
    return app


def _with_tls_checks(url: str) -> str:
    """Unless the URL says otherwise, Celery accepts any certificate for `rediss://`."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = _TLS_CHECKS | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(options)).geturl()


class CeleryPool:
    """A `Pool` of the workers that listen to the broker."""

    def __init__(self, settings: Settings) -> None:
        self._app = celery_app(settings)
        self._connection = self._app.connection_for_write()

    def wake(self) -> None:
        try:
            self._connection.ensure_connection(max_retries=0)
            for _ in range(_WAITING_WAKE_UPS - self._waiting()):
                self._app.send_task(WAKE_TASK, connection=self._connection, retry=False)
        except Exception:
            self._connection.collect()
            self._connection = self._connection.clone()
            raise

    def end_frozen_workers(self) -> None:
        """They may be on other hosts. PostgreSQL takes their locks from them instead."""

    def probe(self) -> None:
        with self._app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)

    def close(self) -> None:
        with suppress(*self._connection.connection_errors):
            self._connection.release()

    def _waiting(self) -> int:
        return int(
            self._app.amqp.queues[_QUEUE](self._connection.default_channel).queue_declare().message_count
        )
