"""What 1,000 open boards cost, against the daily race's three: idle jobs, the front page, laps."""

import statistics
import time
from datetime import UTC, datetime

import httpx

from bench.figures import median_ms, report, require
from bench.throughput import prepare, send
from bench.world import World, serving

EVENTS = 250
TRACKS = ["random-dirt", "random-dirt", "random-dirt", "random-circuit"]
LAPS = 20_000
RUNS = 3
IDLE_S = 20
PAGE_VISITS = 300
MOST_RATIO = 1.2


def run() -> None:
    with serving(on_stack=True) as world:
        prepare(world)
        few = costs(world)
        daily, opened = world.races, open_events()
        world.races = opened
        send(world, LAPS)  # Every board has players, and every process has met its track.
        world.races = daily
        many = costs(world)
        for name, (cost, unit) in many.items():
            note = f"{few[name][0]:.3g} {unit}, then {cost:.3g}"
            ratio = cost / few[name][0]
            report(f"{name}, with {len(opened):,} boards", ratio, "times", note, at_most=MOST_RATIO)
        for count in (3, 100, len(opened)):
            world.races = opened[:count]
            rate, note = send(world, LAPS)
            ratio = 1e6 / rate / few["A daily lap"][0]
            report(f"A lap, spread evenly over {count:,} of them", ratio, "times", note)


def open_events() -> list:
    """They go without medals, which would take the slow lane a quarter of an hour."""
    from leaderboard.events.editing import editing, save_event
    from leaderboard.models import Board, Event

    now = datetime.now(UTC)
    races = Board.objects.filter(kind="race").exclude(round__event="daily")
    with editing(now):
        for number in range(EVENTS):
            save_event(Event(f"cup-{number}", f"Cup {number}", TRACKS, repeat="weekly"), now)
        races.update(planned_at=now)
    return list(races.order_by("id"))


def costs(world: World) -> dict[str, tuple[float, str]]:
    lap_us = statistics.median(1e6 / send(world, LAPS)[0] for _ in range(RUNS))
    settle(world)
    before = world.cpu_s()
    time.sleep(IDLE_S)
    idle_s = sum(spent - before[name] for name, spent in world.cpu_s().items() if name != "load")
    with httpx.Client(base_url=world.server.url) as client:
        page_ms = median_ms(lambda _: client.get("/").raise_for_status(), range(PAGE_VISITS))
    return {
        "An idle stack": (1000 * idle_s / IDLE_S, "ms of CPU a second"),
        "The front page": (page_ms, "ms"),
        "A daily lap": (lap_us, "µs"),
    }


def settle(world: World) -> None:
    """Leaves no job with work. Examining every board's top laps would take hours at its share."""
    from leaderboard.models import Board, Case

    Board.objects.update(screening_due=None)
    deadline = time.monotonic() + 300
    while Board.objects.filter(top_scan_due__isnull=False).exists():
        require(time.monotonic() < deadline, "the top laps are still being scanned")
        time.sleep(0.5)
    Case.objects.update(examined=True)
    world.tidy()
    time.sleep(2)
