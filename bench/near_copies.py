"""Measures the near-copy rule on simulated laps.

The thresholds were chosen on race 1 of 2026-01-01 and on circuits 1 and 2, which are not used here.
"""

from collections import defaultdict
from datetime import date, timedelta

from leaderboard.driver.medals import plan
from tests.fairplay.forgeries import ALTERATIONS
from tests.fairplay.trials import HONEST, flagged, trial
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec

TRACKS_OF_EACH_KIND = 4
BOARD_LAPS = 1_000


def run() -> None:
    numbers = range(TRACKS_OF_EACH_KIND)
    specs = {
        "Dirt": [daily_spec(date(2027, 3, 1) + timedelta(n), 1 + n % 3) for n in numbers],
        "Circuits": [circuit_spec(7_000 + n, hills=n % 2 == 1) for n in numbers],
    }
    columns: dict[str, dict[str, list[float]]] = {
        name: defaultdict(list) for name in (*specs, "Both")
    }
    for name, of_kind in specs.items():
        for track in map(generate, of_kind):
            medals = plan(track).values()
            found = trial(track, board_laps=BOARD_LAPS, honest_laps=60, copies=15, medals=medals)
            for kind, degrees in found.items():
                columns[name][kind] += degrees
                columns["Both"][kind] += degrees

    rows = {kind: [kind] for kind in ALTERATIONS} | {"all copies": list(ALTERATIONS)}
    rows |= {f"honest, {kind}": [kind] for kind in HONEST} | {"all honest": list(HONEST)}
    print(f"| Flagged | {' | '.join(columns)} |\n|---|---|---|---|")
    for label, kinds in rows.items():
        counts = [flagged(column, kinds) for column in columns.values()]
        print(f"| {label} | {' | '.join(f'{n} of {of} ({n / of:.1%})' for n, of in counts)} |")
    for kind in HONEST:
        print(f"The nearest honest {kind} lap got {max(columns['Both'][kind]):.0%} of the way.")
