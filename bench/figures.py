"""Prints each figure as it is measured, and remembers the targets that were missed."""

import pkgutil
import statistics
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

missed: list[str] = []


def report(
    name: str,
    value: float,
    unit: str,
    note: str = "",
    *,
    at_least: float | None = None,
    at_most: float | None = None,
) -> None:
    target = ""
    if at_least is not None or at_most is not None:
        met = value >= at_least if at_least is not None else value <= (at_most or 0)
        bound = f">= {at_least:g}" if at_least is not None else f"<= {at_most:g}"
        target = f"{bound} {'met' if met else 'MISSED'}"
        if not met:
            missed.append(name)
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{name:<54}{number:>9} {unit:<6}{target:<16}{note}", flush=True)


def seconds_each(action: Callable[[T], object], items: Iterable[T]) -> list[float]:
    spent = []
    for item in items:
        started = time.perf_counter()
        action(item)
        spent.append(time.perf_counter() - started)
    return spent


def median_ms(action: Callable[[T], object], items: Iterable[T]) -> float:
    return 1000 * statistics.median(seconds_each(action, items))


def require(condition: object, problem: str) -> None:
    """A figure counts only if the work behind it was right."""
    if not condition:
        raise SystemExit(f"The bench got a wrong result: {problem}")


def misses_of(section: str) -> list[str]:
    pkgutil.resolve_name(section)()
    return missed
