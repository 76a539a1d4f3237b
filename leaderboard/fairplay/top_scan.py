"""The job that opens a case for each lap that reaches the top of a board, however it got there."""

from datetime import datetime, timedelta

from leaderboard.fairplay import cases
from leaderboard.models import Best, Board, Case
from leaderboard.models.boards import TOP_SCAN
from leaderboard.rankings import changes, keys

ROOMS_WATCHED_FOR = timedelta(days=1)  # after they close
BOARDS_PER_STEP = 20


def scan_top_laps(now: datetime) -> bool:
    """Looks over the boards whose bests have changed. A race is watched for ever."""
    boards = changes.changed_boards(TOP_SCAN, BOARDS_PER_STEP)
    for board in boards:
        if not board.is_room or now - board.accepts_until < ROOMS_WATCHED_FOR:
            _scan(board)
        changes.mark_seen(TOP_SCAN, board)
    return len(boards) == BOARDS_PER_STEP


def _scan(board: Board) -> None:
    with cases.cases_lock():
        bests = Best.objects.filter(board=board, sort_key__isnull=False).order_by("sort_key")
        top = list(bests.values_list("player", "sort_key")[: board.flag_depth])
        if board.is_room and len(top) == 1:
            top = []  # Alone in a room, a player has beaten no one.
        now_ranked = {
            keys.lap_of(key): (player, rank) for rank, (player, key) in enumerate(top, 1) if key
        }
        ranked = Case.objects.filter(board=board, rank__isnull=False)
        before = dict(ranked.values_list("lap", "rank"))
        moved = [
            Case(lap_id=lap, player_id=player, board=board, rank=rank)
            for lap, (player, rank) in now_ranked.items()
            if before.get(lap) != rank
        ]
        Case.objects.bulk_create(
            moved, update_conflicts=True, unique_fields=["lap"], update_fields=["rank"]
        )
        dropped = list(ranked.exclude(lap__in=now_ranked).values_list("pk", flat=True))
        Case.objects.filter(pk__in=dropped).update(rank=None)
        cases.update_priorities(dropped + [case.pk for case in moved])
