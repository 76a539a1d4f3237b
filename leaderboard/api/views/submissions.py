"""Starting an attempt, and sending its lap."""

from datetime import UTC, datetime
from typing import Annotated, NamedTuple

import msgspec
from django.http import HttpResponse

from leaderboard import limits, throttle
from leaderboard.api.calls import Call, other_account
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import reply
from leaderboard.api.terms import RulesVersion
from leaderboard.fairplay import tickets
from leaderboard.laps.submitting import Entry, Receipt, submit
from leaderboard.models import Board
from leaderboard.models.laps import Status
from leaderboard.players.tokens import Caller, callers, unauthenticated
from leaderboard.refusals import Refusal
from leaderboard.replay.inputs import Runs, TimeMs, pack
from leaderboard.sharing import Shared

BOARD_REFUSALS = ("bad_date", "not_open_yet", "today_in_write", "board_closed")
LAP_REFUSALS = ("banned", "not_a_member", "room_closed", "other_rules", "backlog_full")
TICKET_REFUSALS = (
    "ticket_required",
    "bad_ticket",
    "ticket_for_other_board",
    "ticket_spent",
    "too_early",
)


class NewLap(msgspec.Struct):
    inputs: Runs
    time_ms: TimeMs
    ticket: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    rules_version: RulesVersion | None = None


class LapReceipt(msgspec.Struct):
    id: str
    status: Status


class NewTicket(msgspec.Struct):
    ticket: str


class _Post(NamedTuple):
    token: str
    expected_player: str
    address: str
    board: Board
    inputs: bytes
    body: NewLap


def pack_and_clear(runs: Runs) -> bytes:
    """Empties `runs`, which take twenty times the memory and would outlive a wait for a commit."""
    try:
        return pack(runs)
    except ValueError as error:
        raise Refusal("malformed", str(error)) from None
    finally:
        runs.clear()


def _receive_together(posts: list[_Post]) -> list[Receipt | Refusal]:
    """Authenticates, counts and stores concurrent laps with one round trip for each step."""
    now = datetime.now(UTC)
    players = callers([post.token for post in posts], now)
    refusals = throttle.spend_each(list(map(_charges, posts, players)), now)
    entries = [
        refusal or _entry(post, player)
        for post, player, refusal in zip(posts, players, refusals, strict=True)
    ]
    return submit(entries, now)


def _charges(post: _Post, player: Caller | None) -> list[throttle.Charge]:
    if player is None:
        return [(limits.BAD_TOKENS, post.address, 1)]
    cost = 1 + len(post.inputs) // limits.BYTES_COUNTED_AS_A_LAP
    return [(limits.LAPS_BY_PLAYER, player.id, cost), (limits.LAPS_BY_ADDRESS, post.address, cost)]


def _entry(post: _Post, player: Caller | None) -> Entry | Refusal:
    if player is None:
        return unauthenticated("token")
    body = post.body
    return other_account(player, post.expected_player) or Entry(
        player, post.board, post.inputs, int(body.time_ms), body.ticket, body.rules_version
    )


_receive = Shared(_receive_together, gather_s=0.008)


@Endpoint(
    "POST",
    "boards/{board}/laps",
    statuses=(202, 200),
    auth="token",
    refuses=BOARD_REFUSALS + LAP_REFUSALS + TICKET_REFUSALS,
    returns=LapReceipt,
    body_bytes=limits.LAP_BODY_BYTES,
)
def send_lap(call: Call, board: str, body: NewLap) -> HttpResponse:
    """Send a lap.

    202 means that it is stored and awaits replay. A resend gives 200 and the same id.
    """
    found = call.board_to_write(board)
    inputs = pack_and_clear(body.inputs)
    receipt = _receive(_Post(call.bearer, call.expected_player, call.address, found, inputs, body))
    lap_id = found.public_lap_id(receipt.lap_id)
    return reply(LapReceipt(lap_id, receipt.status), 202 if receipt.is_new else 200)


@Endpoint("POST", "boards/{board}/tickets", (201,), auth="optional", refuses=BOARD_REFUSALS)
def start_attempt(call: Call, board: str) -> NewTicket:
    """Get a ticket as an attempt starts.

    It buys one lap on this board, once as much time has passed as that lap takes.
    """
    call.spend(limits.TICKETS)
    return NewTicket(tickets.issue(call.board_to_write(board), call.now))
