"""Runs the web processes under granian."""

import atexit
import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import Server

from rally import cores, processes

MOST_CONNECTIONS = 4096
STOP_WAIT_S = 2


def claim(host: str, port: int) -> tuple[str, int]:
    """The numeric address to serve on, or OSError.

    granian's sockets share their port, so it would start beside another server and split the
    requests with it.
    """
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    with socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(address)
        return probe.getsockname()[:2]  # type: ignore[no-any-return]


def reachable(host: str) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def run(host: str, port: int, once_serving: Callable[[], None]) -> None:
    def await_first_connection() -> None:
        while True:
            try:
                socket.create_connection((reachable(host), port)).close()
                return once_serving()
            except ConnectionRefusedError:
                time.sleep(0.02)

    workers = settings.RALLY_WEB_PROCESSES if settings.REDIS_URL else 1
    server = Server(
        "rally.wsgi.application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        blocking_threads=settings.RALLY_WEB_THREADS,
        backlog=MOST_CONNECTIONS,
        backpressure=MOST_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=STOP_WAIT_S,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING | {"loggers": dict(settings.LOGGING["loggers"])},
    )
    threading.Thread(target=await_first_connection, daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="rally-web-") as shared:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        server.serve(target_loader=partial(_load, workers, Path(shared)))


def _load(workers: int, shared: Path, target: str) -> Any:
    processes.share_one_heap()
    cores.keep_to_one(workers, shared)
    processes.die_with_parent()
    application = import_string(target)
    processes.settle_heap()
    # granian's threads panic if the interpreter is torn down under them.
    atexit.register(os._exit, 0)
    return application
