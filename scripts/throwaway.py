"""Throwaway services on free loopback ports, for scripts/stack, the tests and the benchmarks.

with Stack(RALLY_RATE_SCALE="100") as stack:    # or Embedded(...), with only `web`
    stack.rally("drive", "today-race1", "--submit", stack.url)
    stack.redis.freeze()    # postgres, redis, web, worker, beat:
    stack.redis.thaw()      # start, stop, kill, freeze, thaw, restart
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil
import psycopg
import redis

START_WAIT_S = 120
STOP_WAIT_S = 10
RALLY = (str(Path(sys.executable).with_name("rally")),)
NOT_READY = (OSError, httpx.HTTPError, psycopg.OperationalError, redis.RedisError)

_ports_given: set[int] = set()


def free_port() -> int:
    """A port below the range of outgoing connections, so that it stays free during a restart."""
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _ports_given:
                _ports_given.add(port)
                return port


def program(name: str) -> str:
    """Finds a program on PATH, or where Debian keeps servers."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", ""), *map(str, postgres), "/usr/sbin"]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise RuntimeError(f"{name} is not installed. On Debian, scripts/test installs it.")


def is_setting(name: str) -> bool:
    return name.startswith(("RALLY_", "DJANGO_ALLOW_")) or name in ("DATABASE_URL", "REDIS_URL")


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


class Throwaway:
    """A temporary folder and the services that live in it. `env` holds Rally's settings."""

    def __init__(self, **settings: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="rally-"))
        self.services: list[Service] = []
        self.env = {name: value for name, value in os.environ.items() if not is_setting(name)}
        self.env |= {"RALLY_DATA_DIR": str(self.folder / "data"), "TMPDIR": str(self.folder)}
        self.env |= settings

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        for service in reversed(self.services):
            service.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def add(
        self, name: str, command: Sequence[str | Path], ready: Callable[[], object], **options: Any
    ) -> Service:
        """A further service, not yet started, that stops with the rest."""
        options = {"env": self.env, "cwd": self.folder} | options
        self.services.append(Service(command, self.folder / f"{name}.log", ready, **options))
        return self.services[-1]


class Stores(Throwaway):
    """PostgreSQL and Redis alone. Unless `durable`, PostgreSQL skips fsync."""

    def __init__(self, *, durable: bool = True, **settings: str) -> None:
        super().__init__(**settings)
        self.durable = durable

    def start(self) -> None:
        self.env.setdefault("RALLY_SECRET_KEY", secrets.token_hex(32))
        self.redis = self._add_redis()
        self.redis.start()
        self.postgres = self._add_postgres()
        self.postgres.start()

    def flush_redis(self) -> None:
        self._ask_redis("FLUSHALL")

    def _ask_redis(self, command: str) -> object:
        with redis.Redis.from_url(self.env["REDIS_URL"], socket_timeout=5) as client:
            return client.execute_command(command)

    def _add_redis(self) -> Service:
        port, password = free_port(), secrets.token_hex(16)
        self.env["REDIS_URL"] = f"redis://:{password}@127.0.0.1:{port}/0"
        configuration = self.folder / "redis.conf"
        configuration.touch(mode=0o600)
        configuration.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
        command = [program("redis-server"), str(configuration)]
        return self.add("redis", command, lambda: self._ask_redis("PING"))

    def _add_postgres(self) -> Service:
        port, password = free_port(), secrets.token_hex(16)
        url = self.env["DATABASE_URL"] = f"postgres://rally:{password}@127.0.0.1:{port}/postgres"
        home = self.folder / "postgres"
        home.mkdir(mode=0o700)
        (home / "password").write_text(password)
        user: dict[str, Any] = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            self.folder.chmod(0o711)
            for path in (home, home / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        initdb = [program("initdb"), "-D", "data", "-U", "rally", "--pwfile=password", "--no-sync"]
        initdb += ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        subprocess.run(initdb, cwd=home, check=True, stdout=subprocess.DEVNULL, **user)

        def ready() -> bool:
            psycopg.connect(url, connect_timeout=2).close()
            return True

        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        command += ["--max_connections=200", f"--fsync={'on' if self.durable else 'off'}"]
        return self.add("postgres", command, ready, stop_signal=signal.SIGINT, cwd=home, **user)


class Embedded(Throwaway):
    """A real `rally serve`. `command` is how to run `rally`, and `serve` its further arguments."""

    def __init__(
        self,
        *,
        port: int = 0,
        serve: Sequence[str] = (),
        command: Sequence[str] = RALLY,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = command
        self.serve = serve

    def start(self) -> None:
        self.web = self.add_rally(
            "web", ["serve", "--port", str(self.port), *self.serve], says="Rally is serving"
        )
        self.web.start()

    def add_rally(self, name: str, arguments: Sequence[str], says: str) -> Service:
        service: Service = self.add(
            name, [*self.command, *arguments], lambda: says in service.output()
        )
        return service

    def rally(
        self, *arguments: object, check: bool = True, **run: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs a `rally` command with this server's settings."""
        run = {"env": self.env, "cwd": self.folder, "timeout": START_WAIT_S} | run
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **run)
        if check and done.returncode:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr}")
        return done


class Stack(Embedded, Stores):
    """PostgreSQL, Redis, `rally serve`, `rally worker` and `rally beat`."""

    def start(self) -> None:
        Stores.start(self)
        self.start_rally()

    def start_rally(self) -> None:
        Embedded.start(self)
        self.worker = self.add_worker("worker")
        self.beat = self.add_rally("beat", ["beat"], says="Beat is running")
        self.beat.start(wait=False)
        self.worker.start()
        self.beat.wait_until_ready()

    def add_worker(self, name: str) -> Service:
        return self.add_rally(name, ["worker"], says="The fast lane is running")
