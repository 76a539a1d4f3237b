"""The files that a game file names: modules, tracks and reference laps."""

from collections.abc import Callable, Mapping
from pathlib import Path

from leaderboard.events import values
from leaderboard.events.mistakes import BadValue
from leaderboard.rulesets.webassembly.bounds import FILE_BYTES
from trackgen.rulesets import File

Source = Callable[[str], bytes]  # It takes a path as the game file gives it, or raises `BadValue`.

_SHRINK_A_MODULE = (
    "Build it for release, without debug information: -Oz -Wl,--strip-all for clang, or "
    'opt-level = "z" and strip = true for Cargo. Move any track into a `file` of its own.'
)


class Folder:
    """Reads paths relative to a game file, and remembers what it found."""

    def __init__(self, game_file: str) -> None:
        self._folder = Path(game_file).parent
        self.found: dict[str, bytes] = {}
        self.has_failed = False

    def __call__(self, name: str) -> bytes:
        if name not in self.found:
            path = self._folder / name.replace("\\", "/")
            try:
                with path.open("rb") as file:
                    self.found[name] = file.read(FILE_BYTES + 1)
            except (OSError, ValueError) as error:
                self.has_failed = True
                why = error.strerror if isinstance(error, OSError) else "It is not a path"
                where = values.shown(str(path))
                raise BadValue(
                    f"Cannot read {where}: {why}. Paths start at the game file."
                ) from None
        return self.found[name]


def sent_with_it(files: Mapping[str, bytes]) -> Source:
    """A request carries its files, and can name none of the server's."""

    def read(name: str) -> bytes:
        if name not in files:
            raise BadValue(f"{values.shown(name)} is not among the request's `files`.")
        return files[name]

    return read


class Attachments:
    """Its methods read the values of keys. `contents` has each module and track, by its hash."""

    def __init__(self, source: Source | None = None) -> None:
        self._source = source or sent_with_it({})
        self.contents: dict[str, bytes] = {}

    def content(self, value: object, advice: str = "") -> bytes:
        if not isinstance(value, str) or not value.strip():
            raise values.expected("a file's path in quotes", value)
        content = self._source(value.strip())
        if len(content) > FILE_BYTES:
            size = f"{values.shown(value)} is too large: the limit is {FILE_BYTES // 2**20} MB."
            raise BadValue(f"{size} {advice}".strip())
        return content

    def file(self, value: object, advice: str = "") -> File:
        file = File.of(content := self.content(value, advice))
        self.contents[file.sha256] = content
        return file

    def module(self, value: object) -> File:
        return self.file(value, _SHRINK_A_MODULE)
