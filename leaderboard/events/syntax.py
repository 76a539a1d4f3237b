"""Parses a game file's TOML, and explains the slips that people make in it."""

import re
import unicodedata
from typing import Any

import tomli

from leaderboard import limits
from leaderboard.events.mistakes import BadGameFile, Mistake, excerpt

# What the text of a line that does not parse looks like, and the fix.
_HINTS = {
    r"=\s*(True|TRUE|False|FALSE)\b": "Write true and false in lower case.",
    r"=\s*-?([0-9]+,|\.)[0-9]+\s*(#.*)?$": "Write a fraction as in 0.9, with a digit and a point.",
    r"=\s*[0-9]+[-/.][0-9]+[-/.][0-9]": "Write a date that exists, as in 2027-01-31 18:00.",
    r"=\s*\[?\s*[^\W\d]": "Put text in double quotes.",
    r"^\s*```": "Remove the lines of backticks, which belong to Markdown.",
    r"^\s*(//|;)": "A comment starts with #.",
    r"^\s*\w+\s*:": "Put = between a key and its value.",
}


def plain_text(text: str) -> str:
    """Without a byte-order mark, and with any system's line ends as newlines."""
    if len(text.encode(errors="replace")) > limits.GAME_FILE_BYTES:
        most = f"{limits.GAME_FILE_BYTES // 2**20} MiB"
        raise BadGameFile([Mistake((), f"It is larger than {most}. Apply it in parts.")])
    return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        mistake = _explained(error)
    except RecursionError:
        mistake = Mistake((), "Its lists, tables or keys are nested too deeply.")
    except ValueError:  # Python refuses to read an integer of thousands of digits.
        mistake = Mistake((), "A number in it has too many digits.")
    raise BadGameFile([mistake])


def _explained(error: tomli.TOMLDecodeError) -> Mistake:
    line = error.doc.split("\n")[error.lineno - 1]
    character = error.doc[error.pos : error.pos + 1]
    if not character.isascii() and not character.isalpha():
        name = unicodedata.name(character, ascii(character)).lower()
        hint = f"Replace the {name} with a plain character."
    elif error.msg.startswith("Cannot"):
        hint = "The same name may appear only once."
    else:
        hint = next((fix for looks, fix in _HINTS.items() if re.search(looks, line[:200])), "")
    where = f"at column {error.colno} of `{excerpt(line.strip())}`" if line.strip() else "here"
    text = f"This is not TOML {where}. {excerpt(error.msg)}. {hint}"
    return Mistake((), text.strip(), error.lineno)
