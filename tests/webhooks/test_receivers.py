"""What the Standard Webhooks spec asks of a sender whose receiver is gone, busy or slow."""

import socket
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils.http import http_date

from leaderboard.models import Action, Delivery
from leaderboard.models.moderation import SYSTEM
from leaderboard.webhooks import posting
from leaderboard.webhooks.leaders import announce_leaders
from leaderboard.webhooks.sending import send_webhooks
from tests.fixtures import NOON, RACES
from tests.servers import eventually
from tests.webhooks.test_sending import leaders, send, webhook


def lead_all_races(game, name="Ada", time_ms=30_000):
    player = game.player(name)
    for race in RACES:
        game.score(player, time_ms, race)


def test_a_receiver_that_is_gone_hears_nothing_more_until_it_is_enabled(game, subscribe):
    receiver = subscribe()
    receiver.status = 410
    lead_all_races(game)
    send(game)
    receiver.status = 200
    game.wait(hours=1)
    lead_all_races(game, "Bo", 29_000)
    send(game)
    assert leaders(receiver) == ["Ada"]
    assert "Disabled" in webhook("list")
    assert Action.objects.get().moderator == SYSTEM
    with pytest.raises(CommandError, match="Enable it first"):
        webhook("test", receiver.url)
    webhook("enable", receiver.url)
    assert "3 messages queued again" in webhook("retry", receiver.url)
    send(game)
    assert leaders(receiver) == ["Ada"] * 4


@pytest.mark.parametrize(
    ("header", "wait_s"),
    [
        ("1800", 1_800),
        (http_date((NOON + timedelta(hours=1)).timestamp()), 3_600),
        ("9" * 400, 86_400),
        ("soon", 5),
    ],
    ids=["seconds", "a date", "too long", "unreadable"],
)
def test_retry_after_holds_back_every_message_to_that_receiver(game, subscribe, header, wait_s):
    receiver = subscribe()
    receiver.status, receiver.headers = 429, {"Retry-After": header}
    lead_all_races(game)
    send(game)
    receiver.status = 200
    game.wait(seconds=wait_s - 1)
    send(game)
    assert len(receiver.messages) == 1
    game.wait(seconds=1)
    send(game)
    assert [each["type"] for each in receiver.messages].count("leader.changed") == 4


def test_a_slow_receiver_is_waited_for_while_the_job_and_other_receivers_go_on(game, subscribe):
    assert 15 < posting.TIMEOUT_S <= 30
    slow, quick = subscribe(), subscribe()
    slow.may_answer.clear()
    lead_all_races(game)
    announce_leaders(game.now)
    send_webhooks(game.now)
    eventually(lambda: (len(slow.messages), len(quick.messages)) == (1, 3))
    game.wait(seconds=20)
    send_webhooks(game.now)
    slow.may_answer.set()
    send(game)
    assert len(slow.messages) == 3
    assert set(Delivery.objects.values_list("attempts", "error")) == {(1, "")}


@pytest.mark.parametrize(
    ("scheme", "error"), [("socks5", "ConnectError"), ("socks4", "ValueError")]
)
def test_a_proxy_that_cannot_be_used_is_a_recorded_failure(
    game, subscribe, monkeypatch, scheme, error
):
    receiver = subscribe()
    webhook("test", receiver.url)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{unheard.getsockname()[1]}")
        for name in ("no_proxy", "http_proxy"):
            monkeypatch.setenv(name, "")
        send(game)
    assert Delivery.objects.get().error.startswith(error)
    assert receiver.messages == []


def test_a_test_message_goes_first_even_during_a_backoff_and_is_not_retried(game, subscribe):
    receiver = subscribe()
    receiver.status = 500
    lead_all_races(game)
    send(game)
    webhook("test", receiver.url)
    send(game)
    assert [each["type"] for each in receiver.messages] == ["leader.changed", "webhook.test"]
    assert Delivery.objects.get(event="webhook.test").due_at is None
