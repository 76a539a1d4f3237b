"""Fills a database with simulated history, in SQL. `rally resync --check` later confirms it.

Only the audited day has real laps. The others share one lap's inputs, with made-up times.
"""

import math
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from django.db import connection
from tqdm import tqdm

from bench.world import World
from leaderboard import limits
from leaderboard.boards.lookup import races_of
from leaderboard.driver.laps import drive
from leaderboard.fairplay.top_scan import scan_top_laps
from leaderboard.infra import sql
from leaderboard.models import (
    Action,
    Board,
    Case,
    FingerprintCursor,
    Flag,
    Follow,
    Lap,
    Player,
    Round,
)
from leaderboard.moderation.actions import moderate
from leaderboard.rankings import keys
from leaderboard.replay.inputs import pack
from trackgen.generate import generate

REGULAR = 1  # the player who has driven every race many times
REGULAR_TRIES = 20
CROWDED_DAYS = 28
AUDITED_DAYS_AGO = 2
LAPS_PER_CASE = 100
PLAYERS_PER_PENALTY = 1_000


class Size(NamedTuple):
    laps: int
    players: int
    days: int
    audited_laps: int


_LAP = """
    INSERT INTO lap (player_id, time_ms, path_hash, board_id, inputs, received_at, judged_at,
        replayed_ms, inputs_digest, verdict, from_server)
    SELECT *, received_at, time_ms, 0, 'verified', true FROM
"""

_MADE_UP_LAPS = f"""{_LAP} (
    SELECT player, %s + mix %% 7001 + mix %% 4999 + try * 12000 AS time_ms, mix * 32 + try, board,
        %s, opens_at AS received_at
    FROM (
        SELECT player.id AS player, try.id - 1 AS try, board.id AS board, opens_at,
            CAST(player.id AS bigint) * 1000003 + board.id * 101 AS mix
        FROM board CROSS JOIN player CROSS JOIN player AS try
        WHERE board.id = %s AND player.id BETWEEN %s AND %s AND try.id <= %s
    ) AS tries
) AS laps"""

_REAL_LAPS = sql.Batch(
    "player int, time_ms int, path_hash bigint, board int, inputs bytea",
    f"{_LAP} (SELECT given.*, opens_at AS received_at FROM given JOIN board ON id = board) AS laps",
)

_BESTS = """
    INSERT INTO best (player_id, board_id, sort_key, country, revision)
    SELECT fastest.*, country, ROW_NUMBER() OVER (PARTITION BY board ORDER BY id)
    FROM ({}) AS fastest JOIN player ON id = player_id
"""

# Each of these takes the first and the last id of some boards.
_DERIVE = [
    _BESTS.format(f"""
        SELECT player_id, board_id AS board, MIN(time_ms * {keys.LAP_IDS} + id) FROM lap
        WHERE board_id BETWEEN %s AND %s GROUP BY 1, 2"""),
    _BESTS.format(f"""
        SELECT player_id, part_of_id AS board,
            SUM(sort_key / {keys.LAP_IDS}) * {keys.LAP_IDS} + MAX(sort_key %% {keys.LAP_IDS})
        FROM best JOIN board ON id = board_id
        WHERE id BETWEEN %s AND %s GROUP BY 1, 2 HAVING COUNT(*) = 3"""),
    *(
        f"""INSERT INTO tally (board_id, country, band, bests)
        SELECT board_id, {scope}, sort_key / {keys.BAND}, COUNT(*) FROM best
        WHERE board_id BETWEEN %s AND %s GROUP BY 1, 2, 3"""
        for scope in ("country", "CAST('' AS text)")
    ),
    """UPDATE board SET revision = (
        SELECT COALESCE(MAX(revision), 0) FROM best WHERE board_id = board.id AND revision > 0
    ) WHERE id BETWEEN %s AND %s""",
]

_BORROW_MEDALS = """
    INSERT INTO medal (board_id, kind, time_ms, inputs, path_hash)
    SELECT board.id, medal.kind, time_ms, inputs, -board.id * 100 - medal.id FROM board, medal
    WHERE medal.board_id = %s AND planned_at IS NULL AND track_spec IS NOT NULL
"""


