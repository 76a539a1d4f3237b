"""Makes, finds and closes rooms."""

import secrets
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction

from leaderboard.boards.building import room_board
from leaderboard.boards.ids import CODE_LETTERS
from leaderboard.infra.wakeups import wake
from leaderboard.limits import ROOM_PLAYERS
from leaderboard.models import Board, Member, Room
from leaderboard.refusals import Refusal
from leaderboard.rooms.advancing import changing_room
from trackgen.spec import CIRCUIT_SEEDS, Spec, circuit_spec, reusable_spec

LIFETIME = timedelta(hours=24)
CODE_LENGTH = 7


def fresh_circuit(*, hills: bool) -> Spec:
    return circuit_spec(secrets.randbelow(CIRCUIT_SEEDS), hills=hills)


def make_room(maker: int, spec: Spec, now: datetime) -> Room:
    while True:
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        try:
            with transaction.atomic():
                board = room_board(code, spec, now, now + LIFETIME)
                board.save()
                room = Room.objects.create(board=board, code=code, maker_id=maker)
                Member.objects.create(room=room, player_id=maker)
        except IntegrityError:
            if not Room.objects.filter(code=code).exists():
                raise
        else:
            wake("slow")
            return room


def check_maker(room: Room, player: int) -> None:
    if room.is_public:
        raise Refusal("not_the_maker", "A public room runs itself, so nobody can do that.")
    if room.maker_id != player:
        raise Refusal("not_the_maker", "Only the room's maker can do that.")


def close_room(board: Board, player: int, now: datetime) -> Room:
    with changing_room(board.pk, now) as room:
        check_maker(room, player)
        still_open = Board.objects.filter(pk=room.pk, closes_at__gt=now)
        still_open.update(closes_at=now, accepts_until=now)
    return room


def rematch(board: Board, player: int, now: datetime) -> tuple[Room, bool]:
    """The room that follows this one, and whether it is new. Asking twice makes only one."""
    with changing_room(board.pk, now) as room:
        check_maker(room, player)
        if room.next:
            return room.next, False
        room.next = make_room(player, _rematch_track(board.spec), now)
        others = room.members.exclude(player_id=player).order_by("id")
        # An earlier release let a maker leave and stay the maker, so there may be 30 others.
        members = [*others.filter(removed=False)[: ROOM_PLAYERS - 1], *others.filter(removed=True)]
        Member.objects.bulk_create(
            Member(room=room.next, player_id=member.player_id, removed=member.removed)
            for member in members
        )
        return room.next, True


def _rematch_track(spec: Spec) -> Spec:
    """A hand-made track is raced again, and a generated one gives way to another."""
    if spec.layout:
        return spec
    return reusable_spec(fresh_circuit(hills=spec.hills), spec.vehicle, spec.laps, spec.ruleset)
