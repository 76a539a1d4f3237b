"""Reads the values of a game file as people type them. Each reader raises `BadValue`."""

import re
import unicodedata
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from leaderboard import limits
from leaderboard.boards.ids import fold
from leaderboard.events.mistakes import BadValue, excerpt, nearest

T = TypeVar("T")

_DECIMAL = re.compile(r"[-+]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})")
_NAME = re.compile("[a-z0-9]+(-[a-z0-9]+)*")
_FLAGS = {"true": True, "yes": True, "on": True, "1": True}
_FLAGS |= {"false": False, "no": False, "off": False, "0": False}
# Control characters, halves of characters, and marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def shown(value: object) -> str:
    """A value as a message quotes it."""
    match value:
        case str():
            return f'"{excerpt(value)}"'
        case list():
            return f"a list of {len(value):,}"
        case dict():
            return "a table"
        case int() if abs(value) >= 10**20:
            return "so large a number"
    return str(value).lower()


def expected(what: str, value: object) -> BadValue:
    return BadValue(f"Expected {what}, not {shown(value)}.")


def number(value: object, least: float, most: float, *, whole: bool = False) -> float:
    is_decimal = isinstance(value, str) and _DECIMAL.fullmatch(value.strip())
    found: Any = float(str(value)) if is_decimal else value
    # No comparison holds for nan.
    if type(found) in (int, float) and least <= found <= most and not (whole and found % 1):
        return float(found) or 0.0  # never -0.0, which would give a track another id
    raise expected(f"a {'whole ' if whole else ''}number from {least:,.12g} to {most:,.12g}", value)


def whole_number(value: object, least: int, most: int) -> int:
    return int(number(value, least, most, whole=True))


def flag(value: object) -> bool:
    if value in (0, 1):
        return bool(value)
    if isinstance(value, str) and fold(value) in _FLAGS:
        return _FLAGS[fold(value)]
    raise expected("true or false", value)


def choice(value: object, choices: Collection[str]) -> Any:
    if isinstance(value, str) and fold(value) in choices:
        return fold(value)
    hint = nearest(value, choices) if isinstance(value, str) else ""
    raise BadValue(f"Expected one of {', '.join(choices)}, not {shown(value)}.{hint}")


def name(value: object) -> str:
    """The name of an event, a track or a vehicle."""
    found = fold(_text(value, "a name in quotes"))
    if len(found) > limits.GAME_NAME_CHARACTERS or not _NAME.fullmatch(found):
        raise BadValue(
            f"{shown(value)} is not a name. Use up to {limits.GAME_NAME_CHARACTERS} of a to z and "
            "0 to 9, with single hyphens between words."
        )
    return found


def title(value: object) -> str:
    found = unicodedata.normalize("NFC", " ".join(_text(value, "text in quotes").split()))
    if not 0 < len(found) <= limits.EVENT_TITLE_CHARACTERS or _UNPRINTABLE.search(found):
        raise expected(f"1 to {limits.EVENT_TITLE_CHARACTERS} printable characters", value)
    return found


def items(
    value: object, read: Callable[[Any], T], what: str, least: int, most: int
) -> tuple[T, ...]:
    if not (isinstance(value, list) and least <= len(value) <= most):
        count = most if least == most else f"{least} to {most:,}"
        raise expected(f"a list of {count} {what}", value)
    found = []
    for index, item in enumerate(value):
        try:
            found.append(read(item))
        except BadValue as bad:
            raise BadValue(bad.text, index, *bad.within) from None
    return tuple(found)


def _text(value: object, what: str) -> str:
    if isinstance(value, str) or (type(value) is int and 0 <= value < 10**20):
        return str(value)
    raise expected(what, value)
