"""Finds the line of each key and list item in valid TOML, which the parser does not keep."""

import re
from collections import deque
from collections.abc import Callable

import tomli

KeyPath = tuple[str | int, ...]

DEEPEST = 5  # as in tracks.quarry.cells[3][0]

# A comment, one of the four kinds of string, punctuation, or a bare key or value.
_TOKEN = re.compile(
    r"""
    \#.*
    | "{3} (?: [^"\\] | \\[\s\S] | "(?!"") )*+ "{3,5}
    | '{3} [\s\S]*? '{3,5}
    | " (?: [^"\\] | \\. )*+ "
    | ' [^']* '
    | [][{},=\n]
    | [^][{},="'\#\n]+
    """,
    re.VERBOSE,
)


class KeyLines:
    """Keys are compared after `fold`."""

    def __init__(self, text: str, fold: Callable[[str], str]) -> None:
        self._fold = fold
        self._lines: dict[KeyPath, int] = {}
        self._tokens: deque[tuple[str, int]] = deque()
        line = 1
        for token in _TOKEN.findall(text):
            if token.strip() and not token.startswith("#"):
                self._tokens.append((token, line))
            line += token.count("\n")
        self._read_document()

    def line_of(self, path: KeyPath) -> int | None:
        """For a key that is missing, the line of the table that should hold it."""
        path = tuple(self._fold(part) if isinstance(part, str) else part for part in path)
        found = (self._lines.get(path[:end]) for end in range(len(path), 0, -1))
        return next(filter(None, found), None)

    def _read_document(self) -> None:
        table: KeyPath = ()
        while self._tokens:
            if self._take("["):
                self._take("[")
                table = self._read_key((), "]")
                self._take("]")
            else:
                self._read_value(self._read_key(table, "="))

    def _read_key(self, path: KeyPath, end: str) -> KeyPath:
        line, pieces = self._tokens[0][1], []
        while not self._take(end):
            pieces.append(self._tokens.popleft()[0])
        nested = tomli.loads(f"{''.join(pieces)} = 0")
        while nested and len(path) < DEEPEST:
            [(part, nested)] = nested.items()
            path += (self._fold(part),)
            self._lines.setdefault(path, line)
        return path

    def _read_value(self, path: KeyPath) -> None:
        token, line = self._tokens.popleft()
        self._lines.setdefault(path, line)
        index, end = 0, {"[": "]", "{": "}"}.get(token)
        if end and len(path) == DEEPEST:
            self._skip_nested()
            return
        while end and not self._take(end):
            self._read_value((*path, index) if token == "[" else self._read_key(path, "="))
            self._take(",")
            index += 1

    def _skip_nested(self) -> None:
        depth = 1
        while depth:
            token, _ = self._tokens.popleft()
            depth += (token in ("[", "{")) - (token in ("]", "}"))

    def _take(self, token: str) -> bool:
        is_next = bool(self._tokens) and self._tokens[0][0] == token
        if is_next:
            self._tokens.popleft()
        return is_next
