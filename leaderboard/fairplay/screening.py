"""The job that looks for certain copies among all new bests, whatever their rank.

It compares only laps of one track that share a fingerprint, so an ordinary best is never replayed.
"""

from datetime import datetime, timedelta

import xxhash
from django.utils.crypto import salted_hmac

from leaderboard.fairplay.near_copies import queue_later_if_certain
from leaderboard.fairplay.sources import Source, laps_by_id, medals_of
from leaderboard.infra import sql
from leaderboard.models import Board, FingerprintCursor
from leaderboard.models.boards import SCREENING
from leaderboard.rankings import changes, keys

WATCHED_FOR = timedelta(days=1)  # after a board's last lap
FINGERPRINTS_KEPT = timedelta(days=3)  # and for as long as their lap's board is watched
BOARDS_PER_STEP = 20
BESTS_PER_BOARD = 2_000

# A planner that takes a new board for small would sort all of it if it could see the limit.
_CHANGED_BESTS = """
    SELECT revision, sort_key FROM best WHERE board_id = %s AND revision > 0 AND revision > %s
    ORDER BY revision LIMIT (SELECT %s)
"""

_HOLDERS = sql.Batch(
    "value bigint",
    """
    SELECT value, (SELECT lap_id FROM fingerprint WHERE track = %s AND value = given.value)
    FROM given
    """,
)

_STORE = sql.Batch(
    "value bigint, lap_id bigint",
    """
    INSERT INTO fingerprint (value, lap_id, track) SELECT *, %s FROM given WHERE true
    ON CONFLICT (track, value) DO UPDATE SET lap_id = excluded.lap_id
    """,
)


def screen_new_bests(now: datetime) -> bool:
    boards = changes.changed_boards(SCREENING, BOARDS_PER_STEP)
    has_more = len(boards) == BOARDS_PER_STEP
    for board in boards:
        is_watched = board.copy_checks and now - board.accepts_until < WATCHED_FOR
        is_unfinished = is_watched and _advance(board)
        changes.mark_seen(SCREENING, board, wholly=not is_unfinished)
        has_more |= is_unfinished
    return has_more


def _advance(board: Board) -> bool:
    """Screens a board's next bests, and says whether more may be waiting."""
    with_medals = board.planned_at is not None
    # A lap may have copied a medal before it was planned here, so planning starts the board again.
    cursor = FingerprintCursor.objects.filter(board=board, with_medals=with_medals).first()
    changed = sql.run(_CHANGED_BESTS, board.pk, cursor.revision if cursor else 0, BESTS_PER_BOARD)
    _screen(board, [keys.lap_of(key) for _, key in changed if key])
    reached = {"revision": changed[-1][0] if changed else board.revision}
    FingerprintCursor.objects.update_or_create(
        board=board, defaults=reached | {"with_medals": with_medals}
    )
    return len(changed) == BESTS_PER_BOARD


def _screen(board: Board, lap_ids: list[int]) -> None:
    fingerprints, track_key = board.ruleset.fingerprints, board.ruleset.track_hash() % 2**31
    seed = xxhash.xxh32_intdigest(salted_hmac("fingerprints", "seed", algorithm="sha256").digest())
    laps = {lap.lap_id: lap for lap in laps_by_id(lap_ids) if lap.finish_tick}
    marks = {pk: fingerprints(lap.inputs, lap.finish_tick, seed) for pk, lap in laps.items()}
    medals = {
        value: medal
        for medal in medals_of(board)
        for value in fingerprints(medal.inputs, medal.finish_tick, seed)
    }
    asked = [(value,) for values in marks.values() for value in values]
    stored = {value: pk for value, pk in _HOLDERS.run(asked, track_key) if pk}
    known = laps | {lap.lap_id: lap for lap in laps_by_id(set(stored.values()) - set(laps))}
    holders: dict[int, Source] = {value: known[pk] for value, pk in stored.items() if pk in known}

    taken = {}
    for lap_id, values in marks.items():
        lap = laps[lap_id]
        alike = {held[value] for held in (medals, holders) for value in values if value in held}
        others = sorted(other for other in alike if other.player_id != lap.player_id)
        if not any(queue_later_if_certain(board, lap, other) is lap for other in others):
            holders.update(dict.fromkeys(values, lap))
            taken.update(dict.fromkeys(values, lap_id))
    _STORE.run(sorted(taken.items()), track_key)  # In order, so that two workers cannot deadlock.
