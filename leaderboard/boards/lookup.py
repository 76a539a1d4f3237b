"""Finds boards and tracks by the ids that clients use."""

from collections.abc import Callable
from datetime import date, datetime

from leaderboard import limits
from leaderboard.boards import catalogue, editions, rounds
from leaderboard.boards.ids import ReusableTrackId, RoomId, RoundBoardId, parse_track_id
from leaderboard.infra import throttle
from leaderboard.infra.caches import Cache
from leaderboard.models import Board, Round
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal
from trackgen.spec import Spec

_rounds: Cache[list[Board]] = Cache(8_192, weigh=len)
_boards: Cache[Board] = Cache(4_096)
# What `_undated_round` gave, by event and edition. It is wrapped, as None is an answer.
_undated: Cache[tuple[date | None]] = Cache(4_096)


def boards_of(when: date | None, now: datetime, event: str = DAILY) -> list[Board]:
    """A round's set, then its races. None stands for the latest round.

    Their `revision` and `planned_at`, and their round's `archived_at`, may be stale.
    """
    # Nobody can end or rename the daily race, so its boards need no check.
    edition = 0 if event == DAILY else editions.edition(now)
    boards = _cached_boards(event, when, edition, now)
    if boards is None:
        if when:
            round = rounds.round_on(when, boards_of(None, now, event)[0].its_round, now)
        else:
            round = rounds.latest_round(event, now)
        boards = rounds.boards_in(round)
        if round.pk != rounds.UNSTORED:
            for key in {when, round.date}:
                _rounds.put((event, key, edition), boards)
    return boards


def _cached_boards(
    event: str, when: date | None, edition: int | None, now: datetime
) -> list[Board] | None:
    boards = _rounds.get((event, when, edition))
    if boards and boards[0].opens_at <= now and (when or now < boards[0].closes_at):
        return boards
    return None


def cached_board(board_id: RoundBoardId | RoomId, now: datetime) -> Board | None:
    """What `find_board` gives, if that needs no SQL."""
    if isinstance(board_id, RoomId):
        return None
    event, when, race = board_id
    edition = 0 if event == DAILY else editions.cached_edition(now)
    if when is None and event != DAILY:
        if not (known := _undated.get((event, edition))):
            return None
        [when] = known
    boards = _cached_boards(event, when, edition, now)
    return _numbered(boards, race) if boards else None


def _undated_round(event: str, now: datetime) -> date | None:
    """An id with no date is a permanent round's own, even if it was ended and others followed."""
    if event == DAILY:
        return None
    key = event, editions.edition(now)
    if not (known := _undated.get(key)):
        permanent = Round.objects.filter(event=event, is_permanent=True)
        known = _undated.put(key, (permanent.values_list("date", flat=True).first(),))
    return known[0]


def _numbered(boards: list[Board], race: int | None) -> Board:
    if race and race >= len(boards):
        raise Refusal("not_found", f"That round's last race is {boards[-1].name}.")
    return boards[race or 0]


def races_of(when: date | None, now: datetime, event: str = DAILY) -> list[Board]:
    return boards_of(when, now, event)[1:]


def find_board(board_id: RoundBoardId | RoomId, now: datetime) -> Board:
    if isinstance(board_id, RoundBoardId):
        when = board_id.day or _undated_round(board_id.event, now)
        return _numbered(boards_of(when, now, board_id.event), board_id.race)
    # A room can close early, so it is never cached.
    board = Board.objects.filter(name=f"room-{board_id.code}").first()
    if board is None:
        raise Refusal("not_found", "No room has that code.")
    return board


def find_board_for(
    address: str, board_id: RoundBoardId | RoomId, now: datetime, player: Callable[[], int | None]
) -> Board:
    """As `find_board`, for a visitor who may be guessing room codes.

    A member is let through whatever others at their address have guessed. Only then is `player`
    called, to learn who is asking.
    """
    if isinstance(board_id, RoundBoardId):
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


def find_track(track_id: str, now: datetime) -> tuple[Spec, Board | None]:
    """The spec, and the race that the id names, if it names one."""
    parsed = parse_track_id(track_id)
    if isinstance(parsed, RoundBoardId):
        race = find_board(parsed, now)
        return race.spec, race
    return parsed if isinstance(parsed, Spec) else _reusable_spec(parsed), None


def _reusable_spec(track_id: ReusableTrackId) -> Spec:
    if user := Board.objects.filter(track_id=str(track_id)).order_by("track_id").first():
        return user.spec
    spec = catalogue.published([track_id.name]).reusable_spec(track_id.name)
    if track_id.digest and spec.id != str(track_id):
        raise Refusal("not_found", "No board has used that version of the track.")
    return spec


def board_of(pk: int, accepts_until: datetime | None = None) -> Board:
    """Its `revision` and `planned_at` may be stale. So may its hours, unless the caller knows."""
    board = _boards.get(pk)
    if board is None or accepts_until not in (None, board.accepts_until):  # It was closed early.
        board = _boards.put(pk, Board.objects.get(pk=pk))
    return board


def with_track(board: Board) -> Board:
    if board.is_set:
        raise Refusal("not_found", "A set has no track of its own. Name one of its races.")
    return board
