"""The `rally` command, which is also `manage.py`."""

import os
import sys
from importlib import import_module
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(version("rally-leaderboard"))
        return
    # Not setdefault: a shell set up for another Django project must not redirect this command.
    os.environ["DJANGO_SETTINGS_MODULE"] = "rally.settings"
    try:
        import_module("rally.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"rally: {error}")
    execute_from_command_line()
