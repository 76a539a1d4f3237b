from typing import Any

from django.core.management import BaseCommand

from leaderboard.laps.verifying import requeue_set_aside


class Command(BaseCommand):
    help = "Sends laps that were set aside, because their replay kept failing, back to the workers."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Laps queued again: {requeue_set_aside():,}")
