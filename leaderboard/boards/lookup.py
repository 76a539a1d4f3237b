"""Finds boards and tracks by the ids that clients use."""

from collections.abc import Callable
from datetime import date, datetime

from leaderboard import limits
from leaderboard.boards import calendar
from leaderboard.boards.ids import RACES, DailyId, RoomId, parse_track_id
from leaderboard.infra import throttle
from leaderboard.infra.caches import Cache
from leaderboard.models import Board
from leaderboard.refusals import Refusal
from trackgen.spec import Spec

_days: Cache[list[Board]] = Cache(512)
_boards: Cache[Board] = Cache(1024)


def boards_of(when: date | None, now: datetime) -> list[Board]:
    """A day's set, then its three races. Their `revision` and `planned_at` may be stale."""
    key = when or calendar.today(now).date
    boards = _cached_boards(key, now)
    if boards is None:
        boards = calendar.boards_in(calendar.day_of(key, now))
        if boards[0].pk != calendar.UNSTORED:
            _days.put(key, boards)
    return boards


def _cached_boards(when: date, now: datetime) -> list[Board] | None:
    boards = _days.get(when)
    return boards if boards and boards[0].opens_at <= now else None


def cached_board(board_id: DailyId | RoomId, now: datetime) -> Board | None:
    """What `find_board` gives, if that needs no SQL."""
    if isinstance(board_id, RoomId):
        return None
    when = board_id.day or ((today := calendar.cached_today(now)) and today.date)
    boards = when and _cached_boards(when, now)
    return boards[board_id.race or 0] if boards else None


def races_of(when: date | None, now: datetime) -> list[Board]:
    return boards_of(when, now)[-len(RACES) :]


def find_board(board_id: DailyId | RoomId, now: datetime) -> Board:
    if isinstance(board_id, DailyId):
        return boards_of(board_id.day, now)[board_id.race or 0]
    # A room can close early, so it is never cached.
    board = Board.objects.filter(name=f"room-{board_id.code}").first()
    if board is None:
        raise Refusal("not_found", "No room has that code.")
    return board


def find_board_for(
    address: str, board_id: DailyId | RoomId, now: datetime, player: Callable[[], int | None]
) -> Board:
    """As `find_board`, for a visitor who may be guessing room codes.

    A member is let through whatever others at their address have guessed. Only then is `player`
    called, to learn who is asking.
    """
    if isinstance(board_id, DailyId):
        return find_board(board_id, now)
    try:
        with throttle.guessing(limits.BAD_ROOM_CODES, address, now):
            return find_board(board_id, now)
    except Refusal as refusal:
        if refusal.code == "rate_limited" and (player_id := player()):
            joined = Board.objects.filter(room__members__player=player_id)
            if board := joined.filter(room__code=board_id.code).first():
                return board
        raise


def find_spec(track_id: str, now: datetime) -> Spec:
    parsed = parse_track_id(track_id)
    return parsed if isinstance(parsed, Spec) else find_board(parsed, now).spec


def board_of(pk: int, accepts_until: datetime | None = None) -> Board:
    """Its `revision` and `planned_at` may be stale. So may its hours, unless the caller knows."""
    board = _boards.get(pk)
    if board is None or accepts_until not in (None, board.accepts_until):  # A room closed early.
        board = _boards.put(pk, Board.objects.get(pk=pk))
    return board


def with_track(board: Board) -> Board:
    if board.is_set:
        raise Refusal("not_found", "A set has no track of its own. Name one of its three races.")
    return board
