"""A board's ranking as CSV or JSON, a page at a time."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from io import StringIO

import msgspec
from defusedcsv import csv

from leaderboard.rankings.rosters import Roster
from leaderboard.rankings.standings import Standing

COLUMNS = ("rank", "player_id", "name", "country", "bot", "time_ms", "lap", "medal")


class Export(msgspec.Struct):
    board: str
    total: int
    standings: list[Standing]


def as_csv(roster: Roster) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the computer's own code page.
    yield BOM_UTF8 + _lines([COLUMNS])
    for standings, _ in roster.pages():
        yield _lines([_cells(standing) for standing in standings])


def as_json(roster: Roster) -> Iterator[bytes]:
    yield msgspec.json.encode(Export(roster.board.name, roster.total, [])).removesuffix(b"]}")
    for number, (standings, _) in enumerate(roster.pages()):
        yield (b"," if number else b"") + msgspec.json.encode(standings)[1:-1]
    yield b"]}\n"


def _cells(row: Standing) -> tuple[object, ...]:
    who = row.player
    return row.rank, who.id, who.name, who.country, int(who.bot), row.time_ms, row.lap, row.medal


def _lines(rows: list[tuple[object, ...]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
