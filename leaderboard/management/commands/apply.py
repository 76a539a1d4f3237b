"""`rally apply`: publishes a game file's vehicles, tracks, rulesets and events."""

import os
from argparse import ArgumentParser
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from leaderboard import limits
from leaderboard.events.applying import apply_file
from leaderboard.events.attachments import Folder
from leaderboard.events.game_file import read_game_file
from leaderboard.events.mistakes import BadGameFile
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
            applied = _apply_here(text, Folder(file), dry_run)
        else:
            body = {"toml": text, "dry_run": dry_run, "files": _named_files(text, Folder(file))}
            applied = _apply_there(server, key or os.environ.get(KEY_VARIABLE), body)
        self.stdout.write("\n".join(_lines(applied)))


def _apply_here(text: str, folder: Folder, dry_run: bool) -> Applied:
    migrate()
    try:
        return apply_file(text, COMMAND_LINE, timezone.now, dry_run=dry_run, files=folder)
    except Refusal as refusal:
        raise CommandError(refusal.detail) from None


def _named_files(text: str, folder: Folder) -> dict[str, bytes]:
    """Mistakes are left for the server to list, unless one is that a file cannot be read here."""
    try:
        read_game_file(text, ZoneInfo(settings.RALLY_TIME_ZONE), folder).mistakes.raise_any()
    except BadGameFile as bad:
        if folder.has_failed:
            raise CommandError(bad.detail) from None
    return folder.found


def _apply_there(server: str, key: str | None, body: object) -> Applied:
    if not key:
        raise CommandError(
            f"--server needs --key or {KEY_VARIABLE}. Make one there with "
            "`rally serverkey create --manage LABEL`."
        )
    if len(msgspec.json.encode(body)) > limits.GAME_BODY_BYTES:
        most = f"{limits.GAME_BODY_BYTES // 2**20} MB"
        raise CommandError(f"With its files in base64, it is over {most}. Apply it in parts.")
    remote = Remote(server, timeout_s=limits.TRACK_CHECK_SECONDS + 60)
    remote.use_token(key, "key", "rk_")
    return remote.ask("POST", "server/game", Applied, body)


def _lines(applied: Applied) -> list[str]:
    lines = [f"Vehicle {each.name}: {each.change}." for each in applied.vehicles]
    lines += [f"Track {each.name}: {each.change}." for each in applied.tracks]
    lines += [f"Ruleset {each.name}: {each.change}." for each in applied.rulesets]
    lines += [f"Medals of {each.name}: set for its new boards." for each in applied.medals]
    for event in applied.events:
        lines += [f"Event {event.name}: {event.change}. {event.detail}", f"  Page:   {event.page}"]
        if event.boards:
            lines += [f"  Boards: {' '.join(event.boards)}", f"  Set:    {event.set}"]
    if not lines:
        return ["The file has no vehicles, tracks or events, so nothing changed."]
    if not applied.changed:
        return [*lines, "The server already matches the file."]
    return [*lines, "This was a dry run, so nothing changed." if applied.dry_run else "Applied."]
