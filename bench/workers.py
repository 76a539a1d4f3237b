"""Whether a second worker adds throughput when replay is the bottleneck."""

import os
import random
import time
from datetime import UTC, datetime

from bench.figures import report, require
from bench.throughput import prepare
from bench.world import World, serving
from scripts.services import Service
from scripts.throwaway import Stack

LAPS = 20_000


def queue_long_laps(world: World) -> None:
    """Laps of nearly five minutes: each idles on the grid first, which costs a tick like any."""
    from leaderboard.driver.laps import drive
    from leaderboard.laps.storing import Entry
    from leaderboard.laps.submitting import submit
    from leaderboard.players.tokens import Caller
    from leaderboard.replay.compiled import judge
    from leaderboard.replay.inputs import pack
    from trackgen.generate import generate

    entries = []
    for _ in range(LAPS):
        board = random.choice(world.races)
        track = generate(board.spec)
        driven = drive(track, seed=random.getrandbits(60), skill=0.5 + random.random() / 2)
        inputs = pack([(14_000, 0, 0), *driven.inputs])
        (verdict,) = judge(track, [(inputs, None)])
        player = Caller(random.randint(1, world.players), banned=False)
        entries.append(Entry(player, board, inputs, verdict.time_ms or 1, from_server=True))
    submit(entries, datetime.now(UTC))


def drain_rate(world: World, workers: list[Service]) -> float:
    from leaderboard.models import Lap

    queue_long_laps(world)
    started = time.perf_counter()
    for worker in workers:
        worker.thaw()
    world.await_verdicts()
    rate = LAPS / (time.perf_counter() - started)
    require(not Lap.objects.exclude(verdict="verified").exists(), "a lap was not verified")
    return rate


def run() -> None:
    with serving(on_stack=True) as world:
        assert isinstance(world.server, Stack)
        prepare(world)
        workers = [world.server.worker, world.server.add_worker("second")]
        workers[1].start()
        # One worker can keep two cores busy, so each is given one, as if on its own machine.
        for worker, core in zip(workers, sorted(os.sched_getaffinity(0)), strict=False):
            for thread in (each for process in worker.family() for each in process.threads()):
                os.sched_setaffinity(thread.id, {core})
        rates = []
        for count in (1, 2):
            time.sleep(5)  # Until they are idle, so that none is frozen with a lock in hand.
            for worker in workers:
                worker.freeze()
            rates.append(drain_rate(world, workers[:count]))
        note = f"{rates[0]:,.0f}/s, then {rates[1]:,.0f}/s"
        report(
            "Five-minute laps: two workers against one",
            rates[1] / rates[0],
            "times",
            note,
            at_least=1.2,
        )
