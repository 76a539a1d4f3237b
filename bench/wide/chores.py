"""Every command and background job, and what an operator waits for."""

from datetime import UTC, date, datetime, timedelta

import httpx
from django.core.management import get_commands

from bench.figures import require
from bench.wide.timing import Timings, measure, once
from bench.world import World
from leaderboard import jobs
from leaderboard.archive.closing import close_rounds
from leaderboard.fairplay.flags import examine_next_lap
from leaderboard.models import Case, Round
from leaderboard.rankings import redis_store
from leaderboard.rankings.sync import rebuild_cold_boards
from leaderboard.rankings.window import RankQuery
from scripts.services import Service
from scripts.throwaway import Stack

COMMANDS = [
    "track circuit-1",
    "drive circuit-1 --seed 1",
    "verify circuit-1 lap.json",
    "audit day.jsonl",
    "apply game.toml --dry-run",
    "masks --check",
    "moderator bench",
    "serverkey list",
    "webhook list",
    "requeue",
    "resync --check",
    "backup copy",
]
STARTED_COLD = {"serve", "worker", "beat"}


def rally_services(world: World) -> list[Service]:
    return [each for each in world.server.services if each.log.stem not in ("postgres", "redis")]


def operations(world: World) -> Timings:
    """Call it while Rally is stopped. It leaves Rally running."""
    now, timings = datetime.now(UTC), {}
    today = Round.objects.filter(boards=world.races[0])
    timings["Close today"] = once(lambda: close_rounds(now + timedelta(days=2)))
    require(today.exclude(archived_at=None).update(archived_at=None), "the day did not close")

    leader = Case.objects.filter(board=world.races[0], rank=1)
    timings["Examine a leading lap"] = measure(
        lambda _: require(examine_next_lap(now), "no lap was examined"),
        lambda: leader.update(examined=False),
    )

    def rebuild() -> None:
        while rebuild_cold_boards(now):
            pass
        for race in world.races:
            race.refresh_from_db()
            copy = redis_store.read(race, [RankQuery()], now)
            require(copy and copy[0].revision == race.revision, f"Redis lacks {race}")

    if isinstance(world.server, Stack):
        world.server.flush_redis()
        timings["Rebuild Redis"] = once(rebuild)

    def start() -> None:
        for service in rally_services(world):
            service.start(wait=False)
        for service in rally_services(world):
            service.wait_until_ready()
        httpx.get(world.server.url, timeout=60).raise_for_status()

    timings["Cold start, to the front page"] = once(start)
    return timings


def idle_jobs() -> Timings:
    return {
        job.run.__name__: measure(
            lambda now, job=job: require(not job.run(now), f"{job} is not idle"),  # type: ignore[misc]
            lambda: datetime.now(UTC),
        )
        for job in jobs.JOBS
    }


def commands(world: World, audited: date) -> Timings:
    server = world.server
    own = {name for name, app in get_commands().items() if app == "leaderboard"}
    left_out = own - STARTED_COLD - {line.split()[0] for line in COMMANDS}
    require(not left_out, f"these commands are not timed: {left_out}")
    day = httpx.get(f"{server.url}/api/v1/days/{audited}/laps.jsonl", timeout=60)
    (server.folder / "day.jsonl").write_bytes(day.raise_for_status().content)
    (server.folder / "game.toml").write_text('[events.timed]\ntracks = ["circuit-1"]')
    (server.folder / "lap.json").write_text(server.rally("drive", "circuit-1").stdout)
    return {
        line: once(lambda line=line: server.rally(*line.split()))  # type: ignore[misc]
        for line in COMMANDS
        if not (line.startswith("backup") and isinstance(server, Stack))
    }
