"""Rates are exact under concurrency, hold without Redis, and leave room for real players."""

import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import django
import pytest

from leaderboard import limits
from leaderboard.infra import throttle
from leaderboard.models import Lap
from scripts.services import free_port
from tests.fixtures import NOON, RACE1, refusal

SCHOOL = 1_000
LAP_S = 30
HUNDRED = limits.Rate("tries", 100, 60)


def count_allowed(_):
    with ThreadPoolExecutor(8) as threads:
        tries = threads.map(lambda _: throttle.spend_each([[(HUNDRED, "a", 1)]], NOON), range(200))
        return sum(refused is None for (refused,) in tries)


def count_allowed_in_processes(count):
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), django.setup) as pool:
        return list(pool.map(count_allowed, range(count)))


@pytest.mark.stack
def test_a_rate_is_shared_exactly_between_processes(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "rally.settings")
    assert sum(count_allowed_in_processes(3)) == HUNDRED.most


def test_a_rate_holds_in_each_process_without_redis(game, settings):
    if settings.REDIS_URL:
        settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    assert count_allowed(0) == HUNDRED.most


def test_a_refusal_says_when_to_return_and_is_right(game, settings):
    settings.RALLY_RATE_SCALE = 0.5 / limits.TICKETS.most
    game.wait(seconds=45)
    assert game.post(f"boards/{RACE1}/tickets").status_code == 201
    refused = game.post(f"boards/{RACE1}/tickets")
    assert (*refusal(refused), refused["Retry-After"]) == (429, "rate_limited", "15")
    game.wait(seconds=15)
    assert game.post(f"boards/{RACE1}/tickets").status_code == 201


def test_a_forwarded_header_buys_a_stranger_nothing(game, settings):
    settings.RALLY_RATE_SCALE = 1.5 / limits.SIGN_UPS.most
    statuses = [
        game.post("players", {"name": f"Bot {n}"}, HTTP_X_FORWARDED_FOR=f"192.0.2.{n}").status_code
        for n in range(3)
    ]
    assert statuses == [201, 201, 429]


def test_an_ipv6_subscriber_is_one_address(game, settings):
    settings.RALLY_RATE_SCALE = 0.5 / limits.TICKETS.most
    statuses = [
        game.post(f"boards/{RACE1}/tickets", REMOTE_ADDR=address).status_code
        for address in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")
    ]
    assert statuses == [201, 429, 201]


def test_bad_tokens_from_a_school_do_not_lock_its_players_out(game, settings):
    player, lap = game.player(), game.lap()
    settings.RALLY_RATE_SCALE = 1.5 / limits.BAD_TOKENS.most
    path = f"boards/{RACE1}/laps"
    statuses = [game.post(path, lap, HTTP_AUTHORIZATION="Bearer x").status_code for _ in range(3)]
    assert statuses == [401, 401, 429]
    assert game.post(path, lap, player).status_code == 202


def test_a_player_past_their_rate_of_laps_stores_none_and_holds_up_nobody(game):
    ann, bob = game.player(), game.player()
    laps = [
        {"inputs": [[n + 1, 0, 1]], "time_ms": 1} for n in range(limits.LAPS_BY_PLAYER.most + 2)
    ]
    statuses = Counter(game.post(f"boards/{RACE1}/laps", lap, ann).status_code for lap in laps)
    assert statuses == {202: limits.LAPS_BY_PLAYER.most, 429: 2}
    assert Lap.objects.count() == limits.LAPS_BY_PLAYER.most
    assert game.send(bob, laps[0])


def test_laps_that_a_players_own_rate_refuses_are_not_charged_to_neighbours(game, monkeypatch):
    monkeypatch.setattr(limits, "LAPS_BY_PLAYER", limits.LAPS_BY_PLAYER._replace(most=2))
    monkeypatch.setattr(limits, "LAPS_BY_ADDRESS", limits.LAPS_BY_ADDRESS._replace(most=3))
    ann, bob = game.player(), game.player()
    statuses = [
        game.post(f"boards/{RACE1}/laps", {"inputs": [[n, 0, 1]], "time_ms": 1}, by).status_code
        for n, by in enumerate([ann] * 5 + [bob] * 2, 1)
    ]
    assert statuses == [202, 202, 429, 429, 429, 202, 429]


@pytest.mark.parametrize(
    ("rate", "a_second"),
    [
        (limits.SIGN_UPS, SCHOOL / 600),  # all within ten minutes
        (limits.TICKETS, SCHOOL),  # a restart every second
        (limits.LAPS_BY_ADDRESS, SCHOOL),
        (limits.LAPS_BY_PLAYER, 1),
        (limits.PRACTICE_SECONDS, SCHOOL),  # all driving without a break
        (limits.COLD_GHOST_SECONDS, SCHOOL),  # each lap they drive becomes a ghost
        (limits.ROOMS_BY_ADDRESS, SCHOOL / 8 / 300),  # rooms of eight, for five minutes each
        (limits.ROOMS, 1 / LAP_S),  # a rematch after every lap
    ],
    ids=lambda value: getattr(value, "what", ""),
)
def test_a_school_behind_one_address_fits(rate, a_second):
    assert rate.most / rate.seconds >= a_second
