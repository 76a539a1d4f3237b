"""The ranking streams of this process. One task watches their boards, and wakes them."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import Context
from datetime import UTC, datetime

import structlog

from leaderboard import limits
from leaderboard.infra import sql
from leaderboard.infra.connections import ConnectionLimit
from leaderboard.infra.threads import GroupCommit
from leaderboard.infra.throttle import scaled
from leaderboard.models import Board
from leaderboard.rankings import revision_channel
from leaderboard.rankings.feeds import Feed, refresh

SHORTEST_GAP_S = 0.3
# A busy board changes all the time below its top places, and each event costs every stream a write.
MINOR_GAP_S = 1
ASK_SQL_EVERY_S = 1  # for lost messages, and for closings, medals and changes to rooms
WOKEN_AT_ONCE = 50
KEEP_ALIVE = b": keep-alive\n\n"

log = structlog.get_logger(__name__)


def _refresh_together(wanted: list[list[Feed]]) -> list[None]:
    refresh({feed for feeds in wanted for feed in feeds}, datetime.now(UTC))
    return [None] * len(wanted)


_refresh = GroupCommit(_refresh_together)


class Streams:
    """Use it only on the event loop."""

    def __init__(self) -> None:
        self._by_address = ConnectionLimit("rate_limited", "streams from one address")
        self._in_all = ConnectionLimit("unavailable", "streams on this server")
        self._feeds: dict[str, Feed] = {}  # by their boards' names
        self._heard: set[Feed] = set()  # those whose boards are said to have changed
        self._has_heard = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None
        self._is_closed = False

    def close(self) -> None:
        """Ends every stream now, and any later one after its first events."""
        self._is_closed = True
        for alarm in _alarms_of(self._feeds.values()):
            alarm.set()

    async def read_once(self, boards: Iterable[Board]) -> bytes:
        """The events with which a stream of these boards would start."""
        feeds = [self._feeds.get(board.name) or Feed(board) for board in boards]
        await _refresh(feeds)
        return b"".join(feed.latest.text for feed in feeds)

    async def follow(self, boards: Mapping[str, Board], address: str) -> AsyncGenerator[bytes]:
        """Each board's present state, and then its latest whenever the reader is ready for more.

        The keys are the ids as the client gave them. One such as `today-race1` names another board
        once its own has closed, so the stream then ends, for its client to connect again.
        """
        alarm = asyncio.Event()
        most_here = scaled(limits.STREAMS_BY_ADDRESS)
        with (
            self._by_address.counting(most_here, address),
            self._in_all.counting(limits.STREAMS),
            self._watching(boards.values(), alarm) as feeds,
        ):
            await _refresh(feeds)
            moving = [
                self._feeds[board.name]
                for asked, board in boards.items()
                if asked != board.name and self._feeds[board.name].latest.version.is_open
            ]
            sent: dict[Feed, bytes] = {}
            while True:
                alarm.clear()
                is_over = not all(feed.latest.version.is_open for feed in moving)
                before, sent = sent, {feed: feed.latest.text for feed in feeds}
                news = [text for feed, text in sent.items() if text != before.get(feed)]
                yield b"".join(news) or KEEP_ALIVE
                if is_over or self._is_closed:
                    return
                await alarm.wait()

    @contextmanager
    def _watching(self, boards: Iterable[Board], alarm: asyncio.Event) -> Iterator[list[Feed]]:
        named = {board.name: board for board in boards}
        feeds = [self._feeds.setdefault(name, Feed(board)) for name, board in named.items()]
        for feed in feeds:
            feed.alarms.add(alarm)
        self._watcher = self._watcher or asyncio.create_task(self._watch(), context=Context())
        try:
            yield feeds
        finally:
            for feed in feeds:
                feed.alarms.remove(alarm)
                if not feed.alarms:
                    del self._feeds[feed.board.name]

    async def _watch(self) -> None:
        """Runs only while there are streams, and only then does this process hear of changes."""
        loop = asyncio.get_running_loop()

        def listener(message: bytes) -> None:
            loop.call_soon_threadsafe(self._hear, revision_channel.decode(message))

        revision_channel.channel.subscribe(listener)
        asked_at = kept_alive_at = time.monotonic()
        try:
            while self._feeds:
                with suppress(TimeoutError):
                    async with asyncio.timeout(asked_at + ASK_SQL_EVERY_S - time.monotonic()):
                        await self._has_heard.wait()
                now, feeds = time.monotonic(), list(self._feeds.values())
                suspects, self._heard = list(self._heard), set()
                if now >= asked_at + ASK_SQL_EVERY_S:
                    asked_at, suspects = now, feeds
                self._has_heard.clear()
                await _try_to_refresh(suspects)
                if now >= kept_alive_at + limits.KEEP_ALIVE_SECONDS:
                    kept_alive_at = now
                else:
                    feeds = [feed for feed in feeds if _has_news(feed, now)]
                await _announce(feeds, now)
                await asyncio.sleep(now + SHORTEST_GAP_S - time.monotonic())
        finally:
            revision_channel.channel.unsubscribe(listener)
            self._watcher = None

    def _hear(self, revisions: revision_channel.Revisions) -> None:
        for name, revision in revisions.items():
            if (feed := self._feeds.get(name)) and revision > feed.announced.version.revision:
                self._heard.add(feed)
                self._has_heard.set()


async def _try_to_refresh(feeds: list[Feed]) -> None:
    """Streams outlast an outage of the database, during which no board can change."""
    try:
        await _refresh(feeds)
    except Exception as error:
        if not sql.is_unavailable(error):
            log.exception("streams could not be brought up to date")


def _has_news(feed: Feed, now: float) -> bool:
    if feed.latest is feed.announced:
        return False
    is_minor = feed.latest.standings == feed.announced.standings
    return not is_minor or now >= feed.announced_at + MINOR_GAP_S


async def _announce(feeds: list[Feed], now: float) -> None:
    for feed in feeds:
        feed.announced, feed.announced_at = feed.latest, now
    for number, alarm in enumerate(_alarms_of(feeds), 1):
        alarm.set()
        if number % WOKEN_AT_ONCE == 0:
            await asyncio.sleep(0)  # Laps must not wait for thousands of writes.


def _alarms_of(feeds: Iterable[Feed]) -> set[asyncio.Event]:
    return {alarm for feed in feeds for alarm in feed.alarms}


streams = Streams()
