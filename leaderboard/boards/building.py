"""Makes the boards of a round or a room, with their tracks and their policy. It saves nothing."""

import secrets
from datetime import datetime

import msgspec
from django.conf import settings

from leaderboard.boards.catalogue import RANDOM_TRACKS, published
from leaderboard.models import Board, Event, Round
from trackgen.rulesets import TRUSTED
from trackgen.spec import Spec

RACE_FLAG_DEPTH = 20
ROOM_FLAG_DEPTH = 3


def round_boards(event: Event, round: Round) -> list[Board]:
    """The set, then each race."""
    shared = {name: getattr(round, name) for name in ("opens_at", "closes_at", "accepts_until")}
    is_trusted = event.ruleset == TRUSTED
    shared |= {"round": round, "is_trusted": is_trusted}
    whole = _board(round.set_name, Board.Kind.SET, None, **shared)
    catalogue = published(event.tracks, [event.vehicle], [event.ruleset])
    races = [
        _board(
            round.race_names[race - 1],
            Board.Kind.RACE,
            catalogue.race_spec(event, round, race),
            race=race,
            part_of=whole,
            # A lap on any other track could be altered, and sent to a later round or a room.
            publishes_inputs=not is_trusted and (name in RANDOM_TRACKS or event.publish_inputs),
            flag_depth=RACE_FLAG_DEPTH,
            copy_checks=event.copy_checks and not is_trusted,
            **shared,
        )
        for race, name in enumerate(event.tracks, 1)
    ]
    return [whole, *races]


def room_board(code: str, spec: Spec, opens_at: datetime, closes_at: datetime) -> Board:
    hours = {"opens_at": opens_at, "closes_at": closes_at, "accepts_until": closes_at}
    policy = {"members_only": True, "flag_depth": ROOM_FLAG_DEPTH}
    return _board(f"room-{code}", Board.Kind.ROOM, spec, **hours, **policy)


def ticket_policy(is_trusted: bool) -> str:
    """Whether a board's laps need tickets, as replies say it."""
    return "none" if is_trusted else str(settings.RALLY_TICKETS)


def _board(name: str, kind: Board.Kind, spec: Spec | None, **fields: object) -> Board:
    track = {"track_id": spec.id if spec else "", "track_spec": msgspec.to_builtins(spec)}
    return Board(name=name, kind=kind, nonce=secrets.token_hex(8), **track, **fields)
