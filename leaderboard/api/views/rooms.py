"""Rooms."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import Reply, reply
from leaderboard.boards.ids import parse_track_id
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


# A new room's medals take about a second to plan.
NEW_ROOM = (limits.ROOMS, limits.ROOMS_BY_ADDRESS)
CHANGE = (limits.ROOM_CHANGES,)


@Endpoint(
    "POST",
    "rooms",
    (201,),
    auth="token",
    unbanned=True,
    rates=NEW_ROOM,
    refuses=("bad_date", "bad_seed", "not_found"),
)
def make_room(context: RequestContext, body: NewRoom) -> RoomReport:
    """Make a room, and join it."""
    seed, hills = body.circuit()
    return room_report(
        lifecycle.make_room(context.caller().id, seed, hills, context.now).pk, context.now
    )


@Endpoint("GET", "rooms/{code}")
def read_room(context: RequestContext, code: str) -> RoomReport:
    """Read a room."""
    return room_report(context.room_board(code).pk, context.now)


@Endpoint(
    "POST",
    "rooms/{code}/players",
    auth="token",
    unbanned=True,
    rates=CHANGE,
    refuses=("removed_from_room", "room_closed", "room_full"),
)
def join_room(context: RequestContext, code: str) -> RoomReport:
    """Join a room. Joining twice changes nothing."""
    player = context.caller().id
    return room_report(members.join(context.room_board(code), player, context.now).pk, context.now)


@Endpoint(
    "DELETE",
    "rooms/{code}/players/{player}",
    (204,),
    auth="token",
    rates=CHANGE,
    refuses=("not_the_maker", "room_closed"),
)
def leave_room(context: RequestContext, code: str, player: str) -> None:
    """Leave a room as `me` or, as its maker, remove a player.

    Someone who leaves keeps their time and may return. Someone who is removed loses both.
    """
    caller = context.caller().id
    board, target = context.room_board(code), context.player_id(player)
    if target == caller:
        members.leave(board, caller)
    else:
        members.remove(board, caller, target, context.now)


@Endpoint("POST", "rooms/{code}/close", auth="token", rates=CHANGE, refuses=("not_the_maker",))
def close_room(context: RequestContext, code: str) -> RoomReport:
    """Close a room, as its maker. Its result stays readable."""
    maker = context.caller().id
    return room_report(
        lifecycle.close_room(context.room_board(code), maker, context.now).pk, context.now
    )


@Endpoint(
    "POST",
    "rooms/{code}/rematch",
    (201, 200),
    auth="token",
    unbanned=True,
    rates=NEW_ROOM,
    refuses=("not_the_maker",),
    returns=RoomReport,
)
def start_rematch(context: RequestContext, code: str) -> Reply:
    """Start a rematch, as the maker: a new room with a new seed and the same members.

    Asking again gives 200 and the same room.
    """
    maker = context.caller().id
    room, is_new = lifecycle.rematch(context.room_board(code), maker, context.now)
    return reply(room_report(room.pk, context.now), 201 if is_new else 200)
