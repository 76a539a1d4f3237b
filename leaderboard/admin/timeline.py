"""A lap's inputs as a picture and as rates, which tell hands from programs."""

from bisect import bisect_left
from typing import NamedTuple

from leaderboard.rulesets.interface import Ruleset


class Timeline(NamedTuple):
    """`steering` and `buttons` are SVG paths, with x in ticks."""

    label: str
    ticks: int
    steering: str
    buttons: dict[str, str]
    changes_per_s: float
    busiest_second: int
    one_tick_runs: int
    steering_values: int


def timeline(label: str, ruleset: Ruleset, packed: bytes, last_tick: int | None = None) -> Timeline:
    runs, tick, second = [], 0, ruleset.ticks_per_second
    for ticks, steer, buttons in ruleset.held_controls(packed):
        if last_tick and tick >= last_tick:
            break
        end = min(tick + ticks, last_tick or tick + ticks)
        runs.append((tick, end, steer, buttons))
        tick = end
    changes = [start for start, *_ in runs[1:]]
    in_a_second = (bisect_left(changes, t + second) - n for n, t in enumerate(changes))
    return Timeline(
        label,
        tick,
        steering="M0 0" + "".join(f"V{steer}H{end}" for _, end, steer, _ in runs) + "V0",
        buttons={
            name: "".join(f"M{start} 0H{end}" for start, end, _, held in runs if held >> bit & 1)
            for bit, name in enumerate(ruleset.button_names)
        },
        changes_per_s=len(changes) * second / tick,
        busiest_second=max(in_a_second, default=0),
        one_tick_runs=sum(end - start == 1 for start, end, _, _ in runs[:-1]),
        steering_values=len({steer for _, _, steer, _ in runs}),
    )
