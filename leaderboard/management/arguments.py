"""Reads the arguments that several commands share. Nothing here needs a database."""

import json
import os
import sys
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
from django.conf import settings
from django.core.management import CommandError

from leaderboard.boards.ids import RoundBoardId, parse_track_id
from leaderboard.models.events import DAILY
from leaderboard.refusals import Refusal
from trackgen import outside
from trackgen.generate import generate
from trackgen.spec import RULES_VERSIONS, Spec, daily_spec
from trackgen.track import Track

TRACK_HELP = (
    "an id such as today-race1, 2026-09-07-race2 or circuit-12345, or a file of track JSON, "
    "of which the physics reads only `course`"
)
MAX_FILE_BYTES = 4 * 2**20

_UNSEALED = (
    "Warning: RALLY_SEALED is on, but an id gives the unsealed track. For a sealed day, "
    "give a file saved from /api/v1/tracks/ID."
)


def read_text(name: str) -> str:
    """The text of a user's file, or of standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise CommandError(f"{name} is larger than {MAX_FILE_BYTES // 2**20} MB.")
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise CommandError(f"{name} is not text. Save it as UTF-8.") from error


def read_track(text: str) -> Track:
    """The track that a TRACK argument names. An id wins over a file of the same name."""
    try:
        found = parse_track_id(text)
    except Refusal as refusal:
        if text == "-" or os.path.exists(text):  # noqa: PTH110 (Path raises on a long name.)
            return decode_track(read_text(text), text)
        raise CommandError(f"{refusal.detail} No file is named {text[:200]!r} either.") from refusal
    if isinstance(found, RoundBoardId) and found.event == DAILY:
        if settings.RALLY_SEALED:
            print(_UNSEALED, file=sys.stderr)
        day = found.day or datetime.now(ZoneInfo(settings.RALLY_TIME_ZONE)).date()
        found = daily_spec(day, found.race or 1, surfaces=settings.RALLY_SURFACES)
    if not isinstance(found, Spec):
        raise CommandError(f"Only its server knows {text}. Save it from /api/v1/tracks/{text}.")
    return generate(found)


def decode_track(content: str | bytes, name: str) -> Track:
    """A track from outside, checked so that the physics can trust it."""
    try:
        # Not strict, because some engines save every number as a float.
        track: Track = msgspec.json.decode(content, type=Track, strict=False)
        if track.rules_version not in RULES_VERSIONS:
            raise CommandError(
                f"{name} is for rules version {track.rules_version}, "
                f"and this Rally runs versions up to {max(RULES_VERSIONS)}."
            )
        outside.check(track)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise CommandError(f"{name} is not a track's JSON: {error}") from error
    return track
