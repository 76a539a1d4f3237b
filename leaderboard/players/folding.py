"""The forms in which names are compared and searched.

They are stored. A change to what any of them gives needs a migration that makes them again.
"""

import json
from functools import cache
from pathlib import Path
from unicodedata import normalize

import regex

TERMS_PER_NAME = 8
TERM_BYTES = 200

INVISIBLE = regex.compile(r"[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]")
# England, Scotland and Wales: a black flag, then gbeng, gbsct or gbwls in tag characters.
TAG_FLAG = (
    r"\U0001F3F4\U000E0067\U000E0062(?:\U000E0065\U000E006E\U000E0067"
    r"|\U000E0073\U000E0063\U000E0074|\U000E0077\U000E006C\U000E0073)\U000E007F"
)

_IGNORED = regex.compile(rf"({TAG_FLAG})|{INVISIBLE.pattern}")
_NOT_ASCII = regex.compile(r"[^\0-\x7F]+")
# The vowels of Indic scripts and Thai are marks too, but they are no accents.
_ACCENTS = regex.compile(r"[\p{Mn}&&[\p{Inherited}\p{Arabic}\p{Hebrew}]]", regex.V1)
# A word also starts at a capital, as in TheStig. Each Han character or symbol is a word.
_WORD = regex.compile(
    rf"""
    (?:\p{{Lu}}\p{{M}}*)+(?![\p{{Ll}}\p{{M}}]) | \p{{Lu}}?[[\p{{L}}\p{{M}}]--[\p{{Lu}}\p{{Han}}]]+
    | \p{{N}}+ | {TAG_FLAG} | \p{{Regional_Indicator}}{{2}} | [^\p{{P}}\s]
    """,
    regex.V1 | regex.VERBOSE,
)


def name_key(name: str) -> str:
    """What two names share when they differ only in case, width, spacing or borrowed letters."""
    # Turkish pairs a dotted capital with i, and a dotless small letter with I.
    folded = normalize("NFD", _plain(name).casefold()).replace("i\N{COMBINING DOT ABOVE}", "i")
    return normalize("NFC", _NOT_ASCII.sub(lambda run: _skeleton(run[0]).casefold(), folded))


def look_key(name: str) -> str:
    """What two names share when they look alike, by Unicode's confusables (UTS #39).

    `name_key` cannot tell that: a Cyrillic capital may look Latin while its small letter does not.
    """
    skeleton = _skeleton(_plain(_skeleton(_visible(name)))).replace("rn", "m")
    # The skeleton of I is l. Were L folded too, Ian and Lan would be alike.
    return normalize("NFC", "L".join(part.casefold() for part in skeleton.split("L")))


def without_accents(text: str) -> str:
    """In small letters, with Latin ones as an English keyboard has them. It also sorts well."""
    letters = _ACCENTS.sub("", normalize("NFKD", text.casefold()))
    return letters.translate(_table("latin_ascii")).casefold()


def words(text: str) -> list[str]:
    """Without spaces and punctuation, unless there is nothing else."""
    plain = _plain(text)
    return _WORD.findall(plain) or plain.split()


def search_terms(text: str) -> list[bytes]:
    """The text from the start of each word on: `thestig` and `stig` for The Stig.

    They are bytes, which every database sorts alike whatever its locale.
    """
    parts = [part.encode() for word in words(text) if (part := without_accents(word))]
    starts = range(min(len(parts), TERMS_PER_NAME))
    return list(dict.fromkeys(b"".join(parts[start:])[:TERM_BYTES] for start in starts))


def _plain(text: str) -> str:
    # Many keyboards give this accent for an apostrophe, and NFKC would put a space before it.
    apostrophised = _visible(text).replace("\N{ACUTE ACCENT}", "'")
    return " ".join(normalize("NFKC", apostrophised).split())


def _visible(text: str) -> str:
    return _IGNORED.sub(r"\1", " ".join(text.split()))


def _skeleton(text: str) -> str:
    return normalize("NFD", normalize("NFD", text).translate(_table("confusables")))


@cache
def _table(name: str) -> dict[int, str]:
    file = Path(__file__).parent / "unicode" / f"{name}.json"
    return {ord(each): to for each, to in json.loads(file.read_bytes())["table"].items()}


def search_key(name: str) -> str:
    """The whole name's search term, as text."""
    return b"".join(search_terms(name)[:1]).decode(errors="ignore")
