"""Starts, freezes and ends the processes of a throwaway server."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg
import redis

START_WAIT_S = 120
STOP_WAIT_S = 10
NOT_READY = (OSError, httpx.HTTPError, psycopg.OperationalError, redis.RedisError)

_port_reservations: list[socket.socket] = []


def free_port() -> int:
    """A port below the range of outgoing connections, so that it stays free during a restart.

    This process keeps the UDP port of the same number, so no other caller is given it, even in
    another process.
    """
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        try:
            reservation.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            reservation.close()
        else:
            _port_reservations.append(reservation)
            return port


def program(name: str) -> str:
    """Finds a program on PATH, or where Debian keeps servers."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", ""), *map(str, postgres), "/usr/sbin"]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise RuntimeError(f"{name} is not installed. On Debian, scripts/test installs it.")


class Service:
    """A process and its children. Its output goes to `log`."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        ready: Callable[[], object],
        stop_signal: int = signal.SIGTERM,
        **popen: Any,
    ) -> None:
        self.command, self.log, self.ready = command, log, ready
        self.stop_signal, self.popen = stop_signal, popen
        self.process: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    def start(self, *, wait: bool = True) -> None:
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.popen
            )
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_WAIT_S
        while self.running() and time.monotonic() < deadline:
            with suppress(*NOT_READY):
                if self.ready():
                    return
            time.sleep(0.05)
        raise RuntimeError(f"{self.log.stem} did not start:\n{self.output()}")

    def output(self) -> str:
        """What it has written since it last started."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def family(self) -> list[psutil.Process]:
        if self.process is None or not self.running():
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def freeze(self) -> None:
        _send(self.family()[:1], signal.SIGSTOP)  # First, so that it forks no more.
        _send(self.family(), signal.SIGSTOP)

    def thaw(self) -> None:
        _send(self.family(), signal.SIGCONT)

    def kill(self) -> None:
        """kill -9, of the children too."""
        self.freeze()
        self._end(self.family())

    def stop(self) -> int | None:
        """Asks it to stop, and returns its exit code."""
        if self.process is None:
            return None
        family = self.family()
        self.thaw()
        self.process.send_signal(self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_WAIT_S)
        self._end(family)
        return self.process.returncode

    def restart(self) -> None:
        self.stop()
        self.start()

    def _end(self, family: list[psutil.Process]) -> None:
        _send(family, signal.SIGKILL)
        if self.process is not None:
            self.process.wait()
        while any(map(is_alive, family)):
            time.sleep(0.01)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _send(family: list[psutil.Process], number: int) -> None:
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
