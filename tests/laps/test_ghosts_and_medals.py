from leaderboard.laps.planning import plan_next_board
from leaderboard.models import Medal
from leaderboard.replay.inputs import unpack
from tests.fixtures import RACE1, refusal


def test_a_ghost_is_positions_over_time_and_can_be_cached(game):
    lap = game.race(game.player())
    response = game.get(f"laps/{lap['id']}/ghost")
    ghost, start = response.json(), game.read(f"tracks/{RACE1}")["grid"][0]
    assert (ghost["x"][0], ghost["y"][0], ghost["ticks"]) == (start["x"], start["y"], lap["tick"])
    assert "inputs" not in ghost
    assert "max-age" in response["Cache-Control"]
    again = game.get(f"laps/{lap['id']}/ghost", HTTP_IF_NONE_MATCH=response["ETag"])
    assert again.status_code == 304


def test_a_lap_that_is_not_verified_has_no_ghost(game):
    lap_id = game.send(game.player(), game.lap() | {"time_ms": 1})
    assert refusal(game.get(f"laps/{lap_id}/ghost")) == (409, "no_ghost")
    game.work()
    assert refusal(game.get(f"laps/{lap_id}/ghost")) == (409, "no_ghost")


def test_a_grid_is_seven_rivals_near_my_time_without_me(game):
    for _ in range(12):
        game.race(game.player())
    rows = game.ranking()["standings"]

    def grid(query):
        return [ghost["rank"] for ghost in game.read(f"boards/{RACE1}/ghosts?{query}")["ghosts"]]

    assert grid("") == [1, 2, 3, 4, 5, 6, 7]
    assert grid(f"around={rows[0]['player']['id']}") == [2, 3, 4, 5, 6, 7, 8]
    assert grid(f"around={rows[6]['player']['id']}") == [3, 4, 5, 6, 8, 9, 10]
    assert grid(f"around={rows[11]['player']['id']}") == [5, 6, 7, 8, 9, 10, 11]
    assert grid("time_ms=300000") == grid(f"around={game.player().id}") == [6, 7, 8, 9, 10, 11, 12]
    assert grid(f"time_ms={rows[6]['time_ms']}") == [3, 4, 5, 6, 7, 8, 9]


def test_medals_are_planned_once_shown_in_standings_and_their_paths_reserved(game):
    quick = game.race(game.player(), skill=0.9)
    assert (quick["medal"], game.ranking()["standings"][0]["medal"]) == (None, None)
    assert refusal(game.get(f"boards/{RACE1}/medals/gold/ghost")) == (409, "no_ghost")

    assert plan_next_board(game.now)

    times = game.read(f"boards/{RACE1}")["medals"]
    assert times["par"] < times["gold"] < times["silver"] < times["bronze"]
    won = next(kind for kind, time_ms in times.items() if quick["time_ms"] <= time_ms)
    assert game.read(f"laps/{quick['id']}")["medal"] == won
    assert game.ranking()["standings"][0]["medal"] == won
    for kind, time_ms in times.items():
        ghost = game.read(f"boards/{RACE1}/medals/{kind.title()}/ghost")
        assert ghost["ticks"] - 1 <= time_ms * 0.06 <= ghost["ticks"] + 1

    par = Medal.objects.get(kind="par")
    stolen = game.send(game.player(), {"inputs": unpack(par.inputs), "time_ms": par.time_ms})
    game.work()
    assert game.read(f"laps/{stolen}")["reason"] == "copy"
