"""Countries, stored as ISO 3166 two-letter codes."""

from contextlib import suppress
from functools import lru_cache

import pycountry

from leaderboard.refusals import Refusal

# In everyday use, but not in the standard.
_UNOFFICIAL = {
    "BRUNEI": "BN",
    "CAPE VERDE": "CV",
    "DR CONGO": "CD",
    "GREAT BRITAIN": "GB",
    "IVORY COAST": "CI",
    "KOSOVO": "XK",
    "MACAU": "MO",
    "MICRONESIA": "FM",
    "PALESTINE": "PS",
    "RUSSIA": "RU",
    "TURKEY": "TR",
    "UAE": "AE",
    "UK": "GB",
    "VATICAN CITY": "VA",
    "XK": "XK",
}


@lru_cache(maxsize=1024)
def clean_country(text: str | None) -> str:
    """The code of a country given by code or English name, or "" for none."""
    typed = " ".join((text or "").split())
    if not typed:
        return ""
    for name in (typed.upper(), typed.upper().removeprefix("THE ")):
        with suppress(LookupError):
            return _UNOFFICIAL.get(name) or str(pycountry.countries.lookup(name).alpha_2)
    raise Refusal(
        "bad_country", f"Rally knows no country {typed[:40]!r}. Use its ISO code, such as DE."
    )
