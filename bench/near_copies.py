"""Measures the near-copy rules on simulated laps.

The thresholds were chosen on race 1 of 2026-01-01 and on circuits 1 and 2, which are not used here.
"""

from collections import defaultdict
from datetime import date, timedelta

from leaderboard.driver.medals import plan
from leaderboard.rulesets.likeness import CERTAIN_SHARE
from tests.fairplay.forgeries import ALTERATIONS
from tests.fairplay.trials import HONEST, Result, count, trial
from trackgen.generate import generate
from trackgen.spec import circuit_spec, daily_spec

TRACKS_OF_EACH_KIND = 6
HONEST_LAPS = 450  # on each track
COPIES = 15  # of each kind, on each track
OUTCOMES = {
    "Flagged": "is_flagged",
    "Removed at the top": "is_removed_at_the_top",
    "Removed at any rank": "is_removed_at_any_rank",
}


def run() -> None:
    numbers = range(TRACKS_OF_EACH_KIND)
    specs = [daily_spec(date(2027, 5, 1) + timedelta(n), 1 + n % 3) for n in numbers]
    specs += [circuit_spec(8_000 + n, hills=n % 2 == 1) for n in numbers]
    results: dict[str, list[Result]] = defaultdict(list)
    for track in map(generate, specs):
        found = trial(track, honest_laps=HONEST_LAPS, copies=COPIES, medals=plan(track).values())
        for kind, of_kind in found.items():
            results[kind] += of_kind

    rows = {kind: [kind] for kind in ALTERATIONS} | {"all copies": list(ALTERATIONS)}
    rows |= {f"honest, {kind}": [kind] for kind in HONEST} | {"all honest": list(HONEST)}
    print(f"| Kind | {' | '.join(OUTCOMES)} |\n|---|---|---|---|")
    for label, kinds in rows.items():
        counts = [count(results, kinds, outcome) for outcome in OUTCOMES.values()]
        print(f"| {label} | {' | '.join(f'{n} of {of} ({n / of:.1%})' for n, of in counts)} |")
    for kind in HONEST:
        nearest = max(result.certainty for result in results[kind])
        compared, of = count(results, [kind], "shares_a_fingerprint")
        print(
            f"Honest, {kind}: the most alike pair shares {nearest:.0%}, against "
            f"{CERTAIN_SHARE:.0%} for removal. {compared} of {of} share a fingerprint."
        )
