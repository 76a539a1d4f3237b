"""Rounds with their winners."""

import datetime as dt
from collections.abc import Iterable

import msgspec

from leaderboard.boards import rounds
from leaderboard.boards.ids import parse_date
from leaderboard.boards.schedule import local_date, midnight
from leaderboard.models import Board, Round
from leaderboard.players.shapes import PlayerRef
from leaderboard.rankings import multi_board
from leaderboard.refusals import Refusal
from leaderboard.rulesets.timed_by import TimedBy, timed_by


class Winner(msgspec.Struct):
    player: PlayerRef
    time_ms: int
    lap: str


class BoardSummary(msgspec.Struct):
    """Until its round is archived, its `winner` only leads."""

    id: str
    total: int
    winner: Winner | None


class DaySummary(msgspec.Struct):
    """The results of a day, or of any round."""

    date: dt.date
    archived: bool
    races: list[BoardSummary]
    set: BoardSummary
    timed_by: TimedBy = msgspec.UNSET


class PastRounds(msgspec.Struct):
    """Newest first. A round during which the server did not run is left out."""

    rounds: list[DaySummary]
    next: str | None


def summaries(shown: Iterable[Round]) -> list[DaySummary]:
    """Oldest first, for stored rounds of one event. A query of them is run as a subquery."""
    boards = Board.objects.filter(round__in=shown).order_by("round__date", "id")
    rows = list(boards.values_list("pk", "name", "round__date", "round__archived_at", "is_trusted"))
    board_ids = [row[0] for row in rows]
    tops, totals = multi_board.tops(board_ids, 1), multi_board.totals(board_ids)
    days: dict[dt.date, DaySummary] = {}
    for board, name, day, archived_at, is_trusted in rows:
        winners = (Winner(top.player, top.time_ms, str(top.lap_id)) for top in tops[board])
        summary = BoardSummary(name, totals[board], next(winners, None))
        if day in days:
            days[day].races.append(summary)
        else:  # A round's set is stored first.
            days[day] = DaySummary(day, archived_at is not None, [], summary, timed_by(is_trusted))
    return list(days.values())


def results_of(round: Round) -> DaySummary:
    if round.pk != rounds.UNSTORED:
        return summaries([round])[0]
    whole, *races = (BoardSummary(name, 0, None) for name in (round.set_name, *round.race_names))
    return DaySummary(round.date, True, races, whole)


def past_rounds(slug: str, now: dt.datetime, limit: int, cursor: str | None = None) -> PastRounds:
    try:
        before = dt.date.fromisoformat(cursor) if cursor else dt.date.max
    except ValueError:
        raise Refusal("bad_cursor", "Use the `next` of a list of rounds as the cursor.") from None
    closed = Round.objects.filter(event=slug, closes_at__lte=now, date__lt=before)
    found = list(closed.order_by("-date")[: limit + 1])
    following = str(found[limit - 1].date) if len(found) > limit else None
    return PastRounds(summaries(found[:limit])[::-1], following)


def find_round(slug: str, day: str, now: dt.datetime) -> Round:
    """Any of a round's dates names it, and `today` names the latest."""
    when, latest = parse_date(day), rounds.latest_round(slug, now)
    if when and rounds.FIRST_DATE <= when <= local_date(latest.closes_at):
        begun = Round.objects.filter(event=slug, date__lte=when).order_by("-date").first()
        when = (
            begun.date
            if begun and midnight(when) < begun.closes_at and not begun.is_daily
            else when
        )
    return rounds.round_on(when or latest.date, latest, now)
