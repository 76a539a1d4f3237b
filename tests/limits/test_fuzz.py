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
from leaderboard.replay.inputs import unpack
from leaderboard.rulesets.lookup import ruleset_for
from tests.limits.sound_values import sound_values
from trackgen.course import STOCK_TICKS
from trackgen.generate import generate
from trackgen.spec import circuit_spec

EXAMPLES = 30
PAGES = ["/" + re.sub("<(?:.*?:)?(.*?)>", r"{\1}", str(page.pattern)) for page in pages]
METHODS_OF_PAGES = {"/session": "PUT"}  # The others take GET.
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


def send(game, method, route, parts, query, headers, bearer, body):
    def text(value):
        return str(value).encode(errors="surrogatepass")

    path = route.format(**{name: quote(text(part), safe="") for name, part in parts.items()})
    path += "?" + urlencode({name: text(each) for name, each in query.items()})
    headers = headers | {"AUTHORIZATION": f"Bearer {bearer}"}
    meta = {f"HTTP_{name}": text(each).decode("latin-1") for name, each in headers.items()}
    response = game.client.generic(method, path, body, "application/json", **meta)
    assert response.status_code < 500, (method, path[:300], body[:300])
    return response.status_code, b"".join(response)  # A stream fails only as it is read.


def names_in(route):
    return re.findall("{(.*?)}", route)


def is_needed(field):
    return field.required or field.name == "inputs"  # Only a trusted time has none.


def first_values(names, sound):
    return {name: sound[name][0] for name in names if name in sound}


def path_values(route, sound):
    return dict.fromkeys(names_in(route), "unknown") | first_values(names_in(route), sound)


def fuzz(game, method, route, parameters, fields, secret, sound):
    def value(name, bad):
        good = st.sampled_from(sound.get(name, [1]))
        return st.integers(0, 3).flatmap(lambda lot: bad if lot == 3 else good)

    def record(fields):
        return st.fixed_dictionaries(
            {each.name: member(each) for each in fields if is_needed(each)},
            optional={each.name: member(each) for each in fields if not is_needed(each)},
        )

    def member(field):
        if field.name == "laps":
            lap = {name: value(name, values) for name in ("player", "board", "inputs", "time_ms")}
            return st.lists(st.fixed_dictionaries(lap) | values, min_size=1, max_size=3)
        return value(field.name, values)

    as_json = (record(fields) | record(fields) | values).map(lambda body: json.dumps(body).encode())

    @settings(seeded, max_examples=EXAMPLES)
    @given(
        st.fixed_dictionaries({name: value(name, texts) for name in names_in(route)}),
        st.lists(st.sampled_from(parameters or ["x"]), max_size=2).flatmap(
            lambda names: st.fixed_dictionaries({name: value(name, texts) for name in names})
        ),
        st.dictionaries(st.sampled_from(HEADERS), texts, max_size=1),
        st.integers(0, 9).flatmap(lambda lot: texts if lot == 9 else st.just(secret)),
        as_json if fields else st.just(b""),
    )
    def send_many(parts, query, headers, bearer, body):
        statuses.add(send(game, method, route, parts, query, headers, bearer, body)[0])

    statuses = set()
    send_many()
    return statuses


@pytest.fixture
def unlimited(settings):
    settings.RALLY_RATE_SCALE = 1000


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda each: each.view.__name__)
def test_an_endpoint_succeeds_at_least_once_and_never_gives_a_500(game, unlimited, endpoint):
    view, route = endpoint.view.__name__, f"/api/v1/{endpoint.route}"
    player, sound = sound_values(game, view)
    is_for_servers = endpoint.auth in ("server key", "manage key")
    secret = issue_server_key("fuzz", game.now, manages=True)[1] if is_for_servers else player.token
    parameters, fields = (
        msgspec.structs.fields(shape) if shape else [] for shape in (endpoint.query, endpoint.body)
    )
    names = [each.name for each in parameters]
    statuses = fuzz(game, endpoint.method, route, names, fields, secret, sound)

    # Last, so that the fuzzer still finds whatever this request deletes or uses up.
    parts = path_values(route, sound)
    query, body = (
        first_values([each.name for each in declared if is_needed(each)], sound)
        for declared in (parameters, fields)
    )
    encoded = json.dumps(body).encode() if endpoint.body else b""
    status, reply = send(game, endpoint.method, route, parts, query, {}, secret, encoded)
    assert min(status, *statuses) < 300, (
        f"{endpoint.method} {route} never succeeded, so its own code was not fuzzed. In "
        "tests/limits/sound_values.py, give each required parameter and field a value that works: "
        f"in `sound_values`, or for this endpoint alone in PREPARATIONS[{view!r}]. With "
        f"{parts | query | body!s:.300} it answered {status} {reply.decode()}"
    )


@pytest.mark.parametrize("route", PAGES)
def test_a_page_opens_at_least_once_and_never_gives_a_500(game, unlimited, route):
    player, sound = sound_values(game)
    method = METHODS_OF_PAGES.get(route, "GET")
    statuses = fuzz(game, method, route, PAGE_PARAMETERS, [], player.token, sound)
    query = first_values(["board", "me"], sound)
    status, _ = send(game, method, route, path_values(route, sound), query, {}, player.token, b"")
    assert min(status, *statuses) < 400, (
        f"{route} never opened. Give its parameters values in tests/limits/sound_values.py."
    )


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
        packed = pack_and_clear(ruleset_for(circuit_spec(1)), lap.inputs, lap.time_ms)
        laps, track = [(packed, int(lap.time_ms))], generate(circuit_spec(1))
        runs = unpack(laps[0][0])
        assert sum(ticks for ticks, _, _ in runs) <= STOCK_TICKS
        assert all(ticks > 0 and abs(steer) <= 8 and 0 <= keys <= 7 for ticks, steer, keys in runs)
        assert compiled.judge(track, laps) == interpreted.judge(track, laps)
