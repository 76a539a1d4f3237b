"""Rooms."""

from typing import Annotated

import msgspec
from django.http import HttpResponse
from msgspec import UNSET, Meta, UnsetType

from leaderboard import limits, throttle
from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import reply
from leaderboard.boards.ids import parse_track_id
from leaderboard.players.tokens import Caller
from leaderboard.refusals import Refusal
from leaderboard.rooms import lifecycle, members
from leaderboard.rooms.shapes import RoomReport, room_report
from trackgen.spec import CIRCUIT_SEEDS, Spec


class NewRoom(msgspec.Struct):
    """Name a circuit by its `track` id, or by `seed` and `hills`. Otherwise it is a fresh one."""

    seed: Annotated[float, Meta(ge=0, le=CIRCUIT_SEEDS - 1, multiple_of=1)] | None = None
    hills: bool | UnsetType = UNSET
    track: Annotated[str, Meta(max_length=80, examples=["circuit-777"])] | None = None

    def circuit(self) -> tuple[int | None, bool]:
        """The seed, if one was chosen, and whether it has hills."""
        seed = None if self.seed is None else int(self.seed)
        if not self.track:
            return seed, self.hills is True
        spec = parse_track_id(self.track)
        if not isinstance(spec, Spec):
            raise Refusal("malformed", "A room's `track` is a circuit, such as circuit-777.")
        if seed not in (None, int(spec.seed)) or self.hills not in (UNSET, spec.hills):
            raise Refusal("malformed", "`track` names another circuit than `seed` and `hills` do.")
        return int(spec.seed), spec.hills


def _maker(call: Call) -> int:
    """The caller, charged for a new room: its medals take about a second to plan."""
    maker = call.unbanned_caller().id
    throttle.spend(limits.ROOMS, maker, call.now)
    call.spend(limits.ROOMS_BY_ADDRESS)
    return maker


def _changer(call: Call, caller: Caller) -> int:
    throttle.spend(limits.ROOM_CHANGES, caller.id, call.now)
    return caller.id


@Endpoint(
    "POST", "rooms", (201,), auth="token", refuses=("banned", "bad_date", "bad_seed", "not_found")
)
def make_room(call: Call, body: NewRoom) -> RoomReport:
    """Make a room, and join it."""
    seed, hills = body.circuit()
    return room_report(lifecycle.make_room(_maker(call), seed, hills, call.now).pk, call.now)


@Endpoint("GET", "rooms/{code}")
def read_room(call: Call, code: str) -> RoomReport:
    """Read a room."""
    return room_report(call.room_board(code).pk, call.now)


@Endpoint(
    "POST",
    "rooms/{code}/players",
    auth="token",
    refuses=("banned", "removed_from_room", "room_closed", "room_full"),
)
def join_room(call: Call, code: str) -> RoomReport:
    """Join a room. Joining twice changes nothing."""
    player = _changer(call, call.unbanned_caller())
    return room_report(members.join(call.room_board(code), player, call.now).pk, call.now)


@Endpoint(
    "DELETE",
    "rooms/{code}/players/{player}",
    (204,),
    auth="token",
    refuses=("not_the_maker", "room_closed"),
)
def leave_room(call: Call, code: str, player: str) -> None:
    """Leave a room as `me` or, as its maker, remove a player.

    Someone who leaves keeps their time and may return. Someone who is removed loses both.
    """
    caller = _changer(call, call.caller())
    board, target = call.room_board(code), call.player_id(player)
    if target == caller:
        members.leave(board, caller)
    else:
        members.remove(board, caller, target, call.now)


@Endpoint("POST", "rooms/{code}/close", auth="token", refuses=("not_the_maker",))
def close_room(call: Call, code: str) -> RoomReport:
    """Close a room, as its maker. Its result stays readable."""
    maker = _changer(call, call.caller())
    return room_report(lifecycle.close_room(call.room_board(code), maker, call.now).pk, call.now)


@Endpoint(
    "POST",
    "rooms/{code}/rematch",
    (201, 200),
    auth="token",
    refuses=("banned", "not_the_maker"),
    returns=RoomReport,
)
def start_rematch(call: Call, code: str) -> HttpResponse:
    """Start a rematch, as the maker: a new room with a new seed and the same members.

    Asking again gives 200 and the same room.
    """
    maker = _maker(call)
    room, is_new = lifecycle.rematch(call.room_board(code), maker, call.now)
    return reply(room_report(room.pk, call.now), 201 if is_new else 200)
