"""Times everything that Rally does, on a small database and on one with a million laps."""

import multiprocessing
import secrets
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime

from bench.figures import report, require
from bench.wide.timing import Timings
from bench.world import serving

SMALL = {"laps": 10_000, "players": 1_000, "days": 30, "audited_laps": 201}
LARGE = {"laps": 1_000_000, "players": 100_000, "days": 365, "audited_laps": 20_001}
TARGETS_MS = {"Pages": 30, "Admin": 200, "Idle jobs": 10}


def stack() -> None:
    compare(on_stack=True)


def embedded() -> None:
    compare(on_stack=False)


def compare(*, on_stack: bool) -> None:
    # A process for each, as each points Django at a new database.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        small, large = (
            pool.submit(time_everything, on_stack, size).result() for size in (SMALL, LARGE)
        )
    for group, timings in large.items():
        print(f"\n{f'{group}, in ms':<54}{'small':>9}{'large':>9}{'large, first time':>19}")
        for name, timing in timings.items():
            medians = f"{small[group][name].median_ms:>9,.1f}{timing.median_ms:>9,.1f}"
            print(f"{name:<54}{medians}{timing.first_ms:>19,.0f}")
    print()
    for group, target in TARGETS_MS.items():
        median_ms, name = max((timing.median_ms, name) for name, timing in large[group].items())
        report(f"{group}: slowest with a million laps", median_ms, "ms", name, at_most=target)
    audit_s = large["Commands"]["audit day.jsonl"].median_ms / 1000
    report("Audit, with its start-up", LARGE["audited_laps"] / audit_s, "laps/s")


def time_everything(on_stack: bool, size: dict[str, int]) -> dict[str, Timings]:
    with serving(on_stack=on_stack, RALLY_METRICS_TOKEN=secrets.token_hex(16)) as world:
        from bench.wide import chores, filling, visits  # They need Django to be set up.
        from leaderboard.models import Lap
        from leaderboard.rooms.lifecycle import fresh_circuit, make_room

        world.add_players(1)
        make_room(filling.REGULAR, fresh_circuit(hills=False), datetime.now(UTC))
        world.await_medals()
        for service in chores.rally_services(world):
            service.stop()
        audited = filling.fill(world, filling.Size(**size))
        require(Lap.objects.count() >= size["laps"], "the database is too small")
        timings = {"Operations": chores.operations(world)}
        visitor = visits.Visitor(world, audited)
        world.await_medals()
        return timings | {
            "Idle jobs": chores.idle_jobs(),
            "Pages": visitor.pages(),
            "Admin": visitor.admin(),
            "Commands": chores.commands(world, audited),
            "API": visitor.api(),
        }
