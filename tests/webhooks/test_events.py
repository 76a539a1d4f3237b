from leaderboard.models.boards import ANNOUNCING
from leaderboard.rankings.changes import changed_boards
from tests.boards.test_rounds import end
from tests.webhooks.test_sending import send


def about_events(receiver):
    return [(each["type"], each["data"]) for each in receiver.messages if "event" in each["data"]]


def test_a_rounds_leaders_and_its_close_are_announced_with_the_event(game, subscribe):
    receiver, ada = subscribe(), game.player("Ada")
    whole, *races = game.event(tracks=["random-dirt", "circuit-7"], repeat="weekly")
    laps = [game.score(ada, 30_000, race) for race in races]
    send(game)
    game.wait(days=7)
    send(game)
    send(game)
    about = {"event": "cup", "title": "Cup", "date": "2026-09-07"}
    who = {"id": ada.id, "name": "Ada", "country": None, "bot": False}
    places = [{"player": who, "time_ms": 30_000, "lap": str(lap)} for lap in laps]
    results = [
        {"id": board, "total": 1, "podium": [{"rank": 1} | place]}
        for board, place in zip(
            [*races, whole], [*places, places[1] | {"time_ms": 60_000}], strict=True
        )
    ]
    assert about_events(receiver) == [
        ("leader.changed", about | {"board": races[0]} | places[0]),
        ("leader.changed", about | {"board": races[1]} | places[1]),
        ("round.closed", about | {"races": results[:2], "set": results[2]}),
    ]


def test_a_permanent_event_closes_only_when_it_is_ended(game, subscribe):
    receiver = subscribe()
    game.event()
    game.wait(days=400)
    send(game)
    end(game)
    send(game)
    assert about_events(receiver) == []
    game.wait(minutes=6)
    send(game)
    assert [kind for kind, _ in about_events(receiver)] == ["round.closed"]


def test_a_hidden_event_is_never_announced(game, subscribe):
    receiver = subscribe()
    game.score(game.player(), 30_000, game.event(repeat="daily", hidden=True)[1])
    send(game)
    game.wait(days=1)
    send(game)
    assert about_events(receiver) == []


def test_hiding_an_event_withholds_a_message_that_awaits_a_retry(game, subscribe):
    receiver = subscribe()
    game.score(game.player(), 30_000, game.event()[1])
    receiver.status = 500
    send(game)
    game.event(hidden=True)
    receiver.status = 204
    game.wait(minutes=1)
    send(game)
    assert len(about_events(receiver)) == 1  # the attempt that failed


def test_rooms_build_no_backlog_for_a_webhook_that_is_added_later(game):
    player = game.player()
    game.score(player, 30_000, game.post("rooms", {"seed": 5}, player).json()["board"])
    game.score(player, 30_000)
    assert changed_boards(ANNOUNCING, 10) == [game.board()]
