"""Whatever is sent to whichever path, the answer is never a 500."""

import json
import re
from contextlib import suppress
from urllib.parse import quote, urlencode

import msgspec
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from leaderboard.api import urls as api_urls  # noqa: F401  (It fills ENDPOINTS.)
from leaderboard.api.decoding import decode
from leaderboard.api.endpoints import ENDPOINTS
from leaderboard.api.views.submissions import NewLap, pack_and_clear
from leaderboard.pages.urls import urlpatterns as pages
from leaderboard.players.tokens import issue_server_key
from leaderboard.refusals import Refusal
from leaderboard.replay import compiled, interpreted
from leaderboard.replay.inputs import MAX_TICKS, unpack
from tests.fixtures import RACE1, SET
from trackgen.generate import generate
from trackgen.spec import circuit_spec

EXAMPLES = 30
PAGE_PARAMETERS = ["around", "me", "cursor", "country", "name", "vs", "month", "week", "code"]
PAGE_PARAMETERS += ["board", "track", "from_rank"]
HEADERS = ["IF_NONE_MATCH", "ORIGIN", "ACCEPT", "X_FORWARDED_FOR", "COOKIE", "RANGE", "HOST"]

NUMBERS = [0, -1, 1, 8.0, 0.5, 2**31 - 1, 2**31, 2**63, 10**30, 1e308]
TRAPS = ["", " ", "\0", "a\0b", "\ud800", "\u202e", "\r\nX: 1", "%", "'", "\\", "<b>", "=1+1", "²"]
TRAPS += ["١٢٣", "İ" * 40, "9" * 5000, "nan", "1e999", "http://[", "..", "\U0010ffff", "true"]
TRAPS += ["0001-01-01", "9999-12-31", "2000-01-01", "9999-W53", "0000-W00", "0001-01", "2026-02-30"]
TRAPS += ["2026-09-07T00:00+99:99", "n7fffffffffffffff", "p0000000000000000", *map(str, NUMBERS)]

traps = st.sampled_from(TRAPS)
frames = st.sampled_from(["{}", "{}", "{}-race1", "{}-set", "room-{}", "circuit-{}", "1-{}"])
texts = st.builds(str.format, frames, traps | st.text(max_size=20))
values = st.recursive(
    st.none() | st.booleans() | st.sampled_from(NUMBERS) | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(traps, inner, max_size=2),
    max_leaves=5,
)
seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # Requests change the database, so a smaller one proves nothing.
    suppress_health_check=list(HealthCheck),
)


def sound_values(game):
    """What gets each parameter or field past its checks, so that a bad one meets what follows."""
    player, other = game.player(country="SE"), game.player()
    room, lap = game.post("rooms", by=player).json(), game.race(player)
    boards = [RACE1, RACE1, SET, room["board"]]
    return player, {
        "board": boards,
        "board_id": boards,
        "track": [RACE1, "circuit-1"],
        "code": [room["code"]],
        "lap": [lap["id"]],
        "lap_id": [lap["id"]],
        **{name: ["me", player.id, other.id] for name in ("player", "player_id", "around", "me")},
        **{name: ["today", "2026-09-06"] for name in ("day", "week", "month")},
        "medal": ["gold"],
        "country": ["SE"],
        "inputs": [[[60, 0, 1]]],
        "time_ms": [1000],
        "following": ["true"],
        "ticket": [None],
        "hills": [True],
        "bot": [True],
        **{name: ["Some words"] for name in ("name", "reason", "external_id")},
    }


