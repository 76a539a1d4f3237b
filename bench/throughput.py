"""Laps and ranking reads a second, and the time from submission to rank, with 10,000 players."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import msgspec

from bench import load, traffic
from bench.baseline import f
from bench.figures import report, require
from bench.world import World, serving, token_of

PLAYERS = 10_000
WARM_UP_LAPS = 2_000
LATENCY_S = 20
PROBES = 400
MOST_MB = {"web": 120, "worker": 250}
POLL_S = 0.015


def prepare(world: World) -> None:
    world.add_players(PLAYERS)
    world.await_medals()
    send(world, WARM_UP_LAPS)


def send(world: World, count: int, *, in_batches: bool = False) -> tuple[float, str]:
    laps = world.drive(count)
    sent = traffic.batches(laps) if in_batches else traffic.single_laps(laps)
    outcome = traffic.timed(world, count, sent)
    traffic.check_laps(world, laps, sent)
    return outcome


def stack() -> None:
    baseline = f()
    with serving(on_stack=True) as world:
        prepare(world)
        singles, note = send(world, 40_000)
        report(
            "Laps one a request, verified and ranked", singles / baseline, "F", note, at_least=0.45
        )
        rate, note = send(world, 60_000, in_batches=True)
        report(
            "Laps in batches of 500, verified and ranked", rate / baseline, "F", note, at_least=1.3
        )
        latency(world, singles / 2)
        world.rank_everyone()

        laps = world.drive(4_000, race=0)
        arriving = traffic.single_laps(laps, per_second=200)
        top = traffic.reads(world, 50_000, lambda: "limit=100")
        rate, note = traffic.timed(world, len(top.requests), top, arriving)
        traffic.check_reads(top, 100)
        traffic.check_laps(world, laps, arriving)
        report("Top 100, while 200 laps a second arrive", rate / baseline, "F", note, at_least=0.8)

        top = traffic.reads(world, 30_000, lambda: "limit=100")
        rate, note = traffic.timed(world, len(top.requests), top)
        traffic.check_reads(top, 100)
        report("Top 100, while none do", rate / baseline, "F", note)

        near = traffic.reads(world, 40_000, lambda: traffic.around(world))
        rate, note = traffic.timed(world, len(near.requests), near)
        traffic.check_reads(near, traffic.AROUND_ROWS)
        report("Around-me, random players", rate / baseline, "F", note, at_least=0.55)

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
        report("Embedded: laps verified and ranked", rate / baseline, "F", note, at_least=0.15)


def latency(world: World, per_second: float) -> None:
    """Under steady load, some players send a lap and poll until they are told their rank."""
    laps, probes = world.drive(int(per_second * LATENCY_S)), world.drive(PROBES)
    steady = traffic.single_laps(laps, per_second)
    client = httpx.Client(base_url=world.server.url + traffic.API)
    begins = time.perf_counter() + 0.5

    def probe(turn: int) -> float:
        lap = probes[turn]
        due = begins + turn * (LATENCY_S - 1) / PROBES
        time.sleep(max(0, due - time.perf_counter()))
        headers = {"Authorization": f"Bearer {token_of(lap['player'])}"}
        path = f"boards/{lap['board']}/laps"
        reply = client.post(path, content=msgspec.json.encode(lap), headers=headers).json()
        while reply["status"] == "pending":
            time.sleep(POLL_S)
            reply = client.get(f"laps/{reply['id']}").json()
        require(reply["status"] == "verified" and reply["rank"], f"a probe got {reply}")
        return 1000 * (time.perf_counter() - due)

    with client, ThreadPoolExecutor(32) as pool:
        waiting = pool.map(probe, range(PROBES))
        elapsed_s = load.run(world.server.port, steady)
        waits_ms = list(waiting)
    world.await_verdicts()
    traffic.check_laps(world, laps, steady)
    note = f"median {statistics.median(waits_ms):.0f} ms, at {len(laps) / elapsed_s:,.0f} laps/s"
    p99_ms = statistics.quantiles(waits_ms, n=100, method="inclusive")[-1]
    report("From submission to ranked, p99", p99_ms, "ms", note, at_most=250)
