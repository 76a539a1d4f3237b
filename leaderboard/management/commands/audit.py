"""`rally audit`: replay a whole archived day, with no server and no database."""

import json
import re
import shutil
import sys
from argparse import ArgumentParser
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import httpx
import msgspec
from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from leaderboard.api.problems import Problem
from leaderboard.archive.auditing import audit
from leaderboard.archive.day_file import Head
from leaderboard.archive.reading import Differs, Unreadable

DIFFERS, UNREADABLE = 1, 2


class Command(BaseCommand):
    help = (
        "Replay every lap of an archived day and check its rankings. "
        "Exits with 0 if they are right, 1 if they are not, and 2 if the file cannot be read."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            metavar="FILE_OR_URL",
            help="such as http://localhost:8000/api/v1/days/2026-09-07/laps.jsonl, a saved copy, "
            "or - for standard input",
        )
        parser.add_argument(
            "--seal", metavar="SHA256", help="the hash that was published before the day opened"
        )

    def handle(self, *args: str, source: str, seal: str | None, **options: Any) -> None:
        if seal is not None and not re.fullmatch("[0-9a-fA-F]{64}", seal := seal.strip()):
            raise CommandError("--seal takes a hash of 64 hex digits.", returncode=UNREADABLE)
        try:
            with _open(source) as file:
                head = _audit(file, seal)
        except Differs as error:
            raise CommandError(f"Not confirmed: {error}", returncode=DIFFERS) from None
        except (Unreadable, OSError, UnicodeError, httpx.HTTPError, httpx.InvalidURL) as error:
            why = "It is not text. Unpack it, or save it as UTF-8."
            why = why if isinstance(error, UnicodeDecodeError) else str(error)
            raise CommandError(f"Cannot audit {source}: {why}", returncode=UNREADABLE) from None
        *races, whole = head.boards
        for race in races:
            self.stdout.write(f"{race.id}: every lap replays, in order ({race.total:,})")
        self.stdout.write(f"{whole.id}: every standing adds up ({whole.total:,})")
        if head.seal:
            advice = "as published" if seal else "compare it with the one published, or use --seal"
            self.stdout.write(f"The secret matches the hash {head.seal.sha256} ({advice})")
        self.stdout.write(f"Confirmed: the rankings of {head.date} follow from its laps.")


def _audit(file: IO[bytes], seal: str | None) -> Head:
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    with (
        TextIOWrapper(file, encoding) as text,
        tqdm(desc="Replaying", unit="lap", disable=None, delay=1, leave=False) as bar,
    ):

        def progress(done: int, due: int) -> None:
            bar.total = due
            bar.update(done - bar.n)

        return audit(text, seal, progress)


def _open(source: str) -> IO[bytes]:
    """A download is saved first, so that the server need not wait for the replays."""
    is_url = re.match("https?://", source.strip(), re.IGNORECASE)
    if not is_url and source != "-":
        return Path(source).expanduser().open("rb")
    copy = TemporaryFile()  # noqa: SIM115
    if is_url:
        _download(source.strip(), copy)
    else:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    return copy


def _download(url: str, copy: IO[bytes]) -> None:
    with (
        httpx.stream("GET", url, follow_redirects=True, timeout=60) as response,
        tqdm(desc="Downloading", unit="B", unit_scale=True, disable=None, delay=1) as bar,
    ):
        if not response.is_success:
            start = next(response.iter_text(400), "")
            with suppress(msgspec.DecodeError):
                start = msgspec.json.decode(start, type=Problem).detail
            raise Unreadable(f"The server answered {response.status_code}: {start!r}")
        for chunk in response.iter_bytes():
            bar.update(copy.write(chunk))
