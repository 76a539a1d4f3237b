"""Public pages of a ranking as JSON, rendered once for each revision of their board."""

from contextlib import suppress
from datetime import datetime

import msgspec

from leaderboard.boards.medals import medal_times
from leaderboard.caches import Cache
from leaderboard.models import Board
from leaderboard.rankings.standings import Page, read_page
from leaderboard.rankings.window import Unchanged
from leaderboard.sharing import Shared


class _Rendered:
    """The store is asked after every reader has arrived, so none gets a stale page."""

    def __init__(self, board: Board, page: Page) -> None:
        self._board, self._page = board, page
        self._revision: int | None = None
        self._json = b""
        self.read = Shared(self._refresh)

    def _refresh(self, instants: list[datetime]) -> list[bytes]:
        with suppress(Unchanged):
            ranking, self._revision = read_page(
                self._board, self._page, max(instants), self._revision
            )
            self._json = msgspec.json.encode(ranking)
        return [self._json] * len(instants)


_pages: Cache[_Rendered] = Cache(128)


def page_json(board: Board, page: Page, now: datetime) -> bytes:
    key = (board.nonce, board.closes_at, page, bool(medal_times(board)))
    return (_pages.get(key) or _pages.put(key, _Rendered(board, page))).read(now)
