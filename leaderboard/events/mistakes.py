"""Gathers what is wrong with a game file, so that one message can report all of it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from leaderboard import limits
from leaderboard.boards.ids import fold
from leaderboard.events.toml_lines import KeyLines, KeyPath
from leaderboard.refusals import Refusal

QUOTED_CHARACTERS = 60


class BadValue(Exception):
    """`within` leads from the value that was being read to the part of it that is wrong."""

    def __init__(self, text: str, *within: str | int) -> None:
        self.text, self.within = text, within


class Mistake(NamedTuple):
    path: KeyPath
    text: str
    line: int | None = None

    def __str__(self) -> str:
        key = "".join(
            f"[{part}]" if isinstance(part, int) else f".{excerpt(part)}" for part in self.path
        )
        place = ", ".join(filter(None, [f"Line {self.line}" if self.line else "", key[1:]]))
        return f"{place}: {self.text}" if place else self.text


class BadGameFile(Refusal):
    def __init__(self, mistakes: list[Mistake]) -> None:
        count = len(mistakes)
        at_least = "at least " if count == limits.GAME_FILE_MISTAKES else ""
        heading = f"The game file has {at_least}{count} mistake{pluralize(count)}:"
        super().__init__("bad_game_file", "\n  ".join([heading, *map(str, mistakes)]))
        self.mistakes = mistakes


class Mistakes:
    """`text` is the file, which must be valid TOML. A form has none."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._found: list[Mistake] = []

    def add(self, path: KeyPath, text: str) -> None:
        """Gives up once there are more than anyone would read."""
        if (mistake := Mistake(path, text)) not in self._found:
            self._found.append(mistake)
        if len(self._found) == limits.GAME_FILE_MISTAKES:
            self.raise_any()

    @contextmanager
    def at(self, *path: str | int) -> Iterator[None]:
        """Notes a `BadValue`, and goes on after the block."""
        try:
            yield
        except BadValue as bad:
            self.add((*path, *bad.within), bad.text)

    def concern(self, *path: str) -> bool:
        """Whether one lies at, inside or above `path`."""
        return any(each.path[: len(path)] == path[: len(each.path)] for each in self._found)

    def raise_any(self) -> None:
        if self._found:
            lines = KeyLines(self._text, fold)
            placed = [each._replace(line=lines.line_of(each.path)) for each in self._found]
            raise BadGameFile(sorted(placed, key=lambda each: each.line or 0))


def excerpt(text: str) -> str:
    """The user's text, short and safe to print."""
    start = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:QUOTED_CHARACTERS])
    return f"{start}..." if len(text) > QUOTED_CHARACTERS else start


def nearest(word: str, right: Iterable[str]) -> str:
    """A sentence that suggests the right word that is most like a wrong one, if there is any."""
    found = get_close_matches(fold(word[:QUOTED_CHARACTERS]), list(right), n=1, cutoff=0)
    return f' The nearest is "{found[0]}".' if found else ""
