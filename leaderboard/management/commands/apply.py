"""`rally apply`: publishes a game file's vehicles, tracks and events."""

import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from leaderboard import limits
from leaderboard.events.applying import apply_file
from leaderboard.events.outcome import Applied
from leaderboard.management.arguments import read_text
from leaderboard.management.migrating import migrate
from leaderboard.management.remote import Remote
from leaderboard.models.moderation import COMMAND_LINE
from leaderboard.refusals import Refusal

KEY_VARIABLE = "RALLY_MANAGE_KEY"


class Command(BaseCommand):
    help = "Checks a game file, and makes the server match it, all or nothing, while it runs."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a game file, or - for standard input")
        parser.add_argument("--dry-run", action="store_true", help="only show what would change")
        parser.add_argument("--server", metavar="URL", help="apply it to this server, by its API")
        parser.add_argument(
            "--key", help=f"from `rally serverkey create --manage` (default: ${KEY_VARIABLE})"
        )

    def handle(self, *args: Any, file: str, dry_run: bool, **options: Any) -> None:
        server, key = options["server"], options["key"]
        if server is None and key is not None:
            raise CommandError("--key is only for use with --server URL.")
        text = read_text(file)
        if server is None:
            applied = _apply_here(text, dry_run)
        else:
            applied = _apply_there(server, key or os.environ.get(KEY_VARIABLE), text, dry_run)
        self.stdout.write("\n".join(_lines(applied)))


def _apply_here(text: str, dry_run: bool) -> Applied:
    migrate()
    try:
        return apply_file(text, COMMAND_LINE, timezone.now, dry_run=dry_run)
    except Refusal as refusal:
        raise CommandError(refusal.detail) from None


def _apply_there(server: str, key: str | None, text: str, dry_run: bool) -> Applied:
    if not key:
        raise CommandError(
            f"--server needs --key or {KEY_VARIABLE}. Make one there with "
            "`rally serverkey create --manage LABEL`."
        )
    remote = Remote(server, timeout_s=limits.TRACK_CHECK_SECONDS + 60)
    remote.use_token(key, "key", "rk_")
    return remote.ask("POST", "server/game", Applied, {"toml": text, "dry_run": dry_run})


def _lines(applied: Applied) -> list[str]:
    lines = [f"Vehicle {each.name}: {each.change}." for each in applied.vehicles]
    lines += [f"Track {each.name}: {each.change}." for each in applied.tracks]
    for event in applied.events:
        lines += [f"Event {event.name}: {event.change}. {event.detail}", f"  Page:   {event.page}"]
        if event.boards:
            lines += [f"  Boards: {' '.join(event.boards)}", f"  Set:    {event.set}"]
    if not lines:
        return ["The file has no vehicles, tracks or events, so nothing changed."]
    if not applied.changed:
        return [*lines, "The server already matches the file."]
    return [*lines, "This was a dry run, so nothing changed." if applied.dry_run else "Applied."]
