import os
import shutil
import sqlite3
import tempfile
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from rally.data_folder import DATABASE_FILE, SECRET_KEY_FILE

PAGES_A_STEP = 1024


class Command(BaseCommand):
    help = "Copies the embedded data, while the server runs, to a folder that Rally can serve from."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a new or empty folder")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        if settings.REDIS_URL:
            raise CommandError("The stack's data is in PostgreSQL: back it up with pg_dump.")
        source, folder = settings.RALLY_DATA_DIR, folder.expanduser().absolute()
        if not (source / DATABASE_FILE).exists():
            raise CommandError(f"There is no database in {source}. Is RALLY_DATA_DIR right?")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise CommandError(f"{folder} already exists. Name a new or empty folder.")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            # Built aside and renamed, so that no half-made backup can pass for a whole one.
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".backup-") as scratch:
                draft = Path(scratch, "data")
                draft.mkdir(mode=0o700)
                if (source / SECRET_KEY_FILE).exists():
                    with Path(shutil.copy(source / SECRET_KEY_FILE, draft)).open("rb+") as key:
                        os.fsync(key.fileno())
                copy_database(source / DATABASE_FILE, draft / DATABASE_FILE)
                draft.replace(folder)
        except (OSError, sqlite3.Error) as error:
            raise CommandError(f"Cannot back up to {folder}: {error}.") from None
        self.stdout.write(f"Backed up to {folder}. To restore it, make it RALLY_DATA_DIR.")


def copy_database(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(source)) as live,
        closing(sqlite3.connect(target)) as copy,
        tqdm(unit="page", disable=None, delay=1) as bar,
    ):
        # Hold one snapshot throughout. Otherwise each write to a busy server restarts the copy.
        live.execute("BEGIN")
        (bar.total,) = live.execute("PRAGMA page_count").fetchone()
        live.backup(
            copy,
            pages=PAGES_A_STEP,
            progress=lambda status, left, pages: bar.update(pages - left - bar.n),
        )
