"""Countries, stored as ISO 3166 two-letter codes."""

from functools import cache, lru_cache

import pycountry
import regex

from leaderboard.players.folding import without_accents, words
from leaderboard.players.names import trimmed
from leaderboard.refusals import Refusal

# In everyday use, but not in the standard.
_UNOFFICIAL = {
    "AE": "UAE, Emirates",
    "AX": "Åland",
    "BA": "Bosnia, Bosnia-Herzegovina",
    "BN": "Brunei",
    "BQ": "Bonaire, Caribbean Netherlands",
    "CD": "DR Congo, DRC, Congo-Kinshasa",
    "CG": "Congo-Brazzaville",
    "CI": "Ivory Coast",
    "CV": "Cape Verde",
    "FK": "Falklands",
    "FM": "Micronesia",
    "FO": "Faroes",
    "GB": "UK, Britain, Great Britain, England, Scotland, Wales, Northern Ireland, GB-ENG, GB-SCT, "
    "GB-WLS, GB-NIR, 🏴󠁧󠁢󠁥󠁮󠁧󠁿, 🏴󠁧󠁢󠁳󠁣󠁴󠁿, 🏴󠁧󠁢󠁷󠁬󠁳󠁿",
    "IE": "Republic of Ireland, Éire",
    "MK": "Macedonia",
    "MM": "Burma",
    "MO": "Macau",
    "NL": "Holland",
    "PS": "Palestine",
    "RU": "Russia",
    "SH": "Saint Helena",
    "SZ": "Swaziland",
    "TL": "East Timor",
    "TR": "Turkey",
    "VA": "Vatican, Vatican City",
    "VI": "US Virgin Islands",
    "XK": "XK, XKX, Kosovo, 🇽🇰",
}
_SPELLED_OUT = {"the": "", "and": "", "st": "saint"}


@lru_cache(maxsize=1024)
def clean_country(text: str | None) -> str:
    """The code of a country given by code, flag or English name, or "" for none."""
    typed = " ".join(trimmed(text or "").split())
    if not typed:
        return ""
    if code := _codes().get(_key(typed)):
        return code
    raise Refusal(
        "bad_country", f"Rally knows no country {typed[:40]!r}. Use its ISO code, such as DE."
    )


@cache
def country_names() -> dict[str, str]:
    """By code, in alphabetical order of name."""
    names = {each.alpha_2: getattr(each, "common_name", each.name) for each in pycountry.countries}
    listed = (names | {"XK": "Kosovo"}).items()
    return dict(sorted(listed, key=lambda item: without_accents(item[1])))


@cache
def _codes() -> dict[str, str]:
    spellings = {code: names.split(", ") for code, names in _UNOFFICIAL.items()}
    for country in pycountry.countries:
        # ISO writes "Korea, Republic of" and "Falkland Islands (Malvinas)".
        plain = " ".join(reversed(regex.sub(r"\(.*\)", "", country.name).split(", ")))
        spellings.setdefault(country.alpha_2, []).extend([plain, *dict(country).values()])
    return {_key(name): code for code, names in spellings.items() for name in names}


def _key(text: str) -> str:
    parts = [without_accents(word) for word in words(text)]
    # Alone, ST and AND are codes.
    spelled_out = _SPELLED_OUT if len(parts) > 1 and len("".join(parts)) > 3 else {}
    return "".join(spelled_out.get(part, part) for part in parts)
