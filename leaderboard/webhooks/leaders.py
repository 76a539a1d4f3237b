"""Notices new leaders by looking, so that verifying a lap does no work for webhooks."""

from datetime import date, datetime
from typing import cast

from leaderboard.infra import sql
from leaderboard.models import Board, Delivery, Leader, Webhook
from leaderboard.rankings import multi_board
from leaderboard.webhooks import outbox

LATEST_RACES = 30


def announce_leaders(now: datetime) -> bool:
    """The job. A leader who only improves their own time is not a new one."""
    if Webhook.objects.exists() and _changes():
        # Look again under the lock, or two workers could announce one leader twice.
        with sql.exclusive(sql.Lock.LEADERS):
            for race, top in _changes():
                Leader.objects.update_or_create(board=race, defaults={"player_id": top.player.id})
                outbox.queue(Delivery.Event.NEW_LEADER, cast(date, race.day_id), now, top.lap_id)
    return False


def _changes() -> list[tuple[Board, multi_board.Top]]:
    unarchived = Board.objects.filter(part_of__isnull=False, day__archived_at=None)
    races = {race.pk: race for race in unarchived.order_by("-id")[:LATEST_RACES]}
    announced = dict(Leader.objects.filter(board__in=races).values_list("board", "player"))
    return [
        (races[race], top[0])
        for race, top in sorted(multi_board.tops(races, 1).items())
        if top and top[0].player.id != announced.get(race)
    ]
