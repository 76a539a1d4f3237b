import re

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from leaderboard.models import Action
from tests.admin.conftest import logged_in
from tests.admin.forms import ADMIN
from tests.moderation.acting import act


def log_in(password):
    return Client().post("/admin/login/", {"username": "mod", "password": password})


def test_logins_lock_out_after_repeated_failures_and_then_cool_off(game, password):
    assert log_in(password).status_code == 302
    for _ in range(settings.AXES_FAILURE_LIMIT):
        log_in("wrong")
    locked = log_in(password)
    assert (locked.status_code, "Try again in 15 minutes" in locked.text) == (429, True)
    game.wait(minutes=16)
    assert log_in(password).status_code == 302


@pytest.mark.parametrize(("name", "cause"), [("MOD", "already has"), ("a b", "valid username")])
def test_the_command_names_what_is_wrong_with_a_name(password, name, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("moderator", name)


def test_at_a_terminal_the_command_asks_for_a_sound_password(game, monkeypatch, capsys):
    typed = iter(["123", "123", "a long quiet road", "a long quiet road"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("leaderboard.management.commands.moderator.getpass", lambda _: next(typed))
    with pytest.raises(CommandError, match="too short"):
        call_command("moderator", "mod")
    call_command("moderator", "mod")
    assert log_in("a long quiet road").status_code == 302
    assert "road" not in capsys.readouterr().out


def test_a_moderator_can_moderate_and_nothing_more(moderator):
    offered = set(re.findall(r'href="/admin/(\w+/\w+)/"', moderator.get("/admin/").text))
    assert offered == {f"leaderboard/{name}" for name in ("case", "lap", "player", "action")}
    for path in ("auth/user", "axes/accessattempt", "leaderboard/serverkey", "leaderboard/webhook"):
        assert moderator.get(f"/admin/{path}/").status_code == 403


def test_other_staff_and_strangers_see_and_decide_nothing(game):
    lap = game.score(game.player(), 30_000)
    staff = logged_in(User.objects.create_user("clerk", is_staff=True))
    decision = {"kind": "disqualify", "lap": lap, "words": "No"}
    for client, status in ((staff, 403), (Client(), 302)):
        for path in ("case/", "lap/", f"lap/{lap}/change/", f"lap/{lap}/ghost"):
            assert client.get(f"{ADMIN}/{path}").status_code == status
        assert client.post(f"{ADMIN}/action/decide/", decision).status_code == status
    assert not Action.objects.exists()


def test_not_even_a_superuser_can_edit_the_log_a_lap_or_a_player(game, superuser):
    ann = game.player("Ann")
    lap = game.score(ann, 30_000)
    action = act(game, "disqualify", lap)
    edits = {"reason": "Edited", "name": "Edited", "post": "yes"}
    for model, pk in (("action", action.pk), ("lap", lap), ("player", ann.id)):
        for path in ("add/", f"{pk}/change/", f"{pk}/delete/"):
            assert superuser.post(f"{ADMIN}/{model}/{path}", edits, follow=True).status_code >= 403
        deletion = {"action": "delete_selected", "_selected_action": pk, "post": "yes"}
        superuser.post(f"{ADMIN}/{model}/", deletion)
    kept = Action.objects.get()
    assert (kept.reason, kept.player.name, kept.lap_id) == ("Because", "Ann", lap)
