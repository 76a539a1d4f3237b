from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from leaderboard.management.migrating import migrate
from leaderboard.models import Webhook


class Command(BaseCommand):
    help = 'Adds, lists and removes the URLs that hear "day closed" and "new leader".'

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("add", help="add a URL, and print its secret").add_argument("url")
        actions.add_parser("list", help="show each webhook and how it is doing")
        remove = actions.add_parser("remove", help="remove a webhook and its unsent messages")
        remove.add_argument("which", metavar="ID_OR_URL")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        migrate()
        if action == "add":
            self.add(options["url"].strip())
        elif action == "remove":
            self.remove(options["which"].strip())
        else:
            lines = [described(webhook) for webhook in Webhook.objects.order_by("id")]
            self.stdout.write("\n".join(lines) or "There are no webhooks.")

    def add(self, url: str) -> None:
        webhook = Webhook(url=url)
        try:
            webhook.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        webhook.save()
        self.stdout.write(f"Added webhook {webhook.pk}. Its receiver checks signatures with:")
        self.stdout.write(webhook.secret)

    def remove(self, which: str) -> None:
        for webhook in Webhook.objects.all():
            if which in (str(webhook.pk), webhook.url):
                webhook.delete()
                self.stdout.write(f"Removed {webhook.url}")
                return
        raise CommandError(f"No webhook has the id or URL {which!r}. Try `rally webhook list`.")


def described(webhook: Webhook) -> str:
    waiting = webhook.deliveries.exclude(due_at=None).count()
    line = f"{webhook.pk}  {webhook.url}  {waiting} waiting"
    if webhook.failures:
        failed = webhook.deliveries.exclude(error="").order_by("id").last()
        line += f", {webhook.failures} failures in a row. {failed.error if failed else ''}"
    return line
