import sys
from collections.abc import Iterator
from pathlib import Path
from shlex import quote
from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from leaderboard.management.arguments import (
    add_track_arguments,
    is_game_file,
    read_game,
    read_track,
)
from leaderboard.management.local_game import LocalGame
from trackgen.minimap import svg
from trackgen.picture import png
from trackgen.track import AnyTrack, DirtTrack, StudioTrack, Track

_FORMATS = ("json", "svg", "png")
_OTHER_PICTURES = ("avif", "bmp", "gif", "jpeg", "jpg", "pdf", "tif", "tiff", "webp")


class Command(BaseCommand):
    help = (
        "Prints a track as JSON, or draws it as a minimap (svg) or with its art (png). "
        "Given only a game file, it checks that file's tracks and lists them."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add_track_arguments(parser)
        parser.add_argument(
            "--format",
            type=str.lower,
            choices=_FORMATS,
            help="json, unless the name of the output ends in .svg or .png",
        )
        parser.add_argument("-o", "--output", type=Path, help="a file to write instead of printing")

    def handle(self, *args: Any, track: str, output: Path | None, **options: Any) -> None:
        if is_game_file(track) and not (output or options["format"]):
            self.stdout.write("\n".join(_contents(read_game(track))))
            return
        ending = output.suffix.lower().removeprefix(".") if output else ""
        if ending in _OTHER_PICTURES and not options["format"]:
            raise CommandError(f"Rally draws .png and .svg files, but no .{ending}.")
        form = options["format"] or (ending if ending in _FORMATS else "json")
        content = _written(read_track(track, read_game(options["game"])), form)
        if output:
            try:
                output.write_bytes(content)
            except OSError as error:
                raise CommandError(f"Cannot write {output}: {error.strerror}.") from error
        elif form != "png":
            self.stdout.write(content.decode())
        elif sys.stdout.isatty():
            raise CommandError("A terminal cannot show a PNG. Add --output track.png.")
        else:
            sys.stdout.buffer.write(content)


def _written(track: AnyTrack, form: str) -> bytes:
    if form == "json":
        return msgspec.json.encode(track) + b"\n"
    if isinstance(track, StudioTrack):
        raise CommandError(f"{track.id} is the game's own track, so Rally cannot draw it.")
    return png(track) if form == "png" else svg(track).encode()


def _contents(game: LocalGame) -> Iterator[str]:
    rows = {name: _in_words(track) for name, track in game.tracks().items()}
    rows |= {
        name: f"{layout}, {event.ruleset or event.vehicle or 'stock truck'}, "
        f"{event.laps} lap{pluralize(event.laps)}"
        for name, (event, layout) in game.races().items()
    }
    if not rows:
        raise CommandError(f"{game.path} has no tracks and no events.")
    width, example = max(map(len, rows)), next(iter(rows))
    yield from (f"{name:{width}}  {row}" for name, row in rows.items())
    yield f"To draw one: rally track {example} --game {quote(game.path)} -o {example}.png"


def _in_words(track: Track) -> str:
    if isinstance(track, DirtTrack):
        shape = f"{len(track.tiles)} tiles"
    else:
        shape = "circuit with a bridge" if track.bridge else "circuit"
    return f"{shape}, {track.distance:,} units, {len(track.gates)} gates, {track.difficulty}"
