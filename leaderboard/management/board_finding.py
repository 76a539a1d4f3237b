"""Finds the board on a running server that a TRACK argument means."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from django.core.management import CommandError

from leaderboard.api.views.events import Events
from leaderboard.api.views.rankings import BoardReport
from leaderboard.boards.ids import parse_board_id
from leaderboard.events.reports import EventSummary
from leaderboard.management.arguments import names_a_file, read_track
from leaderboard.management.local_game import LocalGame
from leaderboard.management.remote import Remote
from leaderboard.refusals import Refusal


def find_board(server: Remote, name: str, game: LocalGame) -> BoardReport:
    """`name` is a board, a race of the game file, or a track that has just one open board."""
    try:
        return _board(server, game.full_id(name))
    except Refusal as refusal:
        try:
            track_id = read_track(name, game).id
        except CommandError:
            if game.path or names_a_file(name):
                raise
            raise CommandError(f"--submit needs a board. {refusal.detail}") from None
    with suppress(Refusal):  # A daily or random track has its board's id.
        return _board(server, track_id)
    boards = list(_boards_racing(server, track_id))
    if not boards:
        raise CommandError(f"--submit needs a board, and no open event races {track_id}.")
    if len(boards) > 1:
        ids = ", ".join(board.id for board in boards)
        raise CommandError(f"Several open boards race {track_id}. Name one of {ids}.")
    return boards[0]


def _boards_racing(server: Remote, track_id: str) -> Iterator[BoardReport]:
    for event in _open_events(server):
        for name, board_id in zip(event.tracks, event.boards, strict=False):
            # A track's id holds its layout's name, so most boards need not be read.
            if name in track_id and (board := _board(server, board_id)).track == track_id:
                yield board


def _open_events(server: Remote) -> Iterator[EventSummary]:
    page = server.ask("GET", "events?state=open", Events)
    yield from page.events
    while page.next:
        page = server.ask("GET", f"events?state=open&cursor={quote(page.next)}", Events)
        yield from page.events


def _board(server: Remote, board_id: str) -> BoardReport:
    """Raises a Refusal, without asking the server, if that is no board's id."""
    parse_board_id(board_id)
    return server.ask("GET", f"boards/{quote(board_id.replace('/', '-'), safe='')}", BoardReport)