def fill(world: World, size: Size) -> date:
    """Call it while Rally is stopped. Returns the day that can be audited.

    PostgreSQL's statistics stay as they were last night, so they know nothing of today's boards.
    """
    now, today = datetime.now(UTC), world.races
    sample = drive(generate(today[0].spec), seed=0, skill=0.5)
    inputs, fastest_ms = pack(sample.inputs), sample.time_ms * 4 // 5

    def race(board: Board, players: int, tries: int) -> None:
        for span in ((REGULAR, REGULAR, REGULAR_TRIES), (REGULAR + 1, players, tries)):
            sql.run(_MADE_UP_LAPS, fastest_ms, inputs, board.pk, *span)

    for table in ("lap", "best", "tally", "board"):
        _on_postgresql(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")
    world.add_players(size.players)
    _on_postgresql("ANALYZE player")
    spare = size.laps - size.audited_laps - 3 * size.players - 3 * REGULAR_TRIES * (size.days - 1)
    crowd = 1 + math.ceil(spare / (CROWDED_DAYS * 3 * 2))
    last_of_today = today[-1].pk
    first_past = Board.objects.latest("pk").pk + 1
    audited = today[0].opens_at.date() - timedelta(AUDITED_DAYS_AGO)
    for ago in tqdm(range(size.days, 0, -1), "Filling", leave=False, disable=None):
        for board in races_of(None, now - timedelta(ago)):
            if board.its_round.date == audited:
                _race_for_real(board, size.audited_laps // 3)
            else:
                race(board, crowd if ago <= CROWDED_DAYS + 1 else REGULAR, 2)
    Round.objects.filter(accepts_until__lt=now).update(archived_at=now)
    _derive(first_past, board.pk)
    sql.run(_BORROW_MEDALS, today[0].pk)
    Board.objects.filter(planned_at=None).exclude(track_spec=None).update(planned_at=now)
    _on_postgresql("ANALYZE")

    race(today[0], size.players, 2)
    for board in today[1:]:
        race(board, size.players // 2, 1)
    _derive(1, last_of_today)
    Board.objects.filter(pk__in=[each.pk for each in today]).update(top_scan_due=1)
    _moderate(today[0], size, now)
    # Made-up laps share their inputs, so screening would take them all for copies.
    Board.objects.update(screening_due=None)
    FingerprintCursor.objects.all().delete()
    FingerprintCursor.objects.bulk_create(
        FingerprintCursor(board=each, revision=each.revision, with_medals=True)
        for each in Board.objects.exclude(track_spec=None)
    )
    followed = range(REGULAR + 1, REGULAR + limits.FOLLOWS_PER_PLAYER)
    Follow.objects.bulk_create(Follow(follower_id=REGULAR, followed_id=each) for each in followed)
    _on_postgresql("VACUUM")
    _on_postgresql("ANALYZE moderation_case, flag, action, follow")
    _on_postgresql("CHECKPOINT")
    return audited


def _on_postgresql(statement: str) -> None:
    if connection.vendor == "postgresql":
        sql.run(statement)


def _race_for_real(board: Board, players: int) -> None:
    track = generate(board.spec)
    laps = {n: drive(track, seed=n, skill=n / players) for n in range(1, players + 1)}
    hashes = -(board.pk << 32)
    _REAL_LAPS.run(
        [(n, lap.time_ms, hashes - n, board.pk, pack(lap.inputs)) for n, lap in laps.items()]
    )


def _derive(first_board: int, last_board: int) -> None:
    for statement in _DERIVE:
        sql.run(statement, first_board, last_board)


def _moderate(board: Board, size: Size, now: datetime) -> None:
    """Flags a share of all laps, clears half of those, and penalises a few of today's players."""
    laps = Lap.objects.filter(pk__in=range(1, size.laps, LAPS_PER_CASE))
    cases = Case.objects.bulk_create(
        Case(lap_id=lap, player_id=player, board_id=on, priority=25 * (n % 2))
        for n, (lap, player, on) in enumerate(laps.values_list("pk", "player", "board"))
    )
    note = {"moderator": "bench", "reason": "Simulated.", "created_at": now}
    cleared = {
        case: Action(kind="clear", player_id=case.player_id, lap_id=case.lap_id, **note)
        for case in cases[::2]
    }
    Action.objects.bulk_create(cleared.values())
    found = {"kind": "no_ticket", "evidence": {"earlier": 0, "ticketed": 0}, "created_at": now}
    Flag.objects.bulk_create(
        Flag(case=case, closed_by=cleared.get(case), **found) for case in cases
    )
    for player in Player.objects.filter(pk__in=range(10, size.players, PLAYERS_PER_PENALTY)):
        moderate("disqualify", player.laps.filter(board=board)[0], "Simulated.", "bench", now)
        moderate("ban", player, "Simulated.", "bench", now, until=now + timedelta(7))
    while scan_top_laps(now):
        pass
    Case.objects.update(examined=True)
