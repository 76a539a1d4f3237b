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
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import psycopg
import redis

from scripts.services import START_WAIT_S, Service, free_port, program

RALLY = (str(Path(sys.executable).with_name("rally")),)


def is_setting(name: str) -> bool:
    return name.startswith(("RALLY_", "DJANGO_ALLOW_")) or name in ("DATABASE_URL", "REDIS_URL")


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
