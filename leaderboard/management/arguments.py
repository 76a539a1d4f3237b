"""Reads the arguments that several commands share. Nothing here needs a database."""

import json
import os
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path

import msgspec
from django.core.management import CommandError

from leaderboard.management.local_game import LocalGame, NoSuchTrack
from leaderboard.management.outside_files import file_finder
from leaderboard.rulesets.interface import ReadFile, Ruleset
from leaderboard.rulesets.lookup import check_outside_ruleset, ruleset_of_track
from trackgen import outside
from trackgen.rulesets import File, Trusted
from trackgen.spec import KNOWN_RULES
from trackgen.track import AnyTrack, StudioTrack, Track

MAX_FILE_BYTES = 4 * 2**20


def add_track_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "track",
        metavar="TRACK",
        help="an id such as today-race1, 2026-09-07-race2 or circuit-12345; a name from --game; "
        "or a file of track JSON, of which the physics reads only `course`",
    )
    parser.add_argument(
        "--game",
        metavar="FILE",
        help="a game file, so that TRACK may be one of its tracks, or a race such as "
        "winter-cup-race1 with that event's vehicle and laps",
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


def read_game(path: str | None) -> LocalGame:
    return LocalGame() if path is None else LocalGame(read_text(path), path)


def names_a_file(text: str) -> bool:
    return text == "-" or os.path.exists(text)  # noqa: PTH110 (Path raises on a long name.)


def is_game_file(text: str) -> bool:
    return text.lower().endswith(".toml")


def read_track(text: str, game: LocalGame | None = None) -> AnyTrack:
    """The track that a TRACK argument names. An id wins over a file of the same name."""
    if is_game_file(text):
        return _only_track(read_game(text))
    try:
        return (game or LocalGame()).track(text)
    except NoSuchTrack as unknown:
        if names_a_file(text):
            return decode_track(read_text(text), text)
        raise CommandError(f"{unknown} No file is named {text[:200]!r} either.") from None


def read_ruleset(text: str, game: LocalGame) -> Ruleset:
    """That of a TRACK argument. A module is the game file's, beside the track, or at its URL."""
    track, find = read_track(text, game), file_finder(Path(text).parent)

    def read_file(file: File) -> bytes:
        return game.files[file.sha256] if file.sha256 in game.files else find(file)

    return checked_ruleset(track, read_file)


def checked_ruleset(track: AnyTrack, read_file: ReadFile) -> Ruleset:
    if isinstance(track.ruleset, Trusted):
        raise CommandError(f"The game's own server times {track.id}, so nothing can replay it.")
    try:
        check_outside_ruleset(track, read_file)
    except ValueError as error:
        raise CommandError(f"{track.id} cannot be raced: {error}") from None
    return ruleset_of_track(track, read_file)


def _only_track(game: LocalGame) -> Track:
    tracks = game.tracks()
    if len(tracks) != 1:
        raise CommandError(
            f"{game.path} has {len(tracks)} tracks. Give the name of a track or race, with "
            f"--game {game.path}. `rally track {game.path}` lists them."
        )
    return tracks.popitem()[1]


def track_for_bots(content: bytes, track_id: str) -> Track:
    """A server's track, unless it has rules that the planner does not know."""
    track = decode_track(content, f"The server's {track_id}")
    if isinstance(track, StudioTrack) or track.ruleset:
        raise CommandError(f"{track_id} has the game's own ruleset, which no bot can drive.")
    return track


def decode_track(content: str | bytes, name: str) -> AnyTrack:
    """A track from outside, checked so that the physics can trust it."""
    try:
        # Not strict, because some engines save every number as a float.
        track: AnyTrack = msgspec.json.decode(content, type=AnyTrack, strict=False)
        if track.rules_version not in KNOWN_RULES:
            raise CommandError(
                f"{name} is for rules version {track.rules_version}, "
                f"and this Rally runs versions up to {max(KNOWN_RULES)}."
            )
        outside.check(track)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise CommandError(f"{name} is not a track's JSON: {error}") from error
    return track
