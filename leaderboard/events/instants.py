"""Reads the times at which events open and close, and writes them back for people."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from dateutil.parser import parse
from django.conf import settings

from leaderboard.boards.ids import parse_date
from leaderboard.events.mistakes import BadValue
from leaderboard.events.values import expected, shown
from leaderboard.refusals import Refusal

YEARS = range(2000, 3000)
USUAL_FORM = "2027-01-31 18:00"

_DATE_AND_TIME = re.compile(
    r"(?P<date>.+?)(?:(?:,? (?:at )?|t)(?P<time>[0-9]{1,2}:[0-9:.]{2,12}(?: ?[ap]m)?)"
    r" ?(?P<offset>z|utc|gmt|[-+][0-9]{2}(?::?[0-9]{2})?)?)?"
)


def instant(value: object, zone: ZoneInfo) -> datetime:
    """In UTC. A time with no offset is in `zone`, and a date alone is the start of that day."""
    found = _from_text(value) if isinstance(value, str) else value
    if not (isinstance(found, date) and found.year in YEARS):
        years = f"the years {YEARS[0]} to {YEARS[-1]}"
        raise expected(f"a date in {years}, such as {USUAL_FORM}", value)
    if not isinstance(found, datetime):
        return datetime.combine(found, time(), zone).astimezone(UTC)
    if found.tzinfo is None:
        found = found.replace(tzinfo=zone)
        if found.utcoffset() != found.replace(fold=1).utcoffset():
            raise BadValue(
                f"The clocks of {zone} change at {found:%Y-%m-%d %H:%M}, so they show that time "
                f"twice or never. Add an offset, as in {found.isoformat()}."
            )
    return found.astimezone(UTC)


def in_words(moment: datetime) -> str:
    local = moment.astimezone(ZoneInfo(settings.RALLY_TIME_ZONE))
    return local.strftime(f"%Y-%m-%d %H:%M{':%S' if local.second else ''} %Z")


def _from_text(text: str) -> date | None:
    parts = _DATE_AND_TIME.fullmatch(" ".join(text[:80].lower().split()))
    if parts is None:
        return None
    # `parse_date` would silently drop a time in another form, such as "18:00 EST".
    if re.search(":|[0-9] ?(h|[ap]m)|[0-9]{4}t[0-9]", parts["date"]):
        raise BadValue(
            f"Cannot read the time in {shown(text)}. Write it as {USUAL_FORM}, with any time zone "
            "as an offset such as +01:00."
        )
    try:
        day = parse_date(parts["date"], USUAL_FORM)
    except Refusal as refusal:
        raise BadValue(refusal.detail) from None
    if not (day and parts["time"]):
        return day
    with suppress(ValueError, ArithmeticError):
        offset = re.sub("z|utc|gmt", "+00", parts["offset"] or "")
        return datetime.fromisoformat(f"{day}T{parse(parts['time']).time()}{offset}")
    return None