def fuzz(game, method, route, parameters, fields, secret, sound):
    def value(name, bad):
        good = st.sampled_from(sound.get(name, [1]))
        return st.integers(0, 3).flatmap(lambda lot: bad if lot == 3 else good)

    def text(value):
        return str(value).encode(errors="surrogatepass")

    def record(fields):
        return st.fixed_dictionaries(
            {each.name: member(each) for each in fields if each.required},
            optional={each.name: member(each) for each in fields if not each.required},
        )

    def member(field):
        if field.name == "laps":
            lap = {name: value(name, values) for name in ("player", "board", "inputs", "time_ms")}
            return st.lists(st.fixed_dictionaries(lap) | values, min_size=1, max_size=3)
        return value(field.name, values)

    as_json = (record(fields) | record(fields) | values).map(lambda body: json.dumps(body).encode())

    @settings(seeded, max_examples=EXAMPLES)
    @given(
        st.fixed_dictionaries({name: value(name, texts) for name in re.findall("{(.*?)}", route)}),
        st.lists(st.sampled_from(parameters or ["x"]), max_size=2).flatmap(
            lambda names: st.fixed_dictionaries({name: value(name, texts) for name in names})
        ),
        st.dictionaries(st.sampled_from(HEADERS), texts, max_size=1),
        st.integers(0, 9).flatmap(lambda lot: texts if lot == 9 else st.just(secret)),
        as_json if fields else st.just(b""),
    )
    def send(parts, query, headers, bearer, body):
        path = route.format(**{name: quote(text(part), safe="") for name, part in parts.items()})
        path += "?" + urlencode({name: text(each) for name, each in query.items()})
        headers = headers | {"AUTHORIZATION": f"Bearer {bearer}"}
        meta = {f"HTTP_{name}": text(each).decode("latin-1") for name, each in headers.items()}
        response = game.client.generic(method, path, body, "application/json", **meta)
        assert response.status_code < 500, (method, path[:300], body[:300])
        b"".join(response)  # A stream fails only as it is read.
        statuses.add(response.status_code)

    statuses = set()
    send()
    return statuses


@pytest.fixture
def unlimited(settings):
    settings.RALLY_RATE_SCALE = 1000


def test_no_api_request_gets_a_500(game, unlimited):
    _, key = issue_server_key("fuzz", game.now)
    reached = 0
    for endpoint in ENDPOINTS:
        player, sound = sound_values(game)
        statuses = fuzz(
            game,
            endpoint.method,
            f"/api/v1/{endpoint.route}",
            [each.name for each in msgspec.structs.fields(endpoint.query)]
            if endpoint.query
            else [],
            msgspec.structs.fields(endpoint.body) if endpoint.body else [],
            key if endpoint.auth == "server key" else player.token,
            sound,
        )
        reached += min(statuses) < 300
    assert reached > 0.75 * len(ENDPOINTS), "the fuzzer is stopped at the door"


def test_no_page_gets_a_500(game, unlimited):
    player, sound = sound_values(game)
    for page in pages:
        route = "/" + re.sub("<(?:.*?:)?(.*?)>", r"{\1}", str(page.pattern))
        assert min(fuzz(game, "GET", route, PAGE_PARAMETERS, [], player.token, sound)) < 400, route


SOUND_LAP = b'{"inputs": [[120, 0, 1], [30, -8.0, 5], [400, 3, 1]], "time_ms": 9000}'
splices = st.sampled_from([b"", b"-", b"9", b"e9", b".5", b"[", b"]", b",", b'"', b"\xff", b"\0"])


@settings(seeded, max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(SOUND_LAP)), st.integers(0, 1), splices), max_size=3))
def test_a_damaged_lap_is_refused_or_judged_alike_by_both_replays(edits):
    body = SOUND_LAP
    for at, cut, splice in edits:
        body = body[:at] + splice + body[at + cut :]
    with suppress(Refusal):
        lap = decode(body, msgspec.json.Decoder(NewLap))
        laps, track = [(pack_and_clear(lap.inputs), int(lap.time_ms))], generate(circuit_spec(1))
        runs = unpack(laps[0][0])
        assert sum(ticks for ticks, _, _ in runs) <= MAX_TICKS
        assert all(ticks > 0 and abs(steer) <= 8 and 0 <= keys <= 7 for ticks, steer, keys in runs)
        assert compiled.judge(track, laps) == interpreted.judge(track, laps)
