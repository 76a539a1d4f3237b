"""Notices new leaders by looking, so that verifying a lap does no work for webhooks."""

from datetime import datetime

from leaderboard.infra import sql
from leaderboard.models import Board, Delivery, Leader, Webhook
from leaderboard.models.boards import ANNOUNCING
from leaderboard.rankings import changes, multi_board
from leaderboard.webhooks import outbox

BOARDS_PER_STEP = 30


def announce_leaders(now: datetime) -> bool:
    """The job. A leader who only improves their own time is not a new one."""
    boards = changes.changed_boards(ANNOUNCING, BOARDS_PER_STEP) if Webhook.objects.exists() else []
    if boards:
        with sql.exclusive(sql.Lock.LEADERS):  # or two workers could announce one leader twice
            for race, top in _new_leaders([board.pk for board in boards]):
                Leader.objects.update_or_create(board=race, defaults={"player_id": top.player.id})
                outbox.queue(Delivery.Event.NEW_LEADER, race.its_round, now, top.lap_id)
    for board in boards:
        changes.mark_seen(ANNOUNCING, board)
    return len(boards) == BOARDS_PER_STEP


def _new_leaders(boards: list[int]) -> list[tuple[Board, multi_board.Top]]:
    unarchived = Board.objects.filter(kind=Board.Kind.RACE, round__archived_at=None)
    races = unarchived.select_related("round__event").in_bulk(boards)
    announced = dict(Leader.objects.filter(board__in=races).values_list("board", "player"))
    return [
        (races[race], top[0])
        for race, top in sorted(multi_board.tops(races, 1).items())
        if top and top[0].player.id != announced.get(race)
    ]
