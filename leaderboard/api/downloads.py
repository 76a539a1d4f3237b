"""Streamed replies. Each holds a web thread for as long as its client reads, so few run at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from leaderboard import limits
from leaderboard.api.context import RequestContext
from leaderboard.infra import sql
from leaderboard.models import Board
from leaderboard.rankings.snapshots import RankingSnapshot
from leaderboard.refusals import Refusal

_slots = threading.BoundedSemaphore(limits.DOWNLOADS_AT_ONCE)


class _Body:
    """Django closes it with the response, even if the client left before the first byte."""

    def __init__(self, chunks: Iterator[bytes], held: ExitStack) -> None:
        self._chunks, self.close = chunks, held.close

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self._chunks
        finally:
            self.close()


def download(
    context: RequestContext,
    filename: str,
    content_type: str,
    write: Callable[..., Iterator[bytes]],
    *boards: Board,
    country: str = "",
) -> StreamingHttpResponse:
    """Streams what `write` makes of a snapshot of each board, all taken at one instant."""
    context.spend(limits.DOWNLOADS)
    if not _slots.acquire(blocking=False):
        raise Refusal("unavailable", "Too many downloads are under way.", retry_after_s=5)
    with ExitStack() as held:
        held.callback(_slots.release)
        with sql.snapshot():
            snapshots = [
                held.enter_context(closing(RankingSnapshot(board, country))) for board in boards
            ]
        body = _Body(write(*snapshots), held.pop_all())
    response = StreamingHttpResponse(body, content_type)
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    response["Cache-Control"] = "no-store"
    return response
