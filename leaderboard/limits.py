"""Every stated limit. `docs/limits.md` is their table."""

from typing import NamedTuple

BODY_BYTES = 16 * 1024
LAP_BODY_BYTES = 1024 * 1024
BATCH_BODY_BYTES = 8 * 1024 * 1024
BATCH_LAPS = 500
BACKLOG_LAPS = 100_000
PAGE_STANDINGS = 200
NAME_CHARACTERS = 32
REASON_CHARACTERS = 500
REPORT_CHARACTERS = 500
ROOM_PLAYERS = 30
TOKENS_PER_PLAYER = 20


class Rate(NamedTuple):
    """At most `most` in each window of `seconds`, times `RALLY_RATE_SCALE`."""

    what: str
    most: int
    seconds: int


# An address may be a school of 1,000 players, each of whom restarts once a second.
SIGN_UPS = Rate("sign-ups from one address", 1_000, 600)
BAD_TOKENS = Rate("bad tokens from one address", 300, 60)
BAD_ROOM_CODES = Rate("unknown room codes from one address", 300, 60)
TICKETS = Rate("tickets from one address", 60_000, 60)
LAPS_BY_ADDRESS = Rate("laps from one address", 60_000, 60)
LAPS_BY_PLAYER = Rate("laps of one player", 120, 60)
LAPS_BY_KEY = Rate("laps of one server key", 1_500_000, 60)
PLAYERS_BY_KEY = Rate("sign-ins of one server key", 120_000, 60)
PRACTICE_LAPS = Rate("practice laps from one address", 1_200, 60)
ROOMS = Rate("rooms of one player", 60, 600)
REPORTS_BY_PLAYER = Rate("reports of one player", 20, 3_600)
REPORTS_BY_ADDRESS = Rate("reports from one address", 200, 3_600)
COLD_TRACKS = Rate("new tracks from one address", 600, 60)
COLD_PICTURES = Rate("new track pictures from one address", 20, 60)
COLD_GHOSTS = Rate("new ghosts from one address", 1_800, 60)
