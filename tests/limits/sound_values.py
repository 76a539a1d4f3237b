"""What gets each parameter or field past its checks, so that a bad one meets what follows.

Each name has a list of values. A request made of the first ones must succeed.
"""

from leaderboard.laps.planning import plan_board
from leaderboard.models import StoredFile
from tests.archive.days import next_day
from tests.fixtures import RACE1, SET
from trackgen.rulesets import File


def sound_values(game, view=None):
    """A player who has a lap and a room, and the values for that player to send to a view."""
    player, other = game.player(country="SE"), game.player()
    room, lap = game.post("rooms", by=player).json(), game.race(player)
    boards = [RACE1, RACE1, SET, room["board"], *game.event(repeat="weekly")]
    inputs, time_ms = [[60, 0, 1]], 1000
    sound = {
        "board": boards,
        "board_id": boards,
        "track": [RACE1, "circuit-1"],
        "code": [room["code"]],
        "lap": [lap["id"]],
        "lap_id": [lap["id"]],
        **{name: ["me", player.id, other.id] for name in ("player", "player_id", "around", "me")},
        "slug": ["daily", "cup"],
        "day": ["today", "2026-09-06"],
        "week": ["today", "2026-09-06"],
        "month": ["today", "2026-09-06"],
        "token": ["current"],
        "medal": ["gold"],
        "country": ["SE"],
        "inputs": [inputs],
        "time_ms": [time_ms],
        "laps": [[{"player": player.id, "board": RACE1, "inputs": inputs, "time_ms": time_ms}]],
        "following": ["true"],
        "ticket": [None],
        "hills": [True],
        "toml": ['[events.cup]\ntracks = ["random-dirt"]'],
        "dry_run": [False, True],
        "bot": [True],
        **{name: ["Some words"] for name in ("name", "reason", "external_id")},
    }
    if prepare := PREPARATIONS.get(view):
        sound |= prepare(game, player, other)
    return player, sound


def _another_player(game, player, other):
    return {"player": [other.id], "lap": [game.race(other)["id"]]}


def _device_code(game, player, other):
    return {"code": [game.post("players/me/device-codes", by=player).json()["code"]]}


def _medals(game, player, other):
    plan_board(game.board(), game.now)
    return {}


def _stored_file(game, player, other):
    return {"sha256": [StoredFile.objects.create(sha256=File.of(b"x").sha256, content=b"x").pk]}


def _archived_day(game, player, other):
    day = game.now.date().isoformat()
    next_day(game)
    return {"day": [day]}


# For the views that need more. Each returns the values that replace the usual ones.
PREPARATIONS = {
    "add_device": _device_code,
    "export_day": _archived_day,
    "export_round": _archived_day,
    "follow": _another_player,
    "read_file": _stored_file,
    "read_inputs": _archived_day,
    "read_medal_ghost": _medals,
    "report_lap": _another_player,
    "report_name": _another_player,
    "unfollow": _another_player,
}
