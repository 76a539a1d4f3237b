"""Runs the web processes under granian."""

import atexit
import multiprocessing
import os
import resource
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, cast

from django.conf import settings
from django.utils.module_loading import import_string
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import MPServer

from rally import processes

MOST_CONNECTIONS = 4096
STOP_WAIT_S = 2
STOPPING = signal.SIGUSR1

_to_parent: Connection | None = None  # in a web process


class _Server(MPServer):
    from_children: Connection

    def shutdown(self, exit_code: int = 0) -> None:
        """granian would wait for streams and long polls, and cut sockets off without a word.

        So each web process first ends them, and says when it has.
        """
        children = multiprocessing.active_children()
        for child in children:
            with suppress(ProcessLookupError):
                os.kill(cast(int, child.pid), STOPPING)
        deadline = time.monotonic() + STOP_WAIT_S
        for _ in children:
            if self.from_children.poll(max(0, deadline - time.monotonic())):
                self.from_children.recv_bytes()
        super().shutdown(exit_code)  # type: ignore[no-untyped-call]


def say_ready_to_stop() -> None:
    if _to_parent:
        _to_parent.send_bytes(b"")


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

    # Many shells allow 1,024 open files, and each connection is one.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS refuses its own "unlimited".
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    server = _Server(
        "rally.asgi.application",
        address=host,
        port=port,
        interface=Interfaces.ASGI,
        http=HTTPModes.http1,
        workers=settings.RALLY_WEB_PROCESSES if settings.REDIS_URL else 1,
        backlog=MOST_CONNECTIONS,
        backpressure=MOST_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=STOP_WAIT_S,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING | {"loggers": dict(settings.LOGGING["loggers"])},
    )
    server.from_children, to_parent = multiprocessing.Pipe(duplex=False)
    signal.signal(STOPPING, signal.SIG_IGN)  # for the children, until they are ready for it
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # Under nohup. granian would undo that.
        server.on_startup(lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    threading.Thread(target=await_first_connection, daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="rally-web-") as shared:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        server.serve(target_loader=partial(_load, to_parent))


def _load(to_parent: Connection, target: str) -> Any:
    global _to_parent
    _to_parent = to_parent
    processes.die_with_parent()
    application = import_string(target)
    processes.freeze_heap()
    # granian's threads panic if the interpreter is torn down under them.
    atexit.register(os._exit, 0)
    return application
