from tests.webassembly.modules import LAP, publish


def test_a_heat_races_a_published_ruleset(game, enter, tmp_path):
    publish(tmp_path)
    maker = game.player()
    lobby = enter(game.post("rooms", {"track": "canyon", "ruleset": "cart"}, maker).json())
    ann, bob, watcher = lobby.seat(maker), lobby.seat(), lobby.connect()
    lobby.start(ann, bob)
    lobby.wait(4)
    laps = [LAP, {"inputs": [[200, 3, 500]], "time_ms": 4000}]
    ids = [lobby.send(racer, lap).json()["id"] for racer, lap in zip((bob, ann), laps, strict=True)]
    game.work("modules")
    watcher.sees_results(["finished", "finished"], "ended")
    assert lobby.results("place", "lap") == [(1, ids[0]), (2, ids[1])]
