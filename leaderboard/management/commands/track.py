import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError, CommandParser

from leaderboard.management.arguments import TRACK_HELP, read_track
from trackgen.minimap import svg
from trackgen.picture import png
from trackgen.track import Track

_FORMATS: dict[str, Callable[[Track], bytes]] = {
    "json": lambda track: msgspec.json.encode(track) + b"\n",
    "svg": lambda track: svg(track).encode(),
    "png": png,
}
_OTHER_PICTURES = ("avif", "bmp", "gif", "jpeg", "jpg", "pdf", "tif", "tiff", "webp")


class Command(BaseCommand):
    help = "Prints a track as JSON, or draws it as a minimap (svg) or with its art (png)."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("track", metavar="TRACK", help=TRACK_HELP)
        parser.add_argument(
            "--format",
            type=str.lower,
            choices=_FORMATS,
            help="json, unless the name of the output ends in .svg or .png",
        )
        parser.add_argument("-o", "--output", type=Path, help="a file to write instead of printing")

    def handle(self, *args: Any, track: str, output: Path | None, **options: Any) -> None:
        ending = output.suffix.lower().removeprefix(".") if output else ""
        if ending in _OTHER_PICTURES and not options["format"]:
            raise CommandError(f"Rally draws .png and .svg files, but no .{ending}.")
        form = options["format"] or (ending if ending in _FORMATS else "json")
        content = _FORMATS[form](read_track(track))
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
