"""Countries, stored as ISO 3166 two-letter codes."""

from functools import lru_cache

import pycountry

from leaderboard.refusals import Refusal

# In everyday use, but not in the standard.
_UNOFFICIAL = {"UK": "GB", "XK": "XK"}


@lru_cache(maxsize=1024)
def clean_country(text: str | None) -> str:
    """The code of a country given by code or English name, or "" for none."""
    text = (text or "").strip().upper()
    if not text:
        return ""
    try:
        return _UNOFFICIAL.get(text) or str(pycountry.countries.lookup(text).alpha_2)
    except LookupError:
        raise Refusal(
            "bad_country", f"{text[:40]!r} is not a country. Use its two-letter code, such as DE."
        ) from None
