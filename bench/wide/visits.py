"""Every endpoint, page and admin list, asked for as the player with the longest history."""

import secrets
from datetime import UTC, date, datetime
from functools import partial
from typing import Any

import httpx
import msgspec
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client
from django.urls import resolve, reverse

from bench.figures import require
from bench.wide.filling import REGULAR
from bench.wide.timing import MOST_RUNS, Timing, Timings, measure
from bench.world import World, token_of
from leaderboard.api import urls  # noqa: F401 (It declares the endpoints.)
from leaderboard.api.endpoints import ENDPOINTS, Endpoint
from leaderboard.events.editing import editing, save_event
from leaderboard.models import Event, Lap, Room, StoredFile
from leaderboard.pages.urls import urlpatterns
from leaderboard.players.tokens import issue_server_key
from rally.probes import PROBES
from trackgen.rulesets import File

BATCH_LAPS = 100
SESSION = "/session"

PAGES = [
    "/",
    "/?me={player}",
    "/boards/{board}",
    "/boards/{board}?me={player}&around={other}",
    "/boards/{board}?country=KE",
    "/boards/{board}?name=Bot 7",
    "/boards/today-set",
    "/boards/{day}-race1?me={player}",
    "/laps/{lap}",
    "/events",
    "/events/visited",
    "/archive?month={day}",
    "/championship?week={day}",
    "/players/{player}",
    "/account",
    "/play",
    "/play/best?board={board}&me={player}",
    "/rooms",
    "/rooms/{code}",
    "/api/docs",
]
# Beyond the plain list of each model.
ADMIN = [
    "case/?of=names",
    "case/?of=events",
    "lap/?q=event:daily",
    "case/?flag=near_copy",
    "lap/?status=pending",
    "lap/?status=rejected",
    "lap/?status=disqualified",
    "lap/?q={board}",
    "lap/?q={board}&status=rejected",
    "lap/?q={board}&status=disqualified",
    "lap/?q=player:{player}",
    "lap/{lap}/change/",
    "player/?q=nobody",
    "player/?only=banned",
    "player/?only=deleted",
    "player/{player}/change/",
    "action/?q=nobody",
    "action/?kind=rename",
]
QUERIES = {
    "read_ranking": ["limit=100", "around={other}", "country=KE&from_rank=50", "following=true"],
    "stream_board": ["once=true"],
    "read_standing": ["", "following=true"],
    "read_rank_of_time": ["time_ms=40000"],
    "read_rivals": ["around=me"],
    "find_players": ["name=bot 7"],
}
A_FILE = bytes(100_000)


