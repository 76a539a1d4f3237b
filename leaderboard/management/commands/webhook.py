from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction
from django.utils import timezone

from leaderboard.management.migrating import migrate
from leaderboard.models import Webhook
from leaderboard.models.moderation import COMMAND_LINE
from leaderboard.refusals import Refusal
from leaderboard.webhooks import managing

OPERATIONS = {
    "test": (managing.send_test, "queue a test message"),
    "retry": (managing.retry, "queue its undelivered messages again"),
    "enable": (managing.enable, "resume after its receiver answered 410 Gone"),
    "remove": (managing.remove, "remove a webhook and its unsent messages"),
}


class Command(BaseCommand):
    help = 'Manages the URLs that hear "day closed" and "new leader".'

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("add", help="add a URL, and print its secret").add_argument("url")
        actions.add_parser("list", help="show each webhook and how it is doing")
        for name, (_, text) in OPERATIONS.items():
            actions.add_parser(name, help=text).add_argument("which", metavar="ID_OR_URL")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        migrate()
        if action == "add":
            self.add(options["url"].strip())
        elif action == "list":
            webhooks = Webhook.objects.order_by("id")
            lines = [f"{each.pk}  {each.url}  {managing.status_of(each)}" for each in webhooks]
            self.stdout.write("\n".join(lines) or "There are no webhooks.")
        else:
            self.operate(action, options["which"].strip())

    @transaction.atomic
    def add(self, url: str) -> None:
        webhook = Webhook(url=url)
        try:
            webhook.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        managing.save(webhook, COMMAND_LINE, timezone.now())
        self.stdout.write(f"Added webhook {webhook.pk}. Its receiver checks signatures with:")
        self.stdout.write(webhook.secret)

    @transaction.atomic
    def operate(self, action: str, which: str) -> None:
        found = [each for each in Webhook.objects.all() if which in (str(each.pk), each.url)]
        if not found:
            raise CommandError(f"No webhook has the id or URL {which!r}. Try `rally webhook list`.")
        operation, _ = OPERATIONS[action]
        try:
            self.stdout.write(operation(found[0], COMMAND_LINE, timezone.now()).reason)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
