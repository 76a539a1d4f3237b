"""Each kind of load, with the check of its replies."""

import random
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import httpx
import msgspec

from bench import load
from bench.figures import require
from bench.world import World, token_of

API = "/api/v1"
AROUND_ROWS = 10
CLIENTS = 512
WAIT_S = 30

Laps = list[dict[str, Any]]


def single_laps(laps: Laps, per_second: float | None = None, *, packed: bool = True) -> load.Load:
    """Each is answered with its rank."""
    requests = []
    for lap in laps:
        inputs = lap["packed" if packed else "inputs"]
        body = {"inputs": inputs, "time_ms": lap["time_ms"], "ticket": lap["ticket"]}
        path = f"{API}/boards/{lap['board']}/laps?wait={WAIT_S}"
        requests.append(load.request(path, msgspec.json.encode(body), token_of(lap["player"])))
    return load.Load(requests, CLIENTS, per_second)


def laps_with_tickets(laps: Laps) -> load.Load:
    """Each client fetches a ticket, then sends a lap as JSON runs.

    The lap spends an older ticket, since a fresh one buys a lap only after 40 s.
    """
    sent = single_laps(laps, packed=False)
    sent.first = [load.request(f"{API}/boards/{lap['board']}/tickets", b"") for lap in laps]
    return sent


def batches(laps: Laps) -> load.Load:
    from leaderboard.limits import BATCH_LAPS
    from leaderboard.players.tokens import issue_server_key

    _, key = issue_server_key("bench", datetime.now(UTC))
    fields = ("player", "board", "time_ms")  # A game server needs no ticket.
    laps = [{name: lap[name] for name in fields} | {"inputs": lap["packed"]} for lap in laps]
    parts = (laps[start : start + BATCH_LAPS] for start in range(0, len(laps), BATCH_LAPS))
    bodies = (msgspec.json.encode({"laps": part}) for part in parts)
    return load.Load([load.request(f"{API}/server/laps", body, key) for body in bodies], 4)


def check_laps(world: World, laps: Laps, sent: load.Load) -> None:
    """Each reply names a lap that is stored as sent and verified, and Redis ranks its player."""
    from leaderboard.models import Lap

    ids = []
    for _, status, body in sorted(sent.replies):
        require(status in (200, 202), f"a lap got {status}: {body[:300]!r}")
        reply = msgspec.json.decode(body)
        require("results" in reply or reply["rank"], f"a lap was not told its rank: {reply}")
        ids += [int(receipt["id"]) for receipt in reply.get("results", [reply])]
    require(len(set(ids)) == len(ids), "two laps share an id")
    rows = Lap.objects.filter(pk__range=(min(ids), max(ids)))
    stored = {row[0]: row[1:] for row in rows.values_list("id", "player", "time_ms", "verdict")}
    for lap_id, lap in zip(ids, laps, strict=False):
        expected = (lap["player"], lap["time_ms"], "verified")
        require(stored[lap_id] == expected, f"lap {lap_id} is {stored[lap_id]}, not {expected}")
    with httpx.Client(base_url=world.server.url + API) as client:
        for lap in random.choices(laps[: len(ids)], k=100):
            standing = client.get(f"boards/{lap['board']}/standings/{lap['player']}").json()
            require(standing["time_ms"] <= lap["time_ms"], f"{standing} misses a lap")


def reads(world: World, count: int, query: Callable[[], str]) -> load.Load:
    path = f"{API}/boards/{world.races[0].name}/ranking?"
    return load.Load([load.request(path + query()) for _ in range(count)], CLIENTS)


def around(world: World) -> str:
    return f"limit={AROUND_ROWS}&around={random.randint(1, world.players)}"


def check_reads(sent: load.Load, rows: int) -> None:
    """Each reply is a full run of consecutive ranks in order of time, with the player asked for."""
    players_in: dict[bytes, set[bytes]] = {}
    for index, status, body in sent.replies:
        require(status == 200, f"a read got {status}: {body[:300]!r}")
        if body not in players_in:
            standings = msgspec.json.decode(body)["standings"]
            ranks, times = ([row[key] for row in standings] for key in ("rank", "time_ms"))
            require(ranks == list(range(ranks[0], ranks[0] + rows)), f"ranks {ranks}")
            require(times == sorted(times), f"times {times}")
            players_in[body] = {b"%d" % row["player"]["id"] for row in standings}
        asked = sent.requests[index].partition(b"around=")[2].partition(b" ")[0]
        require(not asked or asked in players_in[body], f"player {asked!r} is not in their window")


def timed(
    world: World, count: int, main: load.Load, beside: load.Load | None = None
) -> tuple[float, str]:
    """The rate at which `count` things were done, verdicts included, and the CPU time of each."""
    before, started = world.cpu_s(), time.perf_counter()
    load.run(world.server.port, main, beside)
    if beside is None:
        world.await_verdicts()
    rate = count / (time.perf_counter() - started)
    costs = {name: (spent - before[name]) * 1e6 / count for name, spent in world.cpu_s().items()}
    profile = ", ".join(f"{name} {cost:.0f}" for name, cost in costs.items() if cost >= 0.5)
    world.await_verdicts()
    return rate, f"{rate:,.0f}/s; CPU µs each: {profile}"
