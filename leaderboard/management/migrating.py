"""Brings the database up to date, for the commands that may be the first to use it."""

import sys
from contextlib import ExitStack, closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections

# Any number will do, so long as every server uses the same one.
MIGRATION_LOCK = 0x52414C4C59


def migrate() -> None:
    with ExitStack() as held:
        held.callback(connection.close)
        if connection.vendor == "postgresql":
            # Servers take turns. Behind a pooler only a transaction can hold a lock, so it has a
            # connection of its own.
            turn = held.enter_context(closing(connections.create_connection("default")))
            turn.cursor().execute("BEGIN; SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        elif not Path(connection.settings_dict["NAME"]).exists():
            connection.ensure_connection()  # If that fails, its error is all that needs saying.
            # Run from the wrong folder, a command would otherwise seem to have reached the server.
            where = f"{settings.RALLY_DATA_DIR} (RALLY_DATA_DIR)"
            print(f"Making a new, empty database in {where}.", file=sys.stderr)
        call_command("migrate", interactive=False, verbosity=0)
