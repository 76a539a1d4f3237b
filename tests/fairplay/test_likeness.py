"""The short form of bench/near_copies.py. The laps are simulated."""

from collections import defaultdict
from datetime import date

from tests.fairplay.forgeries import ALTERATIONS
from tests.fairplay.trials import HONEST, flagged, trial
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec


def test_altered_copies_are_caught_and_independent_laps_are_not():
    degrees = defaultdict(list)
    for spec in (daily_spec(date(2026, 9, 7), 1), circuit_spec(5)):
        for kind, found in trial(generate(spec), board_laps=100, honest_laps=52, copies=6).items():
            degrees[kind] += found
    caught, copies = flagged(degrees, ALTERATIONS)
    accused, honest = flagged(degrees, HONEST)
    assert all(len(degrees[kind]) >= 6 for kind in ALTERATIONS)
    assert caught / copies >= 0.95
    assert accused / honest < 0.01
