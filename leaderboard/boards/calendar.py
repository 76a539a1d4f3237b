"""The rounds of the daily race, which are days."""

from datetime import date, datetime

from leaderboard.boards import rounds
from leaderboard.boards.lookup import boards_of
from leaderboard.models import Round


def today(now: datetime) -> Round:
    """The day that is open at `now`. Its `archived_at` may be stale."""
    return boards_of(None, now)[0].its_round


def day_of(when: date | None, now: datetime) -> Round:
    """A day that has opened; None stands for today."""
    return rounds.round_on(when, today(now), now) if when else today(now)