class Visitor:
    def __init__(self, world: World, audited: date) -> None:
        self.world = world
        self.web = httpx.Client(base_url=world.server.url, timeout=120)
        self.key = issue_server_key("bench", datetime.now(UTC), manages=True)[1]
        own = Lap.objects.filter(player=REGULAR).order_by("time_ms").values_list("pk", flat=True)
        self.past_lap = own.filter(board__round__date=audited)[0]
        with editing(now := datetime.now(UTC)):
            save_event(Event("visited", "Visited", ["circuit-7"], repeat="weekly"), now)
        self.ids: dict[str, Any] = {
            "board": world.races[0].name,
            "track": world.races[0].name,
            "lap": own.filter(board=world.races[0])[0],
            "player": REGULAR,
            "other": world.players - 1,
            "code": Room.objects.earliest("pk").code,
            "medal": "gold",
            "sha256": StoredFile.objects.create(sha256=File.of(A_FILE).sha256, content=A_FILE).pk,
            "slug": "daily",
            "token": "current",
        } | dict.fromkeys(("day", "week", "month"), audited)

    def pages(self) -> Timings:
        visited = {resolve(path.partition("?")[0]).func for path in [*PAGES, SESSION]}
        left_out = [page for page in urlpatterns if page.callback not in visited]
        require(not left_out, f"these pages are not timed: {left_out}")
        operator = {"Authorization": f"Bearer {self.world.server.env['RALLY_METRICS_TOKEN']}"}
        probes = {path: self._visit(path, operator) for path in PROBES}
        player = {"Authorization": f"Bearer {token_of(REGULAR)}"}
        session = {f"PUT {SESSION}": self._visit(SESSION, player, "PUT")}
        return {path: self._visit(path) for path in PAGES} | session | probes

    def admin(self) -> Timings:
        browser = Client()
        browser.force_login(User.objects.create_superuser(secrets.token_hex(8)))
        self.web.cookies.update({name: each.value for name, each in browser.cookies.items()})
        models = (model._meta for model in admin.site._registry)
        paths = [reverse(f"admin:{each.app_label}_{each.model_name}_changelist") for each in models]
        paths += ["/admin/", *(f"/admin/leaderboard/{path}" for path in ADMIN)]
        return {path.replace("/leaderboard", ""): self._visit(path) for path in sorted(paths)}

    def api(self) -> Timings:
        """Writes come last, and rooms last of those, as each sets the planner to work."""
        timings = {}
        for endpoint in sorted(ENDPOINTS, key=lambda e: (e.method != "GET") * (1 + _makes_room(e))):
            for query in QUERIES.get(endpoint.view.__name__, [""]):
                path = f"{endpoint.route}?{query}".removesuffix("?")
                timings[f"{endpoint.method} {path}"] = measure(
                    partial(self._send, endpoint.statuses[0]),
                    partial(self._request, endpoint, path),
                    runs=2 if _makes_room(endpoint) else MOST_RUNS,
                )
        leave = partial(self._build, "DELETE", "players/me", token_of(REGULAR))
        timings["DELETE players/me, the regular"] = measure(partial(self._send, 204), leave, runs=1)
        return timings

    def _visit(
        self, path: str, headers: dict[str, str] | None = None, method: str = "GET"
    ) -> Timing:
        request = self.web.build_request(method, path.format(**self.ids), headers=headers)
        return measure(partial(self._send, 200), lambda: request)

    def _send(self, status: int, request: httpx.Request) -> httpx.Response:
        reply = self.web.send(request)
        require(reply.status_code == status, f"{request} got {reply}: {reply.content[:300]!r}")
        if request.url.path.endswith("server/laps"):
            require(all("id" in each for each in reply.json()["results"]), reply.text[:300])
        return reply

    def _build(self, method: str, path: str, secret: str, body: object = None) -> httpx.Request:
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        content = None if body is None else msgspec.json.encode(body)
        return self.web.build_request(method, f"/api/v1/{path}", headers=headers, content=content)

    def _make(self, path: str, secret: str, body: object = None) -> Any:
        return self._send(201, self._build("POST", path, secret, body)).json()

    def _request(self, endpoint: Endpoint, path: str) -> httpx.Request:
        """A request that succeeds. What cannot be done twice is done by a newcomer."""
        name, ids, word = endpoint.view.__name__, dict(self.ids), secrets.token_hex(8)
        secret = self.key if endpoint.auth.endswith("key") else token_of(REGULAR)
        # An endpoint ignores the fields that it does not take.
        body: dict[str, Any] = {"name": word, "external_id": word, "reason": "Simulated."}
        repeats = endpoint.method == "GET" or name in ("send_lap", "change_me")
        if endpoint.auth == "token" and not repeats:
            secret = self._make("players", "", {"name": f"Bot {word}", "bot": True})["token"]
        match name:
            case "read_inputs":
                ids["lap"] = self.past_lap
            case "send_lap" | "practise":
                body = self.world.drive(1, race=0)[0]
            case "send_laps":
                laps = self.world.drive(BATCH_LAPS)
                body = {"laps": [lap | {"player": 100 + n} for n, lap in enumerate(laps)]}
            case "apply_game_file":
                body = {"toml": '[events.timed]\ntracks = ["random-dirt"]', "dry_run": True}
            case "add_device":
                body = self._make("players/me/device-codes", token_of(ids["other"]))
            case "join_quick_race":  # The first to ask opens the room.
                self.web.send(self._build("POST", path, token_of(REGULAR))).raise_for_status()
            case "leave_room" | "close_room" | "start_rematch":
                ids |= {"code": self._make("rooms", secret, {})["code"], "player": "me"}
        return self._build(endpoint.method, path.format(**ids), secret, endpoint.body and body)


def _makes_room(endpoint: Endpoint) -> bool:
    makers = ("make_room", "leave_room", "close_room", "start_rematch", "join_quick_race")
    return endpoint.view.__name__ in makers
