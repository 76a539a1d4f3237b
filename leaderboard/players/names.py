"""Players' names, in any script."""

import unicodedata

import regex

from leaderboard import limits
from leaderboard.refusals import Refusal

# Joiners and selectors spell words in Persian, Indic and Han scripts, and emoji, where they show.
_VISIBLE_JOINS = regex.compile(
    r"(?<=\p{Emoji})\uFE0F|(?<=\p{ExtPict}[\uFE0F\p{EMod}]?)\u200D(?=\p{ExtPict})"
    r"|(?<=\p{ccc=Virama})[\u200C\u200D]|(?<=\p{Arabic})\u200C(?=\p{Arabic})"
    r"|(?<=\p{Han})[\U000E0100-\U000E01EF]"
)
_UNSEEN = regex.compile(r"[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]")
_MARK_PILE = regex.compile(r"^\p{M}|\p{M}{5}")


def clean_name(text: str) -> str:
    """The name as it is shown: normalised (NFKC), with single inner spaces and none around."""
    name = " ".join(regex.split(r"\p{Zs}+", _normalised(text.strip()).strip()))
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise Refusal("bad_name", f"A name has 1 to {limits.NAME_CHARACTERS} characters.")
    if unseen := _UNSEEN.search(_VISIBLE_JOINS.sub("", name)):
        raise Refusal(
            "bad_name",
            "A name cannot hold control or invisible characters, and this one has "
            f"U+{ord(unseen[0]):04X}.",
        )
    if _MARK_PILE.search(name):
        raise Refusal("bad_name", "A name cannot start with an accent, or pile up five of them.")
    return name


def name_key(name: str) -> str:
    """What two names share when they differ only in case, width or spacing."""
    folded = _normalised(_normalised(name).casefold())
    return _UNSEEN.sub("", " ".join(folded.split()))


def _normalised(text: str) -> str:
    # Many keyboards give this accent for an apostrophe, and NFKC would put a space before it.
    apostrophised = text.replace("\N{ACUTE ACCENT}", "\N{RIGHT SINGLE QUOTATION MARK}")
    return unicodedata.normalize("NFKC", apostrophised)
