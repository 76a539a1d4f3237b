"""Thousands of streams on one board, and the time until each is told of a new leader."""

import random
import selectors
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack

from bench import load, traffic
from bench.figures import report, require
from bench.live.beside import laps_beside, percentile
from bench.world import World, serving

STREAMS = 5_000
PLAYERS = 2_000
LEADERS = 10  # on a quiet board, and as many on a busy one
GAP_S = 1.5  # between leaders, on average
BUSY_LAPS_PER_S = 100
OPENED_AT_ONCE = 250
PATIENCE_S = 30


class Readers:
    """They only search their bytes for a text, since they share the server's cores."""

    def __init__(self) -> None:
        self.selector = selectors.DefaultSelector()
        self.tails: dict[socket.socket, bytes] = {}

    def add(self, link: socket.socket) -> None:
        self.selector.register(link, selectors.EVENT_READ, link)
        self.tails[link] = b""

    def read(self, text: bytes, waiting: set[socket.socket]) -> list[float]:
        """Reads until each of `waiting` has had the text, and gives the times at which they did."""
        times, deadline = [], time.perf_counter() + PATIENCE_S
        while waiting:
            require(time.perf_counter() < deadline, f"{len(waiting)} streams never had {text!r}")
            for link, data in self._arrivals():
                if link in waiting and text in data:
                    waiting.remove(link)
                    times.append(time.perf_counter())
        return times

    def idle(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while time.perf_counter() < until:
            for _ in self._arrivals():
                pass

    def _arrivals(self) -> Iterator[tuple[socket.socket, bytes]]:
        for key, _ in self.selector.select(0.01):
            link = key.data
            require(data := link.recv(1 << 16), "a stream ended")
            yield link, self.tails[link] + data
            self.tails[link] = data[-64:]


def run(streams: int = STREAMS) -> None:
    with serving(on_stack=True) as world, ExitStack() as links:
        world.add_players(PLAYERS)
        world.await_medals()
        first, busy, leaders = _laps(world)
        load.run(world.server.port, traffic.single_laps(first))

        readers, before_kb = Readers(), world.web_kb()
        request = load.request(f"{traffic.API}/boards/{world.races[0].name}/stream")
        for start in range(0, streams, OPENED_AT_ONCE):
            count = min(OPENED_AT_ONCE, streams - start)
            opened = {links.enter_context(load.connect(world.server.port)) for _ in range(count)}
            for link in opened:
                link.sendall(request)
                readers.add(link)
            readers.read(b"data: ", opened)

        _lead(world, readers, leaders[:LEADERS], "a quiet board")
        report("Memory for each stream", (world.web_kb() - before_kb) / streams, "KB")
        name = "A lap on that board is told its rank, p99"
        with laps_beside(world, busy, BUSY_LAPS_PER_S, name) as is_done:
            _lead(world, readers, leaders[LEADERS:], "a busy board")
            while not is_done():
                readers.idle(0.1)


def _laps(world: World) -> tuple[traffic.Laps, traffic.Laps, traffic.Laps]:
    """Laps to start the board with, laps to keep it busy, and ever faster ones by new leaders."""
    busy = int(BUSY_LAPS_PER_S * LEADERS * (GAP_S + 1))
    by_time = {lap["time_ms"]: lap for lap in world.drive(busy + 1_000, race=0)}
    laps = [by_time[time_ms] for time_ms in sorted(by_time, reverse=True)]
    others, leaders = laps[: -2 * LEADERS], laps[-2 * LEADERS :]
    for player, lap in enumerate(leaders, 1):
        lap["player"] = player
    others = [lap for lap in others if lap["player"] > len(leaders)]
    random.shuffle(others)
    return others[busy:], others[:busy], leaders


def _lead(world: World, readers: Readers, laps: traffic.Laps, board: str) -> None:
    """Times each stream from the sending of the leader's lap, so its replay is included."""
    waits_ms = []
    for lap, request in zip(laps, traffic.single_laps(laps).requests, strict=True):
        readers.idle(random.uniform(0, 2 * GAP_S))
        with load.connect(world.server.port) as link:
            sent_at = time.perf_counter()
            link.sendall(request)
            told = readers.read(b'"rank":1,"player":{"id":%d,' % lap["player"], set(readers.tails))
        waits_ms += [1000 * (told_at - sent_at) for told_at in told]
    name = f"Last of {len(readers.tails):,} streams told of a leader, {board}"
    note = f"median {percentile(waits_ms, 50):.0f} ms, over {len(laps)} leaders"
    report(name, max(waits_ms), "ms", note, at_most=1000)
