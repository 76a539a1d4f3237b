"""The `rally` command, which is also `manage.py`."""

import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError

BROKEN_PIPE = 141  # as a shell reports a process that SIGPIPE ended


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(version("rally-leaderboard"))
        return
    # Not setdefault: a shell set up for another Django project must not redirect this command.
    os.environ["DJANGO_SETTINGS_MODULE"] = "rally.settings"
    try:
        settings = import_module("rally.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"rally: {error}")
    try:
        try:
            execute_from_command_line()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BROKEN_PIPE)
    except DatabaseError as error:
        if "--traceback" in sys.argv:
            raise
        setting = "DATABASE_URL" if settings.REDIS_URL else "RALLY_DATA_DIR"
        sys.exit(f"rally: the database of {setting} failed: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
