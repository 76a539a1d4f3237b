"""`rally drive`: print laps driven by a bot."""

import secrets
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError

from leaderboard.management.arguments import add_track_arguments, read_game, read_ruleset
from leaderboard.rulesets.interface import DrivenLap, Ruleset, Undrivable

DEFAULT_SKILL = 0.8


class Command(BaseCommand):
    help = 'Drive a track with a bot, and print each lap as a line of {"inputs", "time_ms"}.'
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_track_arguments(parser)
        parser.add_argument(
            "--seed", type=int, metavar="N", help="gives the same laps again (default: random)"
        )
        parser.add_argument(
            "--skill",
            type=float,
            default=DEFAULT_SKILL,
            metavar="0..1",
            help="0 is a beginner and 1 an expert (default: %(default)s)",
        )
        parser.add_argument(
            "--count", type=int, default=1, metavar="N", help="how many laps, each different"
        )
        parser.add_argument(
            "--submit",
            metavar="URL",
            help="send the laps to this server and print their verdicts; TRACK may be any board",
        )
        parser.add_argument("--token", metavar="T", help="submit as this player, not as a new bot")
        parser.add_argument(
            "--live",
            action="store_true",
            help="fill room-CODE with --count bots, which race its heats until Ctrl-C",
        )

    def handle(self, *args: str, **options: Any) -> None:
        if not 0 <= options["skill"] <= 1:
            raise CommandError(f"--skill runs from 0 to 1, not {options['skill']}.")
        if options["count"] < 1:
            raise CommandError(f"--count must be at least 1, not {options['count']}.")
        if options["token"] is not None and options["submit"] is None:
            raise CommandError("--token is only for use with --submit URL.")
        seed = secrets.randbits(63) if options["seed"] is None else options["seed"]
        laps = partial(_laps, seed=seed, skill=options["skill"], count=options["count"])
        name, game = options["track"], read_game(options["game"])
        if options["live"]:
            if options["submit"] is None or options["token"] is not None:
                raise CommandError("--live needs --submit URL, and its bots take no --token.")
            from leaderboard.management.bots.filling import fill_room

            fill_room(options["submit"], name, options["count"], seed, options["skill"], self._say)
            return
        if options["submit"] is not None:
            from leaderboard.management.racing import race  # Offline runs need none of it.

            race(options["submit"], options["token"], name, game, laps, self.stdout.write)
            return
        for lap in laps(read_ruleset(name, game)):
            self.stdout.write(msgspec.json.encode(lap).decode())

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _laps(ruleset: Ruleset, seed: int, skill: float, count: int) -> Iterator[DrivenLap]:
    try:
        # Later laps stride far from `seed`, so that runs with nearby seeds share none.
        for number in range(count):
            yield ruleset.drive(seed=seed + (number << 64), skill=skill)
    except Undrivable as error:
        raise CommandError(error) from error
