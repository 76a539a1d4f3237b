"""Full rooms in mid-heat: how long a pose takes to reach the others, and what laps feel of it."""

import random
import selectors
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime

import msgspec

from bench import load, traffic
from bench.figures import report, require
from bench.live.beside import laps_beside, percentile
from bench.live.sockets import Socket
from bench.world import World, serving, token_of
from leaderboard.limits import ROOM_PLAYERS

ROOMS = 80
MEASURED_S = 30
COUNTDOWN_S = 5
PATIENCE_S = 120
LAPS_PER_S = 20
POSE_EVERY_S = 0.1
PACE_S = 0.002
TIMED_IN_A_ROOM = 3
# The other players read their frames in bulk, which halves the cost of the load.
POSES_BETWEEN_READS = 10
# `x` carries the time of sending.
POSE = b'{"type":"pose","tick":%d,"x":%.1f,"y":-2345.6,"heading":123.4,"height":12.5}'


class Frame(msgspec.Struct):
    poses: list[tuple[int, float, float, float, float, float]]


class Players:
    """Each sends ten poses a second, at a phase of their own."""

    def __init__(self, sockets: dict[int, Socket]) -> None:
        self.order = random.sample(list(sockets.items()), len(sockets))
        self.selector = selectors.DefaultSelector()
        self.decode = msgspec.json.Decoder(Frame).decode
        self.timed = {player for player in sockets if player % ROOM_PLAYERS < TIMED_IN_A_ROOM}
        for player in self.timed:
            self.selector.register(sockets[player].link, selectors.EVENT_READ, player)
        self.sockets, self.started = sockets, time.perf_counter()
        self.waits_ms: list[float] = []
        self.frames = Counter[int]()

    def drive(self, is_done: Callable[[], bool]) -> int:
        """Returns how many poses each player sent."""
        self.waits_ms.clear()
        self.frames.clear()
        began, sent, count = time.perf_counter(), 0, len(self.order)
        while not is_done():
            due = int((time.perf_counter() - began) / POSE_EVERY_S * count)
            for number in range(sent, min(due, sent + count // 20 + 1)):
                turn, place = divmod(number, count)
                player, socket = self.order[place]
                socket.send(POSE % (6 * turn, self._now_ms()))
                if (turn + place) % POSES_BETWEEN_READS == 0:
                    self._read(player)
                sent += 1
            for key, _ in self.selector.select(0):
                self._read(key.data)
            if sent >= due:
                time.sleep(PACE_S)
        return sent // count

    def _read(self, player: int) -> None:
        for text in self.sockets[player].read():
            if text.startswith(b'{"type":"poses"'):
                self.frames[player] += 1
                if player in self.timed:
                    now_ms, poses = self._now_ms(), self.decode(text).poses
                    self.waits_ms += [now_ms - pose[2] for pose in poses if pose[0] != player]

    def _now_ms(self) -> float:
        return 1000 * (time.perf_counter() - self.started)


def run(rooms: int = ROOMS) -> None:
    with serving(on_stack=True) as world:
        world.add_players(rooms * ROOM_PLAYERS)
        world.await_medals()
        codes = _fill_rooms(world, rooms)
        _measure_poses(world, codes)
        from bench.live.starts import measure_starts  # It needs Django to be set up.

        [code] = _fill_rooms(world, 1)
        measure_starts(world.server.port, code, [token_of(n + 1) for n in range(ROOM_PLAYERS)])


def _fill_rooms(world: World, rooms: int) -> list[str]:
    """Players 1 to 30 are in the first room, and so on. The first of each makes it."""
    from leaderboard.models import Board

    def send(requests: list[bytes]) -> list[bytes]:
        load.run(world.server.port, sent := load.Load(requests, connections=4))
        require(all(status < 300 for _, status, _ in sent.replies), "a room could not be filled")
        return [body for _, _, body in sorted(sent.replies)]

    path, players = f"{traffic.API}/rooms", range(1, rooms * ROOM_PLAYERS + 1)
    made = send([load.request(path, b'{"seed":1}', token_of(n)) for n in players[::ROOM_PLAYERS]])
    # Each room's medals would take a second of CPU, well into the measurement.
    Board.objects.filter(planned_at=None, room__isnull=False).update(planned_at=datetime.now(UTC))
    codes = [msgspec.json.decode(body)["code"] for body in made]
    joins = ((codes[(n - 1) // ROOM_PLAYERS], token_of(n)) for n in players)
    send([load.request(f"{path}/{code}/players", b"", token) for code, token in joins])
    return codes


def _measure_poses(world: World, codes: list[str]) -> None:
    from leaderboard.models import Heat, Member

    load.run(world.server.port, traffic.single_laps(world.drive(200), 200))
    laps, before_kb = world.drive(LAPS_PER_S * MEASURED_S), world.web_kb()
    with ExitStack() as links:
        sockets = {}
        for player in range(1, len(codes) * ROOM_PLAYERS + 1):
            path = f"{traffic.API}/rooms/{codes[(player - 1) // ROOM_PLAYERS]}/live"
            hello = msgspec.json.encode({"type": "hello", "token": token_of(player)})
            sockets[player] = Socket(world.server.port, path, hello)
            links.enter_context(sockets[player].link)
        players = Players(sockets)
        give_up = _after(PATIENCE_S)
        while Member.objects.exclude(offline_since=None).exists():
            require(not give_up(), "a player never came online")
            players.drive(_after(1))
        for maker in list(sockets.values())[::ROOM_PLAYERS]:
            maker.send(b'{"type":"start"}')
        while Heat.objects.count() < len(codes):
            require(not give_up(), "a room's heat did not start")
            players.drive(_after(1))
        players.drive(_after(COUNTDOWN_S))

        name = "A lap beside them is told its rank, p99"
        with laps_beside(world, laps, LAPS_PER_S, name, at_most_ms=100) as is_done:
            players.drive(_after(1))  # This reads the frames that piled up while the laps started.
            began = time.perf_counter()
            turns = players.drive(is_done)
            due = (time.perf_counter() - began) / POSE_EVERY_S
        each_kb = (world.web_kb() - before_kb) / len(sockets)

    report("Poses that the load sent, of those due", 100 * turns / due, "%", at_least=98)
    waits_ms = players.waits_ms
    name = f"A pose to the others' screens, {len(sockets):,} players, p99"
    note = f"median {percentile(waits_ms, 50):.0f} ms, in {len(codes)} rooms"
    report(name, percentile(waits_ms, 99), "ms", note, at_most=200)
    share = len(waits_ms) / (len(players.timed) * (ROOM_PLAYERS - 1) * turns)
    fewest = min(players.frames[player] for player in sockets)
    note = f"a newer one replaced the rest; the player with fewest frames had {fewest} of {turns}"
    report("Poses that were shown", 100 * share, "%", note, at_least=90)
    report("Memory for each connection", each_kb, "KB", at_most=200)


def _after(seconds: float) -> Callable[[], bool]:
    until = time.perf_counter() + seconds
    return lambda: time.perf_counter() >= until
