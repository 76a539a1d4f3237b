from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from rally import celery


class Command(BaseCommand):
    help = "Runs the stack's Celery beat, which schedules the background jobs."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError(
                "Beat needs DATABASE_URL and REDIS_URL. Without them `rally serve` does it all."
            )
        celery.beat()
