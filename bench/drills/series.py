"""The long form of the drills: over a hundred faults, in a random order."""

import random
from collections import defaultdict

from tqdm import tqdm

from bench.drills import faults, heats
from bench.drills.drill import SETTINGS, Outcome, drilling
from bench.drills.faults import Fault
from bench.figures import report
from scripts.throwaway import Embedded, Stack

ROUNDS = 8
HEAT_ROUNDS = 3
RECOVERY_S = 10
# Rally takes PostgreSQL for frozen after 3 s of silence.
REPLY_S = 5

AT_MIDNIGHT = [
    faults.WEB_KILLED,
    faults.WORKER_KILLED,
    faults.BEAT_KILLED,
    faults.REDIS_FROZEN,
    faults.POSTGRES_RESTARTED,
]


def run() -> None:
    laps = count = 0
    for server, usual, at_midnight in (
        (Stack(**SETTINGS), faults.ON_STACK, AT_MIDNIGHT),
        (Embedded(**SETTINGS), faults.EMBEDDED, faults.EMBEDDED[:1]),
    ):
        plan = [(fault, False) for fault in usual * ROUNDS] + [(each, True) for each in at_midnight]
        laps += _run_plan(server, random.sample(plan, len(plan)))
        count += len(plan)
    note = f"{laps:,} laps, each judged once and ranked right"
    report("Faults with nothing lost", count, "", note, at_least=100)


def _run_plan(server: Embedded, plan: list[tuple[Fault, bool]]) -> int:
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    with server, drilling(server) as drill:
        for fault, across_midnight in tqdm(plan, "Drilling", leave=False, disable=None):
            name = fault.name + " at midnight" * across_midnight
            outcomes[name].append(drill.run(fault, across_midnight=across_midnight))
        heats.publish_short_track(server)
        for heat_fault in heats.ON_STACK if isinstance(server, Stack) else heats.EMBEDDED:
            ended = [heats.run_heat(server, [heat_fault]) for _ in range(HEAT_ROUNDS)]
            name = f"Recovery: {heat_fault.name}"
            late = sum(each.late_laps for each in ended)
            note = f"worst of {len(ended)}; {late} of {heats.BOTS * len(ended)} laps were late"
            report(name, max(each.recovery_s for each in ended), "s", note, at_most=RECOVERY_S)
    for name, each in sorted(outcomes.items()):
        recovery_s, reply_s = map(max, zip(*each, strict=True))
        report(f"Recovery: {name}", recovery_s, "s", f"worst of {len(each)}", at_most=RECOVERY_S)
        report(f"  slowest reply: {name}", reply_s, "s", at_most=REPLY_S)
    return len(drill.crowd.ledger.laps)
