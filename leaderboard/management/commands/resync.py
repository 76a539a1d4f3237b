from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone
from tqdm import tqdm

from leaderboard.infra.redis_client import RedisUnavailable
from leaderboard.rankings.checking import differences

MOST_SHOWN = 50


class Command(BaseCommand):
    help = (
        "Checks bests and tallies against the laps, and Redis against the database, and fixes "
        "what differs. It is safe while the server runs."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="change nothing, and exit with 1 if any differ"
        )

    def handle(self, *args: Any, check: bool, **options: Any) -> None:
        found = 0
        try:
            for found, difference in enumerate(differences(timezone.now(), progress_bar), 1):
                if found <= MOST_SHOWN:
                    with tqdm.external_write_mode():
                        self.stdout.write(f"{difference.board}: {difference.what}")
                if not check:
                    difference.fix(timezone.now())
        except RedisUnavailable:
            message = "Redis does not answer, so only bests and tallies were compared."
            raise CommandError(message, returncode=2) from None
        if found and check:
            raise CommandError(f"Differences found: {found:,}. `rally resync` fixes them.")
        self.stdout.write(f"Differences fixed: {found:,}" if found else "Every ranking is right.")


def progress_bar(steps: Sequence[int], stage: str) -> Iterable[int]:
    return tqdm(steps, stage, unit="step", disable=None, delay=1, leave=False)
