"""`rally drive --submit`: enters a bot's laps on a running server, as a game would."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

import msgspec
from django.core.management import CommandError
from msgspec import Raw
from tqdm import trange

from leaderboard.api.views.rankings import BoardReport
from leaderboard.api.views.submissions import LapReceipt, NewTicket
from leaderboard.laps.reports import LapReport
from leaderboard.management.arguments import track_for_bots
from leaderboard.management.board_finding import find_board
from leaderboard.management.local_game import LocalGame
from leaderboard.management.remote import Remote
from leaderboard.rooms.shapes import RoomReport
from leaderboard.rulesets.interface import DrivenLap, Ruleset
from leaderboard.rulesets.lookup import ruleset_of_track

WAIT_S = 10

Say = Callable[[str], None]


def race(
    url: str,
    token: str | None,
    name: str,
    game: LocalGame,
    drive: Callable[[Ruleset], Iterable[DrivenLap]],
    say: Say,
) -> None:
    """The track comes from the server, whose day, seal and surfaces may differ from ours."""
    server = Remote(url)
    with closing(server.http):
        board = find_board(server, name, game)
        if board.track is None:
            raise CommandError("A set has no track of its own. Name one of its races.")
        text = server.ask("GET", f"tracks/{board.track}", Raw)
        ruleset = ruleset_of_track(track_for_bots(bytes(text), board.track))
        server.use_token(_sign_up(server, say) if token is None else token)
        if board.id.startswith("room-"):
            server.ask("POST", f"rooms/{board.id.removeprefix('room-')}/players", RoomReport)
        failures = 0
        for lap in drive(ruleset):
            report = _enter(server, board, lap, ruleset)
            say(f"{_in_words(report)} {server.url}/laps/{report.id}")
            failures += report.status != "verified"
    if failures:
        raise CommandError(f"{failures} of the laps sent did not count.")


def _sign_up(server: Remote, say: Say) -> str:
    bot = server.sign_up_bot()
    say(f"Signed up {bot.name}. To drive as this bot again, add --token {bot.token}")
    return bot.token


def _enter(server: Remote, board: BoardReport, lap: DrivenLap, ruleset: Ruleset) -> LapReport:
    inputs = ruleset.pack(lap.inputs)  # JSON has bytes in base64.
    body = {"inputs": inputs, "time_ms": lap.time_ms, "rules_version": ruleset.version}
    if board.tickets == "required":
        body["ticket"] = server.ask("POST", f"boards/{board.id}/tickets", NewTicket).ticket
        bar = "Tickets are required, so the lap takes its time: {bar} {remaining}"
        for _ in trange(lap.time_ms // 100 + 1, bar_format=bar, mininterval=0.5, leave=False):
            time.sleep(0.1)
    receipt = server.ask("POST", f"boards/{board.id}/laps?wait={WAIT_S}", Raw, body)
    with suppress(msgspec.ValidationError):  # that it is only a receipt
        if (report := msgspec.json.decode(receipt, type=LapReport)).status != "pending":
            return report
    lap_id = msgspec.json.decode(receipt, type=LapReceipt).id
    return server.ask("GET", f"laps/{lap_id}", LapReport)


def _in_words(report: LapReport) -> str:
    lap = f"Lap {report.id} is {report.status}"
    if report.status == "pending":
        return f"{lap}: it is stored, but no worker has replayed it yet."
    if report.status != "verified":
        return f"{lap} ({report.reason}): {report.detail}" if report.reason else f"{lap}."
    medal = f", {report.medal} medal" if report.medal else ""
    earlier = "" if report.best else ", from an earlier lap"
    rank = f"rank {report.rank} of {report.total}{earlier}" if report.rank else "not ranked"
    return f"{lap}: {report.time_ms / 1000:.3f} s on {report.board}{medal}, {rank}."
