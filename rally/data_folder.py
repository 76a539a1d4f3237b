"""The embedded configuration's files. Nothing is made until a command needs it."""

import os
import secrets
import sqlite3
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

DATABASE_FILE = "rally.sqlite3"
SECRET_KEY_FILE = "secret-key"
OLDEST_SQLITE = (3, 35)  # The first with RETURNING, by which laps are stored.


def make(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def secret_key(folder: Path) -> str:
    """The folder's key, generated on first use and readable only by its owner."""
    path = folder / SECRET_KEY_FILE
    if not path.exists():
        make(folder)
        # A link appears whole or not at all, and of two racing processes the first wins.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return "".join(_keys_in(path)[:1])


def earlier_keys(folder: Path) -> list[str]:
    """The lines below the first in the folder's key file."""
    with suppress(OSError):  # `secret_key` makes a missing file, and reports an unreadable one.
        return _keys_in(folder / SECRET_KEY_FILE)[1:]
    return []


def _keys_in(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [line.strip() for line in lines if line.strip()]


class Connection(sqlite3.Connection):
    """A SQLite connection that first checks the version and makes the folder for its file."""

    def __init__(self, database: str, **options: Any) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise sqlite3.NotSupportedError(
                f"Rally needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python "
                f"has {sqlite3.sqlite_version}. Use a newer Python, or set DATABASE_URL and "
                "REDIS_URL to run on PostgreSQL."
            )
        try:
            make(Path(database).parent)
        except OSError as error:
            raise sqlite3.OperationalError(error) from error
        super().__init__(database, **options)
