"""`rally verify`: replay laps from a file, with no server and no database."""

import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from leaderboard.management.arguments import add_track_arguments, read_game, read_ruleset, read_text
from leaderboard.rulesets.interface import PackedLap, Ruleset
from leaderboard.rulesets.lap_files import OtherRules, json_values, read_lap
from leaderboard.rulesets.lap_times import lap_times
from leaderboard.rulesets.verdicts import Verdict, explain

MOST_LAPS_INTERPRETED = 50  # More than these repay the time that numba takes to load.
EXAMPLE = '{"inputs": [[ticks, steer, buttons], ...], "time_ms": 41250}'


class Command(BaseCommand):
    help = "Replay laps offline and print a verdict for each. Exits with 0 only if all count."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_track_arguments(parser)
        parser.add_argument(
            "file",
            metavar="FILE",
            help=f"one or more laps such as {EXAMPLE}, or - for standard input; "
            "without time_ms, any finished lap counts",
        )
        parser.add_argument(
            "--trace", action="store_true", help="first print the state at every tick, one a line"
        )

    def handle(self, *args: str, **options: Any) -> None:
        ruleset = read_ruleset(options["track"], read_game(options["game"]))
        laps = _read_laps(options["file"], ruleset)
        many = len(laps) > MOST_LAPS_INTERPRETED
        verdicts = ruleset.judge(laps) if many else [ruleset.judge_one(*lap) for lap in laps]
        reports = [_report(ruleset, verdict) for verdict in verdicts]
        for (packed, _), report in zip(laps, reports, strict=True):
            if options["trace"]:
                for state in ruleset.states(packed):
                    self.stdout.write(json.dumps(state))
            self.stdout.write(json.dumps(report))
        faults = [(n, report["detail"]) for n, report in enumerate(reports, 1) if report["reason"]]
        if faults:
            number, detail = faults[0]
            which = f"{len(faults)} of {len(laps)} laps do not count. Lap {number}"
            raise CommandError(f"{which if len(laps) > 1 else 'The lap does not count'}: {detail}")


def _read_laps(name: str, ruleset: Ruleset) -> list[PackedLap]:
    text, where = read_text(name), "standard input" if name == "-" else name
    laps: list[PackedLap] = []
    try:
        for value in json_values(text):
            laps.append(read_lap(value, ruleset))
    except OtherRules as error:
        raise CommandError(f"Lap {len(laps) + 1} of {where} {error}") from None
    except (ValueError, RecursionError) as error:
        raise CommandError(
            f"Cannot read lap {len(laps) + 1} of {where}: {str(error).rstrip('.')}. "
            f"A lap is JSON such as {EXAMPLE}."
        ) from error
    if not laps:
        raise CommandError(f"There is no lap in {where}. A lap is JSON such as {EXAMPLE}.")
    return laps


def _report(ruleset: Ruleset, verdict: Verdict) -> dict[str, object]:
    return {
        "status": "rejected" if verdict.reason else "verified",
        "time_ms": verdict.time_ms,
        "splits_ms": verdict.splits_ms,
        **lap_times(ruleset, verdict.splits_ms),
        "tick": verdict.tick,
        "reason": verdict.reason,
        "detail": verdict.reason and explain(verdict.reason, verdict.tick, verdict.time_ms),
    }
