"""A board's ranking as CSV or JSON, a page at a time."""

import csv
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import StringIO

import msgspec
import regex

from leaderboard.rankings.snapshots import RankingSnapshot
from leaderboard.rankings.standings import Standing
from leaderboard.rulesets.timed_by import TimedBy

COLUMNS = ("rank", "player_id", "name", "country", "bot", "time_ms", "lap", "medal")

# A spreadsheet that splits lines at another separator than the comma ignores our quotes, so a
# cell may start after any separator within a name. Some read full-width signs as formulas too.
_SIGN = r"[=+\-@\uFF1D\uFF0B\uFF0D\uFF20]"
_FORMULA = regex.compile(
    rf'(?<=(?:^|[,;:|\u060C\u061B\uFF0C\uFF1B])[\s"]*)(?={_SIGN})|(?<=\s"*)(?={_SIGN}(?!\s))'
)


class Export(msgspec.Struct, kw_only=True):
    board: str
    timed_by: TimedBy = msgspec.UNSET
    total: int
    standings: list[Standing]


def as_csv(snapshot: RankingSnapshot) -> Iterator[bytes]:
    more = {"timed_by": snapshot.board.timed_by} if snapshot.board.is_trusted else {}
    # Without the mark, Excel reads the file in the computer's own code page.
    yield BOM_UTF8 + _lines([(*COLUMNS, *more)])
    for standings, _ in snapshot.pages():
        yield _lines([(*_cells(standing), *more.values()) for standing in standings])


def as_json(snapshot: RankingSnapshot) -> Iterator[bytes]:
    board = snapshot.board
    head = Export(board=board.name, timed_by=board.timed_by, total=snapshot.total, standings=[])
    yield msgspec.json.encode(head).removesuffix(b"]}")
    for number, (standings, _) in enumerate(snapshot.pages()):
        yield (b"," if number else b"") + msgspec.json.encode(standings)[1:-1]
    yield b"]}\n"


def _cells(row: Standing) -> tuple[object, ...]:
    who, name = row.player, _FORMULA.sub("'", row.player.name)
    return row.rank, who.id, name, who.country, int(who.bot), row.time_ms, row.lap, row.medal


def _lines(rows: list[tuple[object, ...]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
