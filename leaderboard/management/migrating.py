"""Brings the database up to date, for the commands that may be the first to use it."""

import sys
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from leaderboard import sql

# Any number will do, so long as every server uses the same one.
MIGRATION_LOCK = 0x52414C4C59


def migrate() -> None:
    if connection.vendor == "postgresql":
        sql.run("SELECT 1 FROM pg_advisory_lock(%s)", MIGRATION_LOCK)  # Servers take turns.
    elif not Path(connection.settings_dict["NAME"]).exists():
        connection.ensure_connection()  # If that fails, its error is all that needs saying.
        # Run from the wrong folder, a command would otherwise seem to have reached the server.
        where = f"{settings.RALLY_DATA_DIR} (RALLY_DATA_DIR)"
        print(f"Making a new, empty database in {where}.", file=sys.stderr)
    try:
        call_command("migrate", interactive=False, verbosity=0)
    finally:
        connection.close()  # That frees the lock.
