"""Measures F, which every HTTP figure is a multiple of."""

import sys
from functools import cache
from pathlib import Path

import httpx

from bench import load
from bench.figures import report, require
from scripts.services import free_port
from scripts.throwaway import Throwaway

REQUESTS = 30_000


class _FixedView(Throwaway):
    def start(self) -> None:
        self.port = free_port()
        command = [sys.executable, "-m", "granian", "--interface=wsgi", f"--port={self.port}"]
        # One thread a process is this view's fastest setting, since it never waits.
        command += ["--workers=2", "--blocking-threads=1", "--backpressure=256"]
        command += ["--workers-kill-timeout=1", "bench.fixed_view:application"]
        self.add("fixed", command, self._answers, cwd=Path(__file__).parent.parent).start()

    def _answers(self) -> bool:
        try:
            return httpx.get(f"http://127.0.0.1:{self.port}/fixed").is_success
        except httpx.TransportError:
            return False


@cache
def f() -> float:
    """The best of three runs, in requests a second."""
    rates = []
    with _FixedView() as server:
        for _ in range(3):
            reads = load.Load([load.request("/fixed")] * REQUESTS)
            rates.append(REQUESTS / load.run(server.port, reads))
            require({status for _, status, _ in reads.replies} == {200}, "the fixed view failed")
    report("F, a DRF view that returns fixed bytes", max(rates), "/s")
    return max(rates)
