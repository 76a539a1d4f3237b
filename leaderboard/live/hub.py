"""The live rooms of this web process. It hears of changes on the bus, and polls SQL as well."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import msgspec

from leaderboard.infra.threads import in_thread
from leaderboard.laps import verdict_channel
from leaderboard.live import commands
from leaderboard.live.background import in_background, logging_failure
from leaderboard.live.messages import Pose
from leaderboard.live.relay import Relay, poses_in
from leaderboard.live.room import LiveRoom
from leaderboard.live.sockets import Socket
from leaderboard.refusals import Refusal
from leaderboard.rooms import changes, presence
from leaderboard.rooms.lobbies import Revisions, revisions_of

POLL_S = 1
RENEW_S = 4
GOODBYE_S = 1
POLLS_PER_FULL_READ = 10  # for what raises no revision, such as a new name


class Hub:
    """Use it only on the event loop."""

    def __init__(self) -> None:
        self._rooms: dict[int, LiveRoom] = {}
        self._sockets: dict[Socket, LiveRoom] = {}
        self._relay = Relay()
        self._is_listening = self._is_closed = False
        self._polls = 0

    async def close(self) -> None:
        """Ends every socket. Their leases stay, so that a player who returns is still ready."""
        self._is_closed = True
        for socket in self._sockets:
            socket.end(_restarting())
        if self._sockets:
            await asyncio.wait([socket.closed for socket in self._sockets], timeout=GOODBYE_S)

    @asynccontextmanager
    async def seating(self, socket: Socket, room_pk: int) -> AsyncIterator[None]:
        """Keeps the socket in the room, once SQL has let it in."""
        if not self._is_listening:
            self._listen()
        try:
            await commands.carry_out(commands.by(socket.visitor, room_pk, presence.arrive))
            if self._is_closed:
                raise _restarting()
            room = self._rooms[room_pk] = self._rooms.get(room_pk) or LiveRoom(room_pk)
            self._sockets[socket] = room
            room.add(socket)
            yield
        finally:
            self._leave(socket, room_pk)

    def _leave(self, socket: Socket, room_pk: int) -> None:
        """An arrival that was cancelled may still have been stored, so every socket departs."""
        if room := self._sockets.pop(socket, None):
            room.discard(socket)
            if not room.sockets:
                del self._rooms[room_pk]
        if not self._is_closed:
            in_background(commands.carry_out(commands.by(socket.visitor, room_pk, presence.depart)))

    def share_pose(self, socket: Socket, pose: Pose) -> None:
        room, player = self._sockets.get(socket), socket.visitor.player
        if room and player in room.drivers:
            row = (player, pose.tick, pose.x, pose.y, pose.heading, pose.height or 0)
            room.add_pose(row)
            self._relay.forward(room.pk, row)

    def _listen(self) -> None:
        """Only once it has a socket, so that a server without live players pays nothing."""
        self._is_listening, soon = True, asyncio.get_running_loop().call_soon_threadsafe
        changes.subscribe(lambda room_pks, recount: soon(self._hear_changes, room_pks, recount))
        verdict_channel.subscribe(lambda verdicts: soon(self._hear_verdicts, verdicts))
        self._relay.subscribe(lambda poses: soon(self._hear_poses, poses))
        # Each has its own task, since an outage or a crowd can hold up any that waits for SQL.
        in_background(self._repeat(self.poll, POLL_S))
        in_background(self._repeat(self.keep_alive, POLL_S))
        in_background(self._repeat(self.renew, RENEW_S))

    async def _repeat(self, work: Callable[[], Awaitable[None]], every_s: float) -> None:
        while True:
            await asyncio.sleep(every_s)
            if self._rooms:
                await logging_failure(work())

    def _hear_changes(self, room_pks: list[int], recount: bool) -> None:
        for pk in self._rooms.keys() & room_pks:
            self._rooms[pk].refresh(recount=recount)

    def _hear_verdicts(self, verdicts: verdict_channel.Verdicts) -> None:
        for lap in verdicts.values() if self._rooms else ():
            if lap and (room := self._rooms.get(lap.board_id)):
                room.tell_verdict(lap.id, lap)
                room.refresh()

    def _hear_poses(self, by_room: dict[int, msgspec.Raw]) -> None:
        for pk in self._rooms.keys() & by_room.keys():
            room = self._rooms[pk]
            for pose in poses_in(by_room[pk]).values():
                room.add_pose(pose)

    async def keep_alive(self) -> None:
        now = time.monotonic()
        for socket in self._sockets:
            socket.keep_alive(now)

    async def poll(self) -> None:
        self._polls += 1
        revisions, barred = await in_thread(_look_at, list(self._rooms))
        for socket in self._sockets if barred else ():
            if refusal := barred.get(socket.visitor.socket_id):
                socket.end(refusal)
        for pk, room in self._rooms.items():
            is_current = room.lobby and room.lobby.revisions == revisions.get(pk)
            is_its_turn = (pk + self._polls) % POLLS_PER_FULL_READ == 0
            if is_its_turn or room.is_waiting or not is_current:
                room.refresh(recount=is_its_turn)

    async def renew(self) -> None:
        ids = [socket.visitor.socket_id for socket in self._sockets]
        # On the thread that deletes leases, since the two could otherwise deadlock.
        lost = await in_thread(
            lambda: presence.renew(ids, datetime.now(UTC)), pool=commands.carry_out.thread
        )
        for socket, room in self._sockets.items() if lost else ():
            if socket.visitor.socket_id in lost:
                arrival = commands.by(socket.visitor, room.pk, presence.arrive)
                in_background(_arrive_again(socket, commands.carry_out(arrival)))


async def _arrive_again(socket: Socket, arrival: asyncio.Future[None]) -> None:
    try:
        await arrival
    except Refusal as refusal:
        socket.end(refusal)


def _look_at(room_pks: list[int]) -> tuple[dict[int, Revisions], dict[int, Refusal]]:
    return revisions_of(room_pks), presence.barred_sockets(room_pks, datetime.now(UTC))


def _restarting() -> Refusal:
    return Refusal("restarting", "The server is restarting. Connect again.")


hub = Hub()
