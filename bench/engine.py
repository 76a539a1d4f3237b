"""Tracks, replay, ghosts and planning, with no server. Every run draws new tracks."""

import random
import statistics
import time
from datetime import date, timedelta

from tqdm import tqdm

from bench.figures import median_ms, report, require, seconds_each
from leaderboard.driver.laps import drive
from leaderboard.driver.medals import plan
from leaderboard.replay import compiled, interpreted
from leaderboard.replay.ghosts import trace
from leaderboard.replay.inputs import pack
from trackgen.generate import generate
from trackgen.spec import CIRCUIT_SEEDS, MAX_LAPS, Spec, circuit_spec, daily_spec
from trackgen.track import Track, Vehicle
from trackgen.vehicles import tuned

LAP_TICKS = 2400  # 40 s
BUGGY = Vehicle(thrust=1200, grip=900)


def dirt_specs(count: int) -> list[Spec]:
    days = random.sample(range(1_000_000), count)
    return [daily_spec(date(2000, 1, 1) + timedelta(day), 1 + day % 3) for day in days]


def circuit_specs(count: int) -> list[Spec]:
    seeds = random.sample(range(CIRCUIT_SEEDS), count)
    return [circuit_spec(seed, hills=bool(seed % 2)) for seed in seeds]


def replay_us(tracks: list[Track]) -> tuple[float, float]:
    """What 40 s of a lap cost, compiled and interpreted, from packed inputs to the verdict."""
    costs: dict[object, list[float]] = {compiled: [], interpreted: []}
    for track in tracks:
        driven = [drive(track, seed=seed, skill=random.random()) for seed in range(100)]
        laps = [(pack(lap.inputs), lap.time_ms) for lap in driven]
        compiled.judge(track, laps[:1])
        for engine, sample in ((compiled, laps), (interpreted, laps[:3])):
            started = time.process_time()
            verdicts = engine.judge(track, sample)
            spent_us = (time.process_time() - started) * 1e6
            require(not any(verdict.reason for verdict in verdicts), "a bot's lap did not count")
            costs[engine].append(spent_us * LAP_TICKS / sum(verdict.tick for verdict in verdicts))
    return statistics.median(costs[compiled]), statistics.median(costs[interpreted])


def run() -> None:
    report("Cold dirt track", median_ms(generate, dirt_specs(200)), "ms", at_most=5)
    report("Cold circuit", median_ms(generate, circuit_specs(200)), "ms", at_most=20)

    dirt = [generate(spec) for spec in dirt_specs(20)]
    circuits = [generate(spec) for spec in circuit_specs(20)]
    (dirt_us, slow_us), (circuit_us, _) = replay_us(dirt), replay_us(circuits)
    report("Replay of 40 s on dirt", dirt_us, "µs", f"interpreted: {slow_us:,.0f} µs")
    # The target is 50 µs or 80 times, so being under 50 µs lowers the multiple that is needed.
    needed = min(80, round(slow_us / 50))
    report("  against the interpreter", slow_us / dirt_us, "times", at_least=needed)
    report("Replay of 40 s on a circuit", circuit_us, "µs")
    report("  against dirt", circuit_us / dirt_us, "times", at_most=2)

    for name, stock, stock_us in (("dirt", dirt, dirt_us), ("a circuit", circuits, circuit_us)):
        vehicle_us, _ = replay_us([tuned(track, BUGGY, 1) for track in stock])
        ratio = vehicle_us / stock_us
        report(f"A vehicle's tick on {name}, against the stock one", ratio, "times", at_most=1.2)

    tracks = dirt[:6] + circuits[:6]
    plain = {track.id: drive(track, seed=1, skill=1) for track in tracks}
    ghost_ms = median_ms(lambda track: trace(track, pack(plain[track.id].inputs)), tracks)
    report("Cold ghost", ghost_ms, "ms")

    plan(dirt[-1])
    leads: list[float] = []
    spent = seconds_each(
        lambda track: leads.append(1 - plan(track)["par"].time_ms / plain[track.id].time_ms), tracks
    )
    report("Planning medals, slowest of 12 tracks", max(spent), "s", at_most=5)
    lead = f"median {100 * statistics.median(leads):.1f}%"
    report("  par's least lead over the full-skill driver", 100 * min(leads), "%", lead, at_least=0)
    long_races = [tuned(track, BUGGY, MAX_LAPS) for track in tracks[4:8]]
    report("  of ten laps, slowest of 4", max(seconds_each(plan, long_races)), "s", at_most=5)


def every_circuit() -> None:
    specs = [circuit_spec(seed, hills=hills) for seed in range(2000) for hills in (False, True)]
    finished = 0
    for spec in tqdm(specs, unit=" circuits", leave=False, disable=None):
        track = generate(spec)
        lap = drive(track, seed=random.getrandbits(30), skill=random.random())
        finished += compiled.judge(track, [(pack(lap.inputs), lap.time_ms)])[0].reason is None
    report("Circuits that the driver finishes", finished, "", at_least=len(specs))
