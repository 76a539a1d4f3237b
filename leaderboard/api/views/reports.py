"""Reporting a lap or a name to the moderators."""

import msgspec
from django.http import HttpResponse

from leaderboard import limits, throttle
from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import reply
from leaderboard.laps.lookup import find_lap
from leaderboard.models import Lap, Player
from leaderboard.moderation.reports import report
from leaderboard.players.lookup import find_player


class Report(msgspec.Struct):
    """Only moderators read the reason."""

    reason: str


class Reported(msgspec.Struct):
    status: str = "open"


@Endpoint(
    "POST",
    "laps/{lap}/reports",
    statuses=(201, 200),
    auth="token",
    refuses=("bad_reason", "banned", "limit_reached", "nothing_to_do"),
    returns=Reported,
)
def report_lap(call: Call, lap: str, body: Report) -> HttpResponse:
    """Report a lap to the moderators.

    The lap stays ranked until one decides. While your report is open, another gives 200 and
    adds its reason to it.
    """
    reporter_id = _reporter(call)
    return _report(call, find_lap(lap), reporter_id, body)


@Endpoint(
    "POST",
    "players/{player}/reports",
    statuses=(201, 200),
    auth="token",
    refuses=("bad_reason", "banned", "limit_reached"),
    returns=Reported,
)
def report_name(call: Call, player: str, body: Report) -> HttpResponse:
    """Report a player's name to the moderators.

    While your report is open, another gives 200 and adds its reason to it.
    """
    reporter_id = _reporter(call)
    return _report(call, find_player(call.player_id(player)), reporter_id, body)


def _reporter(call: Call) -> int:
    caller = call.unbanned_caller()
    throttle.spend(limits.REPORTS_BY_PLAYER, caller.id, call.now)
    call.spend(limits.REPORTS_BY_ADDRESS)
    return caller.id


def _report(call: Call, target: Lap | Player, reporter_id: int, body: Report) -> HttpResponse:
    is_new = report(target, reporter_id, body.reason, call.now)
    return reply(Reported(), 201 if is_new else 200)
