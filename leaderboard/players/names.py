"""What a player may be called, in any script."""

import secrets
import unicodedata
from functools import lru_cache

import regex
from django.conf import settings

from leaderboard import limits
from leaderboard.players.folding import (
    INVISIBLE,
    TAG_FLAG,
    look_key,
    name_key,
    without_accents,
    words,
)
from leaderboard.refusals import Refusal

RESERVED = ("admin", "administrator", "moderator", "deleted player")

_PICTOGRAPH = r"\p{ExtPict}[\uFE0E\uFE0F\p{EMod}]?"
# Every standard emoji (UTS #51). The longest join four pictographs.
_EMOJI = regex.compile(
    rf"{TAG_FLAG}|\p{{Regional_Indicator}}{{2}}|[0-9#*][\uFE0E\uFE0F]?\u20E3?"
    rf"|{_PICTOGRAPH}(?:\u200D{_PICTOGRAPH}){{0,3}}"
)
# Joiners and selectors spell words in these scripts, where they show.
_VISIBLE_JOINS = regex.compile(
    r"(?<=\p{ccc=Virama})[\u200C\u200D]|(?<=\p{Arabic}\p{Mn}?)\u200C(?=\p{Arabic})"
    r"|(?<=\p{Han})[\uFE00-\uFE02\U000E0100-\U000E01EF]|(?<=\p{Mongolian})[\u180B-\u180F]"
)
# What text fields and pasting leave around a text: Unity's add a zero-width space, for example.
_PADDING = r"[\s\u200B\u2060\uFEFF\p{Bidi_Control}]"
_EDGES = regex.compile(rf"^{_PADDING}+|{_PADDING}+$")
_MARK_PILE = regex.compile(r"^\p{M}|\p{M}{5}")
_NEUTRAL = regex.compile(r"Driver [0-9]{8}")


def clean_name(text: str, current: str = "") -> str:
    """The name as it is shown: as typed, but in NFC, with single inner spaces and none around.

    A player's `current` name passes even if it would no longer be allowed.
    """
    spaced = regex.sub(r"\p{Zs}+", " ", trimmed(text))
    # Many keyboards give this accent for an apostrophe.
    apostrophised = spaced.replace("\N{ACUTE ACCENT}", "\N{RIGHT SINGLE QUOTATION MARK}")
    name = unicodedata.normalize("NFC", apostrophised)
    if not current or name != current:
        _check_characters(name)
        _check_not_reserved(name)
    return name


def trimmed(text: str) -> str:
    return _EDGES.sub("", text)


def neutral_name() -> str:
    """A name that no barred word can refuse."""
    return f"Driver {secrets.randbelow(10**8):08}"


def _check_characters(name: str) -> None:
    counted = _EMOJI.sub("*", name)  # An emoji is one character, however it is spelled.
    if not 0 < len(counted) <= limits.NAME_CHARACTERS:
        raise Refusal("bad_name", f"A name has 1 to {limits.NAME_CHARACTERS} characters.")
    if unseen := INVISIBLE.search(_VISIBLE_JOINS.sub("", counted)):
        raise Refusal(
            "bad_name",
            "A name cannot hold control or invisible characters, and this one has "
            f"U+{ord(unseen[0]):04X}.",
        )
    if _MARK_PILE.search(counted):
        raise Refusal("bad_name", "A name cannot start with an accent, or pile up five of them.")


def _check_not_reserved(name: str) -> None:
    """Only whole words count, or several that spell one, so Badminton is allowed."""
    if _NEUTRAL.fullmatch(name):
        return
    barred, typed = _barred(*RESERVED, *settings.RALLY_BARRED_WORDS), words(name)
    for spelled in _spellings(typed):
        for start in range(len(spelled)):
            run = ""
            for end in range(start, len(spelled)):
                run += spelled[end]
                if run in barred:
                    found = " ".join(typed[start : end + 1])
                    raise Refusal("bad_name", f"A name cannot contain {found!r} here.")


@lru_cache(maxsize=1)
def _barred(*phrases: str) -> set[str]:
    return {"".join(spelled) for phrase in phrases for spelled in _spellings(words(phrase))} - {""}


def _spellings(typed: list[str]) -> list[list[str]]:
    """The words by each key, with no accents, and with one letter for i, l and 1."""
    return [
        [without_accents(key(word)).replace("l", "i") for word in typed]
        for key in (name_key, look_key)
    ]
