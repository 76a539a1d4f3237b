"""Whether memory stays flat under ten minutes of mixed load."""

from bench import load, traffic
from bench.figures import report
from bench.throughput import MOST_MB, prepare
from bench.world import serving

MINUTES = 10
LAPS_PER_S = 500
READS_PER_S = 1_500
# The first minutes fill threads, pools and caches.
SETTLED_AFTER_MINUTES = 2


def run() -> None:
    with serving(on_stack=True) as world:
        prepare(world)
        world.rank_everyone()
        sizes: dict[str, list[float]] = {service: [] for service in MOST_MB}
        for _ in range(MINUTES):
            laps = world.drive(60 * LAPS_PER_S)
            arriving = traffic.single_laps(laps, LAPS_PER_S)
            reads = traffic.reads(world, 60 * READS_PER_S, lambda: traffic.around(world))
            reads.per_second = READS_PER_S
            load.run(world.server.port, arriving, reads)
            world.await_verdicts()
            traffic.check_laps(world, laps, arriving)
            traffic.check_reads(reads, traffic.AROUND_ROWS)
            for service, series in sizes.items():
                series.append(world.largest_mb(service))
        for service, most_mb in MOST_MB.items():
            series = sizes[service]
            note = "each minute: " + " ".join(f"{size:.0f}" for size in series)
            report(f"Soak: largest {service} process", max(series), "MB", note, at_most=most_mb)
            growth = 100 * (series[-1] / series[SETTLED_AFTER_MINUTES - 1] - 1)
            report(f"  growth after minute {SETTLED_AFTER_MINUTES}", growth, "%", at_most=5)
