"""Reading a lap's verdict."""

import msgspec
from django.http import HttpResponse

from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import reply
from leaderboard.laps.lookup import find_summary, whole_lap
from leaderboard.laps.reports import LapReport, lap_report
from leaderboard.moderation.notices import Notice, notice_about


class LapWithNotice(LapReport):
    """Only the lap's own player gets a `notice`: why a moderator took it out of the rankings."""

    notice: Notice | msgspec.UnsetType = msgspec.UNSET


@Endpoint("GET", "laps/{lap}", auth="optional", returns=LapWithNotice)
def read_lap(call: Call, lap: str) -> HttpResponse:
    """Read a lap's verdict and rank.

    While it is `pending`, Retry-After says when to ask again.
    """
    found = find_summary(lap)
    report = lap_report(found, call.now)
    is_moderated = found.disqualified_by_id or found.was_banned
    if is_moderated and (caller := call.visitor()) and caller.id == found.player_id:
        notice = notice_about(whole_lap(found)) or msgspec.UNSET
        report = LapWithNotice(**msgspec.structs.asdict(report), notice=notice)
    response = reply(report)
    if report.status == "pending":
        response["Retry-After"] = 1
    return response
