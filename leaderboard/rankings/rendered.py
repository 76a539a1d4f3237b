"""Pages of rankings as JSON, for many readers at once."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import msgspec
import xxhash

from leaderboard.boards.medals import medal_times
from leaderboard.infra.caches import Cache
from leaderboard.models import Board
from leaderboard.rankings import stores
from leaderboard.rankings.standings import Page, query_for, ranking_in
from leaderboard.rankings.window import RankQuery
from leaderboard.refusals import Refusal


class Rendered(NamedTuple):
    json: bytes
    digest: str


# A page that is the same for everyone is rendered once for each revision of its board.
_public: Cache[tuple[int, Rendered]] = Cache(128)


def render_pages(reads: list[tuple[Board, Page]], now: datetime) -> list[Rendered | Exception]:
    """The store is asked after every reader has arrived, so none gets a stale page."""
    boards, wanted = {}, defaultdict[str, set[Page]](set)
    for board, page in reads:
        boards[board.nonce] = board
        wanted[board.nonce].add(page)
    done: dict[str, Mapping[Page, Rendered | Exception]] = {}
    for nonce, pages in wanted.items():
        try:
            done[nonce] = _render(boards[nonce], pages, now)
        except Exception as error:  # A board that needs SQL must not fail one that Redis holds.
            done[nonce] = dict.fromkeys(pages, error)
    return [done[board.nonce][page] for board, page in reads]


def _render(board: Board, pages: set[Page], now: datetime) -> dict[Page, Rendered | Refusal]:
    edition = board.nonce, bool(medal_times(board))
    kept = {page: _public.get((edition, page)) for page in pages if page.is_public}
    revision = stores.revision_of(board, now) if any(kept.values()) else None
    done: dict[Page, Rendered | Refusal] = {
        page: entry[1] for page, entry in kept.items() if entry and entry[0] == revision
    }
    queries: dict[Page, RankQuery] = {}
    for page in pages - done.keys():
        try:
            queries[page] = query_for(page)
        except Refusal as refusal:
            done[page] = refusal
    windows = stores.read_many(board, list(queries.values()), now) if queries else []
    for (page, query), window in zip(queries.items(), windows, strict=True):
        try:
            text = msgspec.json.encode(ranking_in(board, page, query, window))
        except Refusal as refusal:
            done[page] = refusal
        else:
            done[page] = rendered = Rendered(text, xxhash.xxh3_64_hexdigest(text))
            if page.is_public:
                _public.put((edition, page), (window.revision, rendered))
    return done
