import re
from types import SimpleNamespace

import pytest

from tests.fixtures import RACE1
from tests.pages.reading import link, rows, visit, words


@pytest.fixture
def room(game):
    maker = game.player("Ada")
    return SimpleNamespace(**game.post("rooms", {"seed": 5}, maker).json(), ada=maker)


def test_a_room_shows_its_players_and_standings(game, room):
    etag = game.client.get(f"/rooms/{room.code}")["ETag"]
    game.post(f"rooms/{room.code}/players", by=game.player("Bo"))
    assert "Ada maker" in words(visit(game, f"/rooms/{room.code}", HTTP_IF_NONE_MATCH=etag))
    game.score(room.ada, 50_000, room.board)
    page = visit(game, f"/rooms/{room.code}")
    assert rows(page) == ["1 Ada 0:50.000"]
    assert "2 of 30 places taken" in page
    assert link(page, "Race") == f"/play?board={room.board}"
    assert '<meta name="robots" content="noindex">' in page


def test_a_code_leads_to_its_room_however_it_is_typed(game, room):
    code = room.code
    links = [f"http://x/{path}" for path in (f"rooms/{code}/?a=b", f"play?board={room.board}")]
    for typed in (f" {code[:3].lower()}-{code[3:]} ", f"Room {code}", *links):
        assert game.client.get("/rooms", {"code": typed})["Location"] == f"/rooms/{code}"
    assert game.client.get(f"/boards/{room.board}")["Location"] == f"/rooms/{code}"
    for typed in ("CCCCCCC", "/", "room", "a%0Ab"):
        assert 'id="code-problem"' in visit(game, f"/rooms?code={typed}")


@pytest.mark.parametrize("path", ["/rooms/{}", "/rooms?code={}", "/boards/room-{}"])
def test_codes_cannot_be_guessed(game, room, settings, path):
    settings.RALLY_RATE_SCALE = 0.01
    for _ in range(3):
        assert b"No room has that code" in game.client.get(path.format("CCCCCCC")).content
    response = game.client.get(path.format(room.code))
    assert (response.status_code, response["Retry-After"]) == (429, "60")


def test_no_public_page_gives_a_room_away(game, room):
    secret, public = game.score(room.ada, 50_000, room.board), game.score(room.ada, 30_000)
    game.wait(days=2)
    visit(game, f"/laps/{secret}", 404)
    for path in (
        "/",
        "/rooms",
        "/archive",
        "/championship",
        f"/boards/{RACE1}",
        f"/players/{room.ada.id}",
        f"/laps/{public}?vs={secret}",
    ):
        page = visit(game, path)
        assert room.code not in page
        assert game.board(room.board).nonce[:8] not in page


def test_a_room_shows_its_seed(game):
    room = game.post("rooms", {"seed": 123456, "hills": True}, game.player()).json()
    assert "Seed 123456 , with hills" in words(visit(game, f"/rooms/{room['code']}"))


def test_a_public_room_offers_its_maker_no_powers(game):
    code = game.post("quick-race", by=game.player()).json()["code"]
    game.post("quick-race", by=game.player())
    page = visit(game, f"/rooms/{code}")
    assert "Public room" in page
    assert re.findall('data-room="([a-z]+)"', page) == ["join", "leave", "leave"]
