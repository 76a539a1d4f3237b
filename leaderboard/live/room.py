"""One room as one web process serves it: its sockets here, and what they were last told."""

import asyncio
import time
from collections import deque
from datetime import UTC, datetime

from leaderboard import limits
from leaderboard.infra.threads import GroupCommit
from leaderboard.infra.transfers import Message
from leaderboard.laps import waiting
from leaderboard.laps.lookup import Summary
from leaderboard.live import commands, news
from leaderboard.live.background import in_background
from leaderboard.live.messages import PoseRow, Poses, Rematch, Verdict, encode
from leaderboard.live.sockets import Socket
from leaderboard.rooms import heats
from leaderboard.rooms.lobbies import Lobby, read_lobbies
from leaderboard.rooms.members import removed

FRAME_S = 0.1
BETWEEN_READS_S = 0.1
REMEMBERED_LAPS = 256


def _read_lobbies(wanted: list[tuple[int, Lobby | None]]) -> list[Lobby]:
    lobbies = read_lobbies(dict(wanted), datetime.now(UTC))
    return [lobbies[pk] for pk, _ in wanted]


_read = GroupCommit(_read_lobbies, gather_s=0.05)


class LiveRoom:
    """Use it only on the event loop."""

    def __init__(self, pk: int) -> None:
        self.pk = pk
        self.lobby: Lobby | None = None
        self.drivers: set[int] = set()
        self.sockets: set[Socket] = set()
        self._greeted: set[Socket] = set()
        self._is_stale = self._is_reading = self._must_recount = False
        self._told_laps: deque[int] = deque(maxlen=REMEMBERED_LAPS)
        self._poses: dict[int, PoseRow] = {}
        self._last_frame_at = 0.0

    def add(self, socket: Socket) -> None:
        self.sockets.add(socket)
        self.refresh()

    def discard(self, socket: Socket) -> None:
        self.sockets.discard(socket)
        self._greeted.discard(socket)

    @property
    def is_waiting(self) -> bool:
        """Whether it needs another read, even if no revision has changed."""
        recent = self.lobby.heats if self.lobby else []
        is_pending = any(each.status == "pending" for heat in recent for each in heat.results)
        return is_pending or self._greeted != self.sockets

    def add_pose(self, pose: PoseRow) -> None:
        """The first pose after a frame sets the timer for the next, so an idle room has none."""
        if not self._poses:
            loop = asyncio.get_running_loop()
            self._last_frame_at = max(self._last_frame_at + FRAME_S, loop.time())
            loop.call_at(self._last_frame_at, self._send_frame)
        self._poses[pose[0]] = pose

    def _send_frame(self) -> None:
        frame = encode(Poses(list(self._poses.values())))
        self._poses.clear()
        for socket in self._greeted:
            socket.send_frame(frame)

    def refresh(self, *, recount: bool = False) -> None:
        """Reads the room from SQL soon, and tells its sockets what has changed."""
        self._is_stale = True
        self._must_recount |= recount
        if not self._is_reading:
            self._is_reading = True
            in_background(self._read_while_stale())

    async def _read_while_stale(self) -> None:
        try:
            while self._is_stale:
                # A socket that comes during the read waits for the next, which shows it online.
                self._is_stale, arrived = False, set(self.sockets)
                known, self._must_recount = None if self._must_recount else self.lobby, False
                self._show(await _read((self.pk, known)), arrived)
                await asyncio.sleep(BETWEEN_READS_S)
        finally:
            self._is_reading = False

    def _show(self, lobby: Lobby, arrived: set[Socket]) -> None:
        before, self.lobby, self.drivers = self.lobby, lobby, news.drivers(lobby)
        for socket in self.sockets:
            if refusal := lobby.barred.get(socket.visitor.socket_id):
                socket.end(refusal)
            elif socket in arrived and socket.visitor.player in lobby.removed:
                socket.end(removed())
        newcomers = (arrived & self.sockets) - self._greeted
        self._tell(self._greeted, before, lobby)
        self._tell(newcomers, None, lobby)
        self._greeted |= newcomers
        if before:
            for lap_id in news.judged_laps(before, lobby):
                self.tell_verdict(lap_id)
            if lobby.room.heat_count != before.room.heat_count:
                self._told_laps.clear()  # They may be driven again.
        if lobby.running and heats.is_settled(lobby.running.results):
            in_background(commands.carry_out(commands.Change(self.pk)))

    def _tell(self, sockets: set[Socket], before: Lobby | None, lobby: Lobby) -> None:
        if not sockets:
            return
        now = datetime.now(UTC)
        state = news.room_state(lobby, now)
        if not before or state != news.room_state(before, now):
            _send_all(sockets, encode(state))
        for heat in news.changed_heats(before, lobby):
            if heat is lobby.running and (not before or heat.row.number > before.room.heat_count):
                for socket in sockets:
                    socket.send(encode(news.heat_start(lobby, heat, socket.visitor.player, now)))
            _send_all(sockets, encode(news.results(heat, now)))
        if before and lobby.room.next and not before.room.next:
            _send_all(sockets, encode(Rematch(lobby.room.next.code)))

    def tell_verdict(self, lap_id: int, summary: Summary | None = None) -> None:
        """The bus and SQL may each bring the news, and it is told once."""
        if lap_id not in self._told_laps:
            self._told_laps.append(lap_id)
            in_background(self._send_verdict(lap_id, summary))

    async def _send_verdict(self, lap_id: int, summary: Summary | None) -> None:
        reading = await waiting.read(summary or lap_id)
        if reading.report.status == "pending":  # Some reader's ranking may still lack it.
            since = time.monotonic()
            reading = await waiting.waiters.read_once_judged(lap_id, limits.WAIT_SECONDS, since)
        _send_all(self._greeted, encode(Verdict(reading.report)))


def _send_all(sockets: set[Socket], message: Message) -> None:
    for socket in sockets:
        socket.send(message)
