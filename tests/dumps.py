"""Dumps a throwaway server's database as SQL, and starts servers from such dumps."""

import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg

from rally.data_folder import DATABASE_FILE
from scripts.services import program
from scripts.throwaway import Embedded, Stack


def dump_database(env):
    """The database that these settings name."""
    if url := env.get("DATABASE_URL"):
        command = [program("pg_dump"), "--inserts", "--no-owner", "--no-privileges", url]
        # Comments, psql's own commands and session settings differ between PostgreSQL's versions.
        return re.sub(
            r"(?m)^(--.*|\\.*|SET .*|)\n", "", subprocess.check_output(command, encoding="utf-8")
        )
    with closing(sqlite3.connect(Path(env["RALLY_DATA_DIR"], DATABASE_FILE))) as database:
        return "\n".join(database.iterdump()) + "\n"


class RestoredEmbedded(Embedded):
    def __init__(self, dump, **options):
        super().__init__(**options)
        self.dump = dump

    def start(self):
        folder = Path(self.env["RALLY_DATA_DIR"])
        folder.mkdir(mode=0o700)
        with closing(sqlite3.connect(folder / DATABASE_FILE)) as database:
            database.executescript(self.dump.read_text("utf-8"))
        super().start()


class RestoredStack(Stack):
    def __init__(self, dump, **options):
        super().__init__(**options)
        self.dump = dump

    def start_rally(self):
        with psycopg.connect(self.env["DATABASE_URL"]) as database:
            database.execute(self.dump.read_text("utf-8"))
        super().start_rally()
