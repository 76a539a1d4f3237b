"""Laps and ranking reads a second, and the wait for a rank, with 10,000 players."""

import statistics
from collections.abc import Callable

import httpx

from bench import load, traffic
from bench.baseline import f
from bench.figures import report
from bench.world import World, serving

PLAYERS = 10_000
WARM_UP_LAPS = 2_000
LATENCY_S = 15
LONE_LAPS = 200
LONE_LAPS_PER_S = 10
MOST_MB = {"web": 140, "worker": 250}


def prepare(world: World) -> None:
    world.add_players(PLAYERS)
    world.await_medals()
    send(world, WARM_UP_LAPS)


def send(
    world: World, count: int, way: Callable[[traffic.Laps], load.Load] = traffic.single_laps
) -> tuple[float, str]:
    laps = world.drive(count)
    sent = way(laps)
    outcome = traffic.timed(world, count, sent)
    traffic.check_laps(world, laps, sent)
    return outcome


def stack() -> None:
    baseline = f()
    with serving(on_stack=True) as world:
        prepare(world)
        told, note = send(world, 40_000)
        report("Laps told their rank, packed inputs", told / baseline, "F", note, at_least=0.6)
        rate, note = send(world, 30_000, traffic.laps_with_tickets)
        report(
            "The same with JSON runs, and a ticket each", rate / baseline, "F", note, at_least=0.45
        )
        median_ms, p99_ms = waits_ms(world, LONE_LAPS, LONE_LAPS_PER_S)
        note = f"p99 {p99_ms:.0f} ms"
        report("One lap on an idle server, median", median_ms, "ms", note, at_most=15)
        median_ms, p99_ms = waits_ms(world, int(LATENCY_S * told / 2), told / 2)
        note = f"median {median_ms:.0f} ms, at {told / 2:,.0f} laps/s"
        report("One lap at half the full rate, p99", p99_ms, "ms", note, at_most=100)
        rate, note = send(world, 60_000, traffic.batches)
        report("Laps in batches of 500, packed", rate / baseline, "F", note, at_least=1.2)
        world.rank_everyone()

        laps = world.drive(4_000, race=0)
        arriving = traffic.single_laps(laps, per_second=200)
        top = traffic.reads(world, 50_000, lambda: "limit=100")
        rate, note = traffic.timed(world, len(top.requests), top, arriving)
        traffic.check_reads(top, 100)
        traffic.check_laps(world, laps, arriving)
        report("Top 100, while 200 laps a second arrive", rate / baseline, "F", note, at_least=1.6)

        top = traffic.reads(world, 30_000, lambda: "limit=100")
        rate, note = traffic.timed(world, len(top.requests), top)
        traffic.check_reads(top, 100)
        report("Top 100, while none do", rate / baseline, "F", note)

        near = traffic.reads(world, 40_000, lambda: traffic.around(world))
        rate, note = traffic.timed(world, len(near.requests), near)
        traffic.check_reads(near, traffic.AROUND_ROWS)
        report("Around-me, random players", rate / baseline, "F", note, at_least=1.1)

        for service, most_mb in MOST_MB.items():
            note = (
                f"{world.largest_mb(service, 'uss'):.0f} MB of it not shared with other processes"
            )
            report(
                f"Largest {service} process", world.largest_mb(service), "MB", note, at_most=most_mb
            )
        for path in ("circuit-1", "today-race1/picture.png"):
            httpx.get(f"{world.server.url}{traffic.API}/tracks/{path}").raise_for_status()
        report("Largest web process, after a circuit and a picture", world.largest_mb("web"), "MB")


def embedded() -> None:
    baseline = f()
    with serving(on_stack=False) as world:
        prepare(world)
        rate, note = send(world, 20_000)
        report("Embedded: laps told their rank", rate / baseline, "F", note, at_least=0.3)


def waits_ms(world: World, count: int, per_second: float) -> tuple[float, float]:
    """The median and the p99 of the time from when a lap is due until its sender has its rank."""
    laps = world.drive(count)
    steady = traffic.single_laps(laps, per_second)
    load.run(world.server.port, steady)
    traffic.check_laps(world, laps, steady)
    percentiles = statistics.quantiles(steady.seconds, n=100, method="inclusive")
    return 1000 * percentiles[49], 1000 * percentiles[98]
