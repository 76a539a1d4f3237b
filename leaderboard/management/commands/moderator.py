import secrets
import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import transaction
from django.utils import timezone

from leaderboard.management.migrating import migrate
from leaderboard.models.moderation import COMMAND_LINE
from leaderboard.moderation import staff


class Command(BaseCommand):
    help = "Makes an account that can moderate at /admin/, and nothing more."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="letters, digits and @ . + - _")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        migrate()
        password = secrets.token_urlsafe(18)
        form = checked(name, password, password)
        if asks := sys.stdin.isatty():
            try:
                form = checked(name, getpass("Password: "), getpass("Password again: "))
            except EOFError:
                raise CommandError("No password was given, so no account was made.") from None
        with transaction.atomic():
            user = form.save()
            staff.give_role(user, staff.Role.MODERATOR)
            staff.log(user, "was created", COMMAND_LINE, timezone.now())
        self.stdout.write(f"{user} can now log in at /admin/.")
        if not asks:
            self.stdout.write(f"Password, shown only this once: {password}")


def checked(name: str, password: str, again: str) -> "UserCreationForm[User]":
    form: UserCreationForm[User] = UserCreationForm(
        {"username": name, "password1": password, "password2": again}
    )
    if form.has_error("username", "unique"):
        raise CommandError(f"{name} already has an account. `changepassword` sets a new password.")
    if not form.is_valid():
        raise CommandError(" ".join(str(text) for texts in form.errors.values() for text in texts))
    return form
