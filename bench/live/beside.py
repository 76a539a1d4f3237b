"""What goes on beside thousands of open connections: laps, and the use of the cores."""

import multiprocessing
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from bench import load, traffic
from bench.figures import report
from bench.world import World

CONNECTIONS = 64


def percentile(values: Sequence[float], percent: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]


def _send(port: int, laps: load.Load) -> load.Load:
    load.run(port, laps)
    return laps


@contextmanager
def laps_beside(
    world: World, laps: traffic.Laps, per_second: float, name: str, at_most_ms: float | None = None
) -> Iterator[Callable[[], bool]]:
    """Sends them from a process of its own, which the other load cannot hold up.

    It gives a function that says whether all have been answered.
    """
    prepared = traffic.single_laps(laps, per_second)
    prepared.connections = CONNECTIONS
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        sending = process.submit(_send, world.server.port, prepared)
        before, started = world.cpu_s(), time.perf_counter()
        yield sending.done
        elapsed_s, after = time.perf_counter() - started, world.cpu_s()
        sent = sending.result()
    traffic.check_laps(world, laps, sent)
    note = f"median {1000 * percentile(sent.seconds, 50):.0f} ms, at {per_second:g} laps/s"
    report(name, 1000 * percentile(sent.seconds, 99), "ms", note, at_most=at_most_ms)
    cores = {service: (after[service] - before[service]) / elapsed_s for service in after}
    note = ", ".join(f"{service} {share:.2f}" for service, share in cores.items())
    report("Cores in use meanwhile", sum(cores.values()), "", note)
