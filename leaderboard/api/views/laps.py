"""Reading a lap's verdict."""

from django.http import HttpResponse

from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import reply
from leaderboard.laps.reports import LapReport, find_lap, lap_report


@Endpoint("GET", "laps/{lap}", returns=LapReport)
def read_lap(call: Call, lap: str) -> HttpResponse:
    """Read a lap's verdict and rank.

    While it is `pending`, Retry-After says when to ask again.
    """
    report = lap_report(find_lap(lap), call.now)
    response = reply(report)
    if report.status == "pending":
        response["Retry-After"] = 1
    return response
