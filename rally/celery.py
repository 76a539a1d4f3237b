"""The stack's job runner. SQL is the queue: a Celery message says only that a lane has work."""

import time
import warnings
from functools import cache
from typing import Any, NoReturn

import redis
import structlog
from celery import Celery, signals
from celery.beat import ScheduleEntry, Scheduler
from celery.exceptions import SecurityWarning
from django.conf import settings
from kombu import Connection
from kombu.exceptions import OperationalError

from leaderboard import wakeups
from rally import processes

RELAY_PACE_S = 0.5
REST_S = 2
WAKE_UP_EXPIRES_S = 10
MOST_QUEUED_WAKE_UPS = 100
TIMEOUTS: dict[str, Any] = {"socket_timeout": 2, "socket_connect_timeout": 2}

log = structlog.get_logger(__name__)


def _tls_options(url: str) -> dict[str, Any] | None:
    """Celery verifies no certificate unless it is told to. redis-py does, and reads the URL."""
    if not url.startswith("rediss:"):
        return None
    given = redis.ConnectionPool.from_url(url).connection_kwargs
    verifying = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    return verifying | {name: value for name, value in given.items() if name.startswith("ssl_")}


# No Django fix-up: it closes database connections around every task, and our task uses none.
app = Celery("rally", broker=settings.REDIS_URL.partition("?")[0], fixups=[])
app.conf.update(
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options=TIMEOUTS | {"max_retries": 0},
    broker_use_ssl=_tls_options(settings.REDIS_URL),
    task_ignore_result=True,
    task_publish_retry=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
)


@signals.setup_logging.connect
def keep_our_logging(**signal: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@app.task(name="rally.wake")
def wake(lane: str, alert_s: float = 0) -> None:
    """Wakes the lane's thread. However many messages come during a pass, one more follows."""
    wakeups.wake(lane, alert_s)


def queue(lane: str) -> str:
    return f"rally.{lane}"


@cache
def _broker() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, **TIMEOUTS)


def publish(lane: str, alert_s: float = 0) -> None:
    try:
        wake.apply_async((lane, alert_s), queue=queue(lane), expires=WAKE_UP_EXPIRES_S)
        # Only a worker discards expired messages, so with none running they would fill Redis.
        _broker().ltrim(queue(lane), 0, MOST_QUEUED_WAKE_UPS - 1)
    except (OperationalError, redis.RedisError) as error:
        log.warning("a wake-up was lost", lane=lane, error=str(error))
        time.sleep(REST_S)


def relay(lane: str) -> NoReturn:
    """Passes a web process's wake-ups on, so that no request waits for the broker.

    A message costs as much as a few laps, so each keeps a worker looking until the next is due.
    """
    woken = wakeups.EVENTS[lane]
    while True:
        woken.wait()
        woken.clear()
        publish(lane, alert_s=RELAY_PACE_S)
        time.sleep(RELAY_PACE_S)


class Sweeps(Scheduler):
    """Beat's scheduler: it keeps no file, and loses a sweep rather than wait for the broker."""

    producer = None  # type: ignore[assignment]

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        publish(str(entry.name))
        processes.show_life()


def beat(sweep_s: dict[str, Any]) -> None:
    app.conf.beat_schedule = {
        lane: {"task": wake.name, "schedule": seconds} for lane, seconds in sweep_s.items()
    }
    print("Beat is running.", flush=True)
    app.Beat(scheduler=f"{__name__}:Sweeps", quiet=True, redirect_stdouts=False).run()


class Reconnecting(Connection):
    """Celery's own pause between attempts grows to 30 s, and no setting shortens it."""

    def ensure_connection(self, *args: Any, **options: Any) -> Any:
        options["interval_step"] = 0
        return super().ensure_connection(*args, **options)


def consume(lane: str) -> None:
    app.amqp.Connection = Reconnecting
    warnings.simplefilter("ignore", SecurityWarning)  # About root and pickle; we accept only JSON.
    app.Worker(
        queues=[queue(lane)],
        pool_cls="solo",
        quiet=True,
        redirect_stdouts=False,
        # With these on, a worker can go idle after Redis restarts.
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
