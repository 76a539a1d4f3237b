"""The words of the OpenAPI document that belong to no single endpoint."""

from datetime import date

INTRODUCTION = """\
The backend of a daily racing game. It replays each lap to prove its time, except where a reply says
that the game's own server timed it.

Sign up with `POST /players`, and give the token to **Authorize**. Every error is RFC 9457 problem
JSON with a stable `code`. Paths have no trailing slash, and any origin may call them.

A body may also be written as game engines do: `7.0` for 7, `1` and `0` for booleans, and `null`
for an optional field that is left out.
"""

# In the order in which a game needs them. The other modules of views follow.
FIRST_TOPICS = ("players", "tracks", "submissions", "laps", "rankings", "ghosts", "rooms", "me")

# Fields that mean the same in every shape that has them.
FIELDS: dict[str, dict[str, object]] = {
    "inputs": {
        "description": "Runs of `[ticks, steer, buttons]`, at 60 ticks a second. `steer` is -8 "
        "(left) to 8. `buttons` sums throttle 1, brake 2 and nitro 4. In a request it may also be "
        "base64 of a byte 1, each run's ticks in 16 little-endian bits, and each run's "
        "`(steer + 8) * 8 + buttons` in a byte. On a track with a WebAssembly `ruleset`, a run is "
        "its ticks and then that ruleset's controls, and the packing is another.",
        "examples": [[[60, 0, 1], [12, -8, 5]]],
    },
    "splits_ms": {"description": "The time from the start to each checkpoint or gate."},
    "lap_times_ms": {"description": "On a track of several laps, the time of each complete one."},
    "best_lap_ms": {"description": "The least of `lap_times_ms`."},
    "timed_by": {"description": "Given only where the game's own server timed the laps."},
    "path_hash": {"description": "Equal only for laps that drive the same path on one track."},
}

SECURITY_SCHEMES = {
    name: {"type": "http", "scheme": "bearer", "description": description}
    for name, description in {
        "token": "A player's token, which starts with `rp_`.",
        "serverKey": "A game server's key from `rally serverkey create`, which starts with `rk_`.",
    }.items()
}

RALLY_PLAYER = {
    "name": "Rally-Player",
    "in": "header",
    "description": "The id of the player whom this request is meant for. If the token is another "
    "player's, nothing happens, and the reply is 412 `account_changed`.",
    "schema": {"type": "string"},
}

HEADERS = {
    name: {"description": description, "required": required, "schema": {"type": kind}}
    for name, kind, required, description in (
        ("Content-Disposition", "string", True, "The name to save the file under."),
        ("ETag", "string", True, "Send it back as If-None-Match to get 304 if nothing changed."),
        ("Retry-After", "integer", False, "Seconds to wait before asking again."),
        ("WWW-Authenticate", "string", True, "Always `Bearer`."),
        ("X-Request-ID", "string", True, "Names this request in the operator's log."),
    )
}


def path_parameters(today: date) -> dict[str, dict[str, str]]:
    terms = {
        "board": (
            "`DATE-race1` to `race3`, `DATE-set`, `room-CODE`, or one of an event's `boards`. "
            "In a read, DATE may be `today`.",
            f"{today}-race1",
        ),
        "code": ("A room's code, in any case.", "CF7HK3Q"),
        "day": ("A date, or `today`.", "today"),
        "lap": ("A lap's id.", "1"),
        "medal": ("`bronze`, `silver`, `gold` or `par`.", "gold"),
        "month": ("A month such as 2026-09, any of its dates, or `today`.", "today"),
        "player": ("A player's id or, with a token, `me`.", "1"),
        "sha256": ("The hash of a module or a file, as a track gives it.", "0" * 64),
        "slug": ("An event's name in the game file, or `daily`.", "daily"),
        "token": ("A token's id, or `current`.", "2"),
        "track": (
            "`DATE-race1` to `race3`, `circuit-SEED`, `circuit-SEED-hills` or a board's `track`.",
            "today-race1",
        ),
        "week": ("A week such as 2026-W37, any of its dates, or `today`.", "today"),
    }
    return {name: {"description": text, "example": value} for name, (text, value) in terms.items()}
