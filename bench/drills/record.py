"""A server's database, reached from outside and with none of Rally's code."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import psycopg

from scripts.throwaway import Embedded

UNAVAILABLE = (sqlite3.OperationalError, psycopg.OperationalError)


def query(server: Embedded, statement: str, *params: object) -> list[Any]:
    """On a connection of its own, as the last one may have been cut."""
    if url := server.env.get("DATABASE_URL"):
        with psycopg.connect(url, autocommit=True, connect_timeout=10) as connection:
            cursor = connection.execute(statement.encode(), params)
            return cursor.fetchall() if cursor.description else []
    (file,) = Path(server.env["RALLY_DATA_DIR"]).glob("*.sqlite3")
    values = [f"{p:%Y-%m-%d %H:%M:%S.%f}" if isinstance(p, datetime) else p for p in params]
    with closing(sqlite3.connect(file, timeout=1, isolation_level=None)) as lite:
        return lite.execute(statement.replace("%s", "?"), values).fetchall()


def move_midnight(server: Embedded, closes_at: datetime, accepts_until: datetime) -> None:
    """Gives the latest day a new end. Rally must be stopped, since it remembers a day's hours."""
    latest = "(SELECT MAX(id) FROM round WHERE event_id = 'daily')"
    for table, day in (("round", "id"), ("board", "round_id")):
        statement = f"UPDATE {table} SET closes_at = %s, accepts_until = %s WHERE {day} = "
        query(server, statement + latest, closes_at, accepts_until)
