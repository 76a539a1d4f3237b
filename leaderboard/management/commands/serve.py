import shlex
import shutil
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.utils import timezone
from filelock import FileLock, Timeout

from leaderboard.management.migrating import migrate
from rally import data_folder, processes, server


class Command(BaseCommand):
    help = "Migrates the database and serves the API and the pages."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 admits other machines")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")
        parser.add_argument("--demo", action="store_true", help="fill today's boards with bot laps")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        if not 0 <= port <= 65535:
            raise CommandError(f"--port must be from 0 to 65535, not {port}.")
        try:
            host, port = server.claim(host, port)
        except OSError as error:
            raise CommandError(
                f"Cannot serve on {host}:{port}: {error.strerror}. Try another --port or --host."
            ) from None
        with ExitStack() as held:
            if not settings.REDIS_URL:
                held.enter_context(lock_data_folder())
            migrate()
            greeting = greet(host, port)
            connection.close()

            def once_serving() -> None:
                self.stdout.write(greeting)
                self.stdout.flush()
                if demo:
                    processes.spawn(f"{__name__}.fill_boards")

            server.run(host, port, once_serving)
            if not settings.REDIS_URL:
                # The last connection to close folds the log in, leaving all the data in one file.
                connection.ensure_connection()
                connection.close()


def lock_data_folder() -> Any:
    folder = settings.RALLY_DATA_DIR
    try:
        data_folder.make(folder)
        str(settings.SECRET_KEY)
        return FileLock(folder / "server.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another server is using {folder}. Stop it, or set another RALLY_DATA_DIR."
        ) from None
    except OSError as error:
        raise CommandError(f"RALLY_DATA_DIR: cannot write to {folder}: {error.strerror}.") from None


def greet(host: str, port: int) -> str:
    host = server.reachable(host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [
        f"Rally is serving at {url}",
        f"  Drive a lap:       {own_command()} drive today-race1 --submit {url}",
    ]
    if not User.objects.filter(is_staff=True).exists():
        command = f"{own_command()} moderator NAME"
        if settings.REDIS_URL:
            command += "   (with this server's DATABASE_URL, REDIS_URL and RALLY_SECRET_KEY set)"
        else:
            command = f"RALLY_DATA_DIR={shlex.quote(str(settings.RALLY_DATA_DIR))} {command}"
        lines.append(f"  Add a moderator:   {command}")
    return "\n".join(lines)


def own_command() -> str:
    """`rally` as the user's shell can find it, with or without the virtual environment active."""
    installed = Path(sys.executable).with_name("rally")
    if not installed.exists():
        return shlex.join([sys.executable, sys.argv[0]])
    return "rally" if shutil.which("rally") == str(installed) else shlex.quote(str(installed))


def fill_boards() -> None:
    from leaderboard.laps import demo  # In a process of its own, as the planner loads numba.

    demo.fill(timezone.now())
