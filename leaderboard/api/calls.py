"""One request as a view sees it: when it came, from where, and from whom."""

from datetime import UTC, datetime

from django.http import HttpRequest

from leaderboard import limits, throttle
from leaderboard.boards.ids import DailyId, number_in, parse_board_id
from leaderboard.boards.lookup import find_board, find_board_for, with_track
from leaderboard.boards.tolls import Toll
from leaderboard.models import Board, ServerKey
from leaderboard.players import tokens
from leaderboard.players.shapes import PlayerId
from leaderboard.refusals import Refusal


def other_account(caller: tokens.Caller, expected: str) -> Refusal | None:
    if not expected or number_in(expected) == caller.id:
        return None
    return Refusal(
        "account_changed", "This device is now signed in to another account. Reload the page."
    )


class Call:
    __slots__ = ("now", "request")

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.now = datetime.now(UTC)

    @property
    def address(self) -> str:
        return throttle.address_of(self.request.META.get("REMOTE_ADDR", ""))

    def spend(self, rate: limits.Rate) -> None:
        """Counts this request against a rate for its address."""
        throttle.spend(rate, self.address, self.now)

    @property
    def toll(self) -> Toll:
        return Toll(self.address, self.now)

    @property
    def bearer(self) -> str:
        words = self.request.META.get("HTTP_AUTHORIZATION", "").split()
        return str(words[1]) if len(words) == 2 and words[0].lower() == "bearer" else ""

    def visitor(self) -> tokens.Caller | None:
        caller = tokens.callers([self.bearer], self.now)[0] if self.bearer else None
        if caller and (refusal := other_account(caller, self.expected_player)):
            raise refusal
        return caller

    @property
    def expected_player(self) -> str:
        """The optional precondition: the id of the account that the client had on screen."""
        return str(self.request.META.get("HTTP_RALLY_PLAYER", "")).strip()

    def caller(self) -> tokens.Caller:
        caller = self.visitor()
        if caller is None:
            raise self.bad_secret("token")
        return caller

    def unbanned_caller(self) -> tokens.Caller:
        caller = self.caller()
        if caller.banned:
            raise tokens.banned()
        return caller

    def server_key(self) -> ServerKey:
        key = tokens.find_server_key(self.bearer)
        if key is None:
            raise self.bad_secret("server key")
        return key

    def bad_secret(self, kind: str) -> Refusal:
        self.spend(limits.BAD_TOKENS)
        return tokens.unauthenticated(kind)

    def player_id(self, text: str) -> PlayerId:
        """A player's id, for which `me` may stand."""
        text = text.strip().lower()
        if text == "me":
            return self.caller().id
        if (player_id := number_in(text, below=2**31)) is not None:
            return player_id
        raise Refusal("not_found", "A player is named by their id, or by `me`.")

    def board(self, board_id: str) -> Board:
        return find_board_for(self.address, parse_board_id(board_id), self.now, self._visitor_id)

    def _visitor_id(self) -> int | None:
        return visitor.id if (visitor := self.visitor()) else None

    def room_board(self, code: str) -> Board:
        return self.board(f"room-{code}")

    def board_to_write(self, board_id: str, *, may_guess: bool = False) -> Board:
        parsed = parse_board_id(board_id)
        if isinstance(parsed, DailyId) and parsed.day is None:
            raise Refusal(
                "today_in_write",
                "Name the board by its date, as GET /days/today gives it: a lap may arrive "
                "after midnight.",
            )
        return with_track(find_board(parsed, self.now) if may_guess else self.board(board_id))
