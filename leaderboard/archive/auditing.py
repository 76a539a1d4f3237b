"""Checks a day's file against the rules alone. It needs no server, and trusts none of the file."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TextIO

import msgspec

from leaderboard.archive.day_file import FORMAT, End, Head, Listed, Place, RankedLap
from leaderboard.archive.reading import Differs, Lines, Unreadable, name_of
from leaderboard.boards import seals
from leaderboard.boards.rounds import DAILY_RACES
from leaderboard.rankings import keys
from leaderboard.rulesets.lookup import ruleset_of_track
from leaderboard.rulesets.verdicts import explain
from trackgen.generate import generate
from trackgen.spec import MASK_SET, RULES_VERSIONS, daily_spec
from trackgen.track import Track

RACES = range(1, DAILY_RACES + 1)

# What has been seen is kept in a temporary file, so memory does not grow with the day.
_LEDGER = """
    PRAGMA cache_size = -32000;
    PRAGMA journal_mode = OFF;
    CREATE TABLE seen (
        lap INTEGER PRIMARY KEY, player TEXT, board TEXT, path INTEGER, sort_key INTEGER,
        UNIQUE (player, board), UNIQUE (path, board)
    );
"""


def audit(file: TextIO, published: str | None, progress: Callable[[int, int], object]) -> Head:
    """Confirms the day, or raises at its first fault. `progress` hears lines done and due."""
    lines = Lines(file)
    head = lines.take(Head, "the day's head")
    tracks = _tracks(head, _secret(head, published))
    done, due = 0, sum(board.total for board in head.boards)
    with closing(sqlite3.connect("")) as ledger:
        ledger.executescript(_LEDGER)
        for board, track in zip(head.boards, [*tracks, None], strict=True):
            for place in _in_order(lines, board):
                if track and isinstance(place, RankedLap):
                    _note(ledger, place, _replay(track, place))
                else:
                    _check_sum(ledger, place)
                progress(done := done + 1, due)
        _check_set_is_whole(ledger, head.boards[-1])
    lines.take(End, "the end mark")
    if lines.next() is not None:
        raise Differs(f"Line {lines.number} comes after the end mark.")
    return head


def _secret(head: Head, published: str | None) -> str:
    if head.seal is None:
        if published:
            raise Differs(f"A hash was published for {head.date}, but the file has no seal.")
        return ""
    actual = seals.commitment(head.seal.secret)
    for claimed, whose in ((head.seal.sha256, "the file's"), (published, "the published")):
        if claimed is not None and claimed.lower() != actual:
            raise Differs(f"The day's secret hashes to {actual}, which is not {whose} hash.")
    return head.seal.secret


def _tracks(head: Head, secret: str) -> list[Track]:
    if head.format != FORMAT:
        raise Unreadable(f"The file has format {head.format}, and this Rally reads {FORMAT}.")
    names = [*(f"{head.date}-race{race}" for race in RACES), f"{head.date}-set"]
    if [board.id for board in head.boards] != names or head.boards[-1].spec:
        raise Differs(f"The boards of {head.date} should be {', '.join(names)}.")
    tracks = []
    for race, board in zip(RACES, head.boards, strict=False):
        given = board.spec
        if given is None:
            raise Unreadable(f"{board.id} has no spec.")
        if given.rules_version not in RULES_VERSIONS or not 1 <= given.mask_set <= MASK_SET:
            raise Unreadable(
                f"{board.id} has rules version {given.rules_version} and mask set "
                f"{given.mask_set}. This Rally has {max(RULES_VERSIONS)} and {MASK_SET}."
            )
        # The operator chooses surfaces and art. The layout follows from the date and the secret.
        spec = daily_spec(head.date, race, surfaces=given.surfaces, secret=secret)
        spec = msgspec.structs.replace(spec, mask_set=given.mask_set)
        if spec != given:
            raise Differs(f"{board.id} is not the dirt track of its seed, {spec.seed!r}.")
        tracks.append(generate(spec))
    return tracks


def _in_order(lines: Lines, board: Listed) -> Iterator[Place]:
    last_key = 0
    for rank in range(1, board.total + 1):
        place = lines.take(RankedLap if board.spec else Place, f"rank {rank} of {board.id}")
        if (place.board, place.rank) != (board.id, rank):
            raise Differs(
                f"Rank {rank} of {board.id} is missing. In its place is {name_of(place)}."
            )
        if _key(place) <= last_key:
            raise Differs(
                f"The order is wrong: {name_of(place)} should be ahead of rank {rank - 1}."
            )
        last_key = _key(place)
        yield place


def _replay(track: Track, lap: RankedLap) -> int | None:
    ruleset = ruleset_of_track(track)
    try:
        [verdict] = ruleset.judge([(ruleset.pack(lap.inputs), lap.time_ms)])
    except ValueError as error:
        raise Differs(f"{name_of(lap)} does not count. {error}") from None
    if verdict.reason:
        why = explain(verdict.reason, verdict.tick, verdict.time_ms)
        raise Differs(f"{name_of(lap)} does not replay to its {lap.time_ms} ms. {why}")
    return verdict.path_hash


def _note(ledger: sqlite3.Connection, lap: RankedLap, path: int | None) -> None:
    row = (int(lap.lap), str(lap.player.id), lap.board, path, _key(lap))
    if ledger.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?, ?)", row).rowcount:
        return
    other, player = ledger.execute(
        "SELECT lap, player FROM seen WHERE lap = ? OR (player = ? OR path = ?) AND board = ?",
        (row[0], row[1], path, lap.board),
    ).fetchone()
    shared = "id" if other == row[0] else "player" if player == row[1] else "path"
    raise Differs(f"{name_of(lap)} has the same {shared} as lap {other}.")


def _check_sum(ledger: sqlite3.Connection, place: Place) -> None:
    found = ledger.execute("SELECT sort_key FROM seen WHERE player = ?", (str(place.player.id),))
    parts = [key for (key,) in found]
    if len(parts) != len(RACES) or keys.set_key(parts) != _key(place):
        raise Differs(f"{name_of(place)} is not the sum of its player's three races.")


def _check_set_is_whole(ledger: sqlite3.Connection, whole: Listed) -> None:
    """Each line of the set was right and none repeats, so counting them is enough."""
    finishers = f"SELECT player FROM seen GROUP BY player HAVING COUNT(*) = {len(RACES)}"
    (count,) = ledger.execute(f"SELECT COUNT(*) FROM ({finishers})").fetchone()
    if count != whole.total:
        raise Differs(f"{whole.id} ranks {whole.total} players, but {count} ran all three races.")


def _key(place: Place) -> int:
    return keys.sort_key(place.time_ms, int(place.lap))
