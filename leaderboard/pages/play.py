"""The game."""

import secrets
from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.http import HttpResponse, HttpResponseRedirect

from leaderboard.api.context import DjangoContext
from leaderboard.api.replies import reply
from leaderboard.boards.lookup import find_track, races_of, with_track
from leaderboard.laps.lookup import Summary, find_summary
from leaderboard.laps.reports import lap_report
from leaderboard.models import Board
from leaderboard.pages.frame import asked, asked_player, page, picture_of, preview, show
from leaderboard.pages.tables import place_of
from leaderboard.pages.wording import board_title, board_url
from leaderboard.refusals import Refusal
from trackgen.spec import CIRCUIT_SEEDS, Spec, circuit_spec

RANDOM_CIRCUIT = "/play?track=random"


@page
def play(context: DjangoContext) -> HttpResponse:
    """`board` is a race to be ranked in, `track` is practice, and `vs` is a lap to beat."""
    track_id = "" if asked(context, "board") else asked(context, "track")
    if track_id.lower() == "random":
        spec = circuit_spec(secrets.randbelow(CIRCUIT_SEEDS), hills=bool(secrets.randbits(1)))
        return _practise(context, spec)
    if track_id:
        spec, race = find_track(track_id, context.now)
        return _show_board(context, race, ranked=False) if race else _show_circuit(context, spec)
    board = with_track(context.board(asked(context, "board") or "today-race1"))
    if context.now >= board.closes_at:
        return _practise(context, board.spec)
    return _show_board(context, board, ranked=True)


@page
def best(context: DjangoContext) -> HttpResponse:
    """The report of a player's best lap, or null. Having none is usual here, and so no 404."""
    board = with_track(context.board(asked(context, "board")))
    place = place_of(board, asked_player(context, "me"), context.now)
    return reply(lap_report(find_summary(place.lap), context.now) if place else None).for_django()


def _practise(context: DjangoContext, spec: Spec) -> HttpResponse:
    rival = _rival(context, spec)
    return HttpResponseRedirect(f"/play?track={spec.id}{f'&vs={rival.public_id}' if rival else ''}")


def _show_circuit(context: DjangoContext, spec: Spec) -> HttpResponse:
    return show(
        "play",
        title=f"Circuit {spec.seed}{', with hills' if spec.hills else ''}",
        preview=picture_of(context, spec.id),
        track=spec.id,
        rival=_rival(context, spec),
        next_race=RANDOM_CIRCUIT,
    )


def _show_board(context: DjangoContext, board: Board, *, ranked: bool) -> HttpResponse:
    response = show(
        "play",
        title=board_title(board),
        section="rooms" if board.is_room else "today" if ranked else "archive",
        preview=preview(context, board),
        track=board.spec.id,
        rival=_rival(context, board.spec),
        board=board,
        ranking=board_url(board),
        ranked=ranked,
        closes_in_ms=_ms_between(context.now, board.closes_at),
        takes_laps=context.now < board.accepts_until,
        needs_ticket=ranked and settings.RALLY_TICKETS == "required",
        next_race=_next_race(board, "board" if ranked else "track", context.now),
    )
    # The page counts down to the close from when it was served, so no old copy will do.
    response["Cache-Control"] = "no-store"
    return response


def _rival(context: DjangoContext, spec: Spec) -> Summary | None:
    """A link outlives its lap's standing, and the race is worth opening without it."""
    with suppress(Refusal):
        lap = find_summary(asked(context, "vs"))
        if lap.status == "verified" and lap.name and lap.board.spec == spec:
            return lap
    return None


def _ms_between(start: datetime, end: datetime) -> int:
    return round((end - start).total_seconds() * 1000)


def _next_race(board: Board, parameter: str, now: datetime) -> str | None:
    if board.round is None:
        return None
    races = races_of(board.round.date, now, board.round.event_id)
    return f"/play?{parameter}={races[board.race % len(races)]}"
