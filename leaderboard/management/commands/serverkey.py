"""`rally serverkey`: the keys of a studio's game servers."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from leaderboard import limits
from leaderboard.management.migrating import migrate
from leaderboard.models import ServerKey
from leaderboard.players.tokens import issue_server_key, revoke_server_key


class Command(BaseCommand):
    help = "Creates, lists and revokes the keys of game servers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new key, which is shown only once")
        create.add_argument("label", nargs="+", help="what the key is for")
        actions.add_parser("list", help="list every key, without its secret")
        revoke = actions.add_parser("revoke", help="stop a key at once")
        revoke.add_argument("id", type=int, help="as `list` shows it")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        migrate()
        if action == "create":
            self.create(" ".join(" ".join(options["label"]).split()))
        elif action == "revoke":
            self.revoke(options["id"])
        else:
            self.show_all()

    def create(self, label: str) -> None:
        if not 0 < len(label) <= limits.KEY_LABEL_CHARACTERS or not label.isprintable():
            raise CommandError(
                f"A label has 1 to {limits.KEY_LABEL_CHARACTERS} printable characters."
            )
        key, secret = issue_server_key(label, timezone.now())
        self.stderr.write(f"Key {key.pk} ({label}) is shown only this once:", style_func=str)
        self.stdout.write(secret)

    def revoke(self, key_id: int) -> None:
        key = ServerKey.objects.filter(pk=key_id).first()
        if key is None:
            raise CommandError(f"No key has the id {key_id}. `serverkey list` shows them.")
        revoke_server_key(key, timezone.now())
        self.stdout.write(f"Key {key.pk} ({key}) is revoked.")

    def show_all(self) -> None:
        self.stdout.write(f"{'ID':<6}{'CREATED':<12}{'REVOKED':<12}LABEL")
        for key in ServerKey.objects.order_by("id"):
            revoked = f"{key.revoked_at:%Y-%m-%d}" if key.revoked_at else "-"
            self.stdout.write(f"{key.pk:<6}{key.created_at:%Y-%m-%d}  {revoked:<12}{key}")
