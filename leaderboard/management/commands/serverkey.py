"""`rally serverkey`: the keys of a studio's game servers."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import transaction
from django.utils import timezone

from leaderboard import limits
from leaderboard.management.migrating import migrate
from leaderboard.models import ServerKey
from leaderboard.models.moderation import COMMAND_LINE
from leaderboard.moderation import server_keys
from leaderboard.refusals import Refusal


class Command(BaseCommand):
    help = "Creates, lists and revokes the keys of game servers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new key, which is shown only once")
        create.add_argument("label", nargs="+", help="what the key is for")
        create.add_argument("--manage", action="store_true", help="let it apply game files too")
        actions.add_parser("list", help="list every key, without its secret")
        revoke = actions.add_parser("revoke", help="stop a key at once")
        revoke.add_argument("id", type=int, help="as `list` shows it")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        migrate()
        if action == "create":
            self.create(" ".join(" ".join(options["label"]).split()), options["manage"])
        elif action == "revoke":
            self.revoke(options["id"])
        else:
            self.show_all()

    @transaction.atomic
    def create(self, label: str, manages: bool) -> None:
        if not 0 < len(label) <= limits.KEY_LABEL_CHARACTERS or not label.isprintable():
            raise CommandError(
                f"A label has 1 to {limits.KEY_LABEL_CHARACTERS} printable characters."
            )
        key, secret = server_keys.create(label, COMMAND_LINE, timezone.now(), manages=manages)
        self.stderr.write(f"{server_keys.title_of(key)} is shown only this once:", style_func=str)
        self.stdout.write(secret)

    @transaction.atomic
    def revoke(self, key_id: int) -> None:
        key = ServerKey.objects.filter(pk=key_id).first()
        if key is None:
            raise CommandError(f"No key has the id {key_id}. `serverkey list` shows them.")
        try:
            self.stdout.write(server_keys.revoke(key, COMMAND_LINE, timezone.now()).reason)
        except Refusal as refusal:  # The key is stopped, which is what was asked.
            self.stdout.write(refusal.detail)

    def show_all(self) -> None:
        self.stdout.write(f"{'ID':<6}{'CREATED':<12}{'REVOKED':<12}{'SHA-256':<10}LABEL")
        for key in ServerKey.objects.order_by("id"):
            revoked = f"{key.revoked_at:%Y-%m-%d}" if key.revoked_at else "-"
            dates = f"{key.created_at:%Y-%m-%d}  {revoked:<12}"
            label = f"{key} (manage key)" if key.manages else key.label
            self.stdout.write(f"{key.pk:<6}{dates}{server_keys.fingerprint(key):<10}{label}")
