import pytest

from tests.fixtures import MIDNIGHT, RACE1, RACE2, RACE3, SET, refusal


@pytest.fixture(params=["open", "closed"])
def ten(request, game):
    """Players 1 to 10, a second apart. The even ones are Finnish."""
    players = [game.player(f"P{n}", "SE" if n % 2 else "FI") for n in range(1, 11)]
    for n, player in reversed(list(enumerate(players, 1))):
        game.score(player, 30_000 + 1000 * n)
    if request.param == "closed":
        game.wait(days=2)
    return [None, *players]


def ranks(page):
    return [row["rank"] for row in page["standings"]]


def test_around_me_is_a_full_window_at_either_end(game, ten):
    assert ranks(game.ranking(around=ten[2].id, limit=4)) == [1, 2, 3, 4]
    assert ranks(game.ranking(around=ten[6].id, limit=5)) == [4, 5, 6, 7, 8]
    assert ranks(game.ranking(around="me", by=ten[10], limit=4)) == [7, 8, 9, 10]
    assert ranks(game.ranking(around=ten[10].id, limit=50)) == list(range(1, 11))
    nobody = game.get(f"boards/{RACE1}/ranking?around={game.player().id}")
    assert refusal(nobody) == (404, "not_ranked")


def test_cursors_page_both_ways(game, ten):
    first = game.ranking(limit=4)
    second = game.ranking(limit=4, cursor=first["next"])
    last = game.ranking(limit=4, cursor=second["next"])
    assert (first["previous"], ranks(second), ranks(last)) == (None, [5, 6, 7, 8], [9, 10])
    assert last["next"] is None
    assert game.ranking(limit=4, cursor=last["previous"]) == second
    assert ranks(game.ranking(limit=6, cursor=second["previous"])) == [1, 2, 3, 4]
    assert ranks(game.ranking(limit=2, from_rank=7)) == [7, 8]
    assert ranks(game.ranking(from_rank=11)) == []


def test_a_country_has_its_own_ranks(game, ten):
    page = game.ranking(country="fi", around=ten[8].id, limit=3)
    assert (page["total"], ranks(page)) == (5, [3, 4, 5])
    assert [row["player"]["name"] for row in page["standings"]] == ["P6", "P8", "P10"]
    assert game.ranking(country="JP")["total"] == 0


def test_a_standing_has_its_percentile_and_gaps(game, ten):
    def figures(n, query=""):
        mine = game.read(f"boards/{RACE1}/standings/{ten[n].id}{query}")
        return [mine[key] for key in ("rank", "percentile", "gap_to_next_ms", "gap_to_leader_ms")]

    assert figures(1) == [1, 100, None, 0]
    assert figures(4) == [4, 70, 1000, 3000]
    assert figures(4, "?country=FI") == [2, 80, 2000, 2000]


def test_a_new_time_would_rank_behind_its_equal(game, ten):
    times = (1, 32_999, 33_000, 99_000)
    assert [game.read(f"boards/{RACE1}/rank?time_ms={t}")["rank"] for t in times] == [1, 3, 4, 11]


def test_the_histogram_counts_each_best_in_its_bin(game, ten):
    bins = game.read(f"boards/{RACE1}/histogram")["bins"]
    filled = [(each["from_ms"], each["count"]) for each in bins if each["count"]]
    assert filled == [(30_000 + 1000 * n, 1) for n in range(1, 11)]


def test_a_new_leader_does_not_make_the_next_page_repeat_a_row(game):
    for n in range(4):
        game.score(game.player(f"P{n}"), 31_000 + n)
    cursor = game.ranking(limit=2)["next"]
    game.score(game.player(), 30_000)
    assert game.names(cursor=cursor) == ["P2", "P3"]


def test_yesterdays_faster_laps_do_not_count_today(game):
    for n in range(3):
        game.score(game.player(), 20_000 + n)
    game.clock.move_to(MIDNIGHT)
    assert game.ranking("today-race1")["total"] == 0
    report = game.race(game.player(), "2026-09-08-race1")
    assert (report["rank"], report["total"], game.ranking(RACE1)["total"]) == (1, 1, 3)


def test_repeating_a_time_does_not_lose_a_tie(game):
    a, b = game.player("A"), game.player("B")
    for player in (a, b, a):
        game.score(player, 30_000)
    assert game.names() == ["A", "B"]


def test_of_equal_times_the_lap_received_first_leads_though_judged_last(game):
    laps = [game.enter(player, 30_000) for player in [game.player(n) for n in "BA"][::-1]]
    for lap_id in reversed(laps):
        game.prove(lap_id, 30_000)
    assert game.names() == ["A", "B"]


def test_the_set_sums_the_bests_of_those_who_have_all_three(game):
    whole, part = game.player("Whole"), game.player("Part")
    for board, time_ms in ((RACE1, 30_000), (RACE2, 40_000), (RACE3, 50_000), (RACE2, 35_000)):
        game.score(whole, time_ms, board)
    for board in (RACE1, RACE2):
        game.score(part, 1000, board)
    assert [(s["player"]["name"], s["time_ms"]) for s in game.ranking(SET)["standings"]] == [
        ("Whole", 115_000)
    ]


def test_a_poll_is_not_modified_until_the_page_changes(game):
    path = f"boards/{RACE1}/ranking"
    etag = game.get(path)["ETag"]
    assert game.get(path, HTTP_IF_NONE_MATCH=etag).status_code == 304
    game.score(game.player(), 30_000)
    assert game.get(path, HTTP_IF_NONE_MATCH=etag).json()["total"] == 1


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("limit=0", "malformed"),
        ("limit=201", "malformed"),
        ("limit=ten", "malformed"),
        ("cursor=%00", "bad_cursor"),
        ("cursor=nfffffffffffffffff", "bad_cursor"),
        ("country=%00", "bad_country"),
        ("around=99999999999", "not_found"),
        ("around=1&from_rank=1", "malformed"),
        ("following=true", "unauthenticated"),
    ],
)
def test_a_bad_query_is_refused(game, query, code):
    assert refusal(game.get(f"boards/{RACE1}/ranking?{query}"))[1] == code
