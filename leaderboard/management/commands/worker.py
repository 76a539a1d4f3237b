from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from leaderboard.infra.wakeups import LANES
from rally import processes


class Command(BaseCommand):
    help = "Runs the stack's Celery workers: a process each for verdicts, modules and slow jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lane", choices=LANES, help="serve only this lane; fast includes modules"
        )

    def handle(self, *args: Any, lane: str | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError(
                "A worker needs DATABASE_URL and REDIS_URL. Without them `rally serve` does it all."
            )
        lanes = {None: LANES, "fast": ("fast", "modules")}.get(lane) or [str(lane)]
        processes.supervise("rally.celery.work", list(lanes))
