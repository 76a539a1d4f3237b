from tests.pages.reading import link, rows, visit, words


def test_a_rooms_page_shows_who_is_online_each_heat_and_the_points(game, lobby, ann, bob):
    path = f"/rooms/{lobby.code}"
    for times in ((2000, 3000), (2500, 1500), (1000, 4000)):
        etag = game.client.get(path)["ETag"]
        lobby.start(ann, bob)
        assert "racing" in visit(game, path, HTTP_IF_NONE_MATCH=etag)
        lobby.wait(4)
        for player, time_ms in zip((ann, bob), times, strict=True):
            lobby.finish(player, time_ms)
        ann.socket.sees_results(["finished", "finished"], "ended")
    bob.socket.hang_up()
    ann.socket.sees_players("online", [True, False])

    page = visit(game, path)
    assert "Ann maker online Leave Bob Leave" in words(page)
    assert rows(page)[2:] == ["1 Ann 89", "2 Bob 88", "1 Ann 0:01.000 +30", "2 Bob 0:04.000 +29"]
    earlier = visit(game, path + link(page, "Earlier heat").removesuffix("#heats"))
    assert rows(earlier)[4:] == ["1 Bob 0:01.500 +30", "2 Ann 0:02.500 +29"]
    assert rows(visit(game, f"{path}?heat=nonsense")) == rows(page)
