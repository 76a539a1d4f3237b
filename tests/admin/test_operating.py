"""Server keys, webhooks and accounts: each change is confirmed, made once, and logged."""

import hashlib
import re

from django.contrib.auth.models import User

from leaderboard.models import Action, Delivery, ServerKey, Webhook
from leaderboard.players.tokens import find_server_key
from leaderboard.webhooks.outbox import queue
from tests.admin.conftest import logged_in
from tests.admin.forms import ADMIN, Form, said, screen, ticking

USERS = "/admin/auth/user"


def logged(kind):
    lines = Action.objects.filter(kind=kind, moderator="root").order_by("id")
    return [line.reason.partition(") ")[2] for line in lines]


def test_a_superuser_sees_a_server_key_once_and_can_revoke_it(superuser):
    new_key = Form(superuser, f"{ADMIN}/serverkey/add/")
    reply = new_key.send(label="Studio")
    secret = re.search(r"\brk_[\w-]+", reply.text)[0]
    key = find_server_key(secret)
    assert "no-store" in reply["Cache-Control"]
    assert secret not in superuser.get(f"{ADMIN}/serverkey/{key.pk}/change/").text

    reloaded = new_key.send(label="Studio")
    assert (ServerKey.objects.count(), secret in reloaded.text) == (1, False)
    assert "already sent" in said(reloaded)[0]

    title = f"Key {key.pk} (Studio, {hashlib.sha256(secret.encode()).hexdigest()[:8]})"
    confirmation = ticking(superuser, "serverkey", "revoke", key.pk)
    assert (title in confirmation.page.text, find_server_key(secret)) == (True, key)
    assert said(confirmation.send()) == [f"success: {title} is revoked."]
    assert find_server_key(secret) is None
    assert said(confirmation.send())[0].startswith("warning: Nothing changed")
    assert logged("key") == ["was created, and its secret was shown once.", "is revoked."]


def test_a_superuser_adds_a_webhook_reads_its_secret_and_deletes_it(game, superuser):
    refused = Form(superuser, f"{ADMIN}/webhook/add/").send(url="nowhere")
    assert "looks like" in refused.text
    Form.on(refused).send(url="http://127.0.0.1:9/private")
    webhook = Webhook.objects.get()
    assert webhook.secret in superuser.get(f"{ADMIN}/webhook/{webhook.pk}/change/").text
    queue(Delivery.Event.DAY_CLOSED, game.board().round, game.now)
    assert "day closed</td>" in superuser.get(f"{ADMIN}/delivery/").text
    ticking(superuser, "webhook", "remove", webhook.pk).send()
    assert not Webhook.objects.exists()
    assert logged("webhook") == ["was added.", "was removed."]
    assert "private" not in superuser.get(f"{ADMIN}/action/").text


def test_a_webhooks_buttons_test_and_retry_it_once(game, superuser):
    webhook = Webhook.objects.create(url="http://127.0.0.1:9/hook")
    queue(Delivery.Event.DAY_CLOSED, game.board().round, game.now)
    Delivery.objects.update(due_at=None)
    page = screen(superuser, "webhook", webhook.pk).page.text
    for label in ("Send a test", "Retry"):
        confirmation = Form(superuser, re.search(f'href="([^"]+)">{label}<', page)[1])
        assert [said(confirmation.send())[0][:7] for _ in range(2)] == ["success", "warning"]
    assert Delivery.objects.filter(due_at=game.now).count() == 2
    assert logged("webhook") == ["has a test message queued.", "has 1 message queued again."]


def test_a_moderator_is_made_by_choosing_a_role_and_an_old_tab_cannot_bring_it_back(superuser):
    password = {"password1": "a long quiet road", "password2": "a long quiet road"}
    Form(superuser, f"{USERS}/add/").send(username="maria", **password)
    maria = User.objects.get(username="maria")
    hers = logged_in(maria)
    assert [hers.get(path).status_code for path in (f"{ADMIN}/case/", f"{USERS}/")] == [200, 403]
    old_tab, new_tab = (Form(superuser, f"{USERS}/{maria.pk}/change/") for _ in range(2))
    assert said(new_tab.send(role="none"))[0].startswith("success")
    assert "Account maria (no access) was edited" in said(old_tab.send(username="mary"))[0]
    assert hers.get(f"{ADMIN}/case/").status_code == 302
    Form(superuser, f"{USERS}/confirm/delete/?id={maria.pk}").send()
    assert logged("account") == ["was created.", "was edited: changed role.", "was deleted."]


def test_a_superuser_cannot_lock_themselves_out(superuser):
    root = User.objects.get()
    saved = Form(superuser, f"{USERS}/{root.pk}/change/").send(role="none")
    assert said(saved) == ["info: Nothing changed."]
    refused = Form(superuser, f"{USERS}/confirm/delete/?id={root.pk}").send()
    assert "cannot delete" in said(refused)[-1]
    assert User.objects.get().is_superuser
    assert (
        not Form(superuser, f"{USERS}/add/").page.context["adminform"].form["role"].field.disabled
    )


def test_a_moderator_neither_reads_nor_undoes_an_operators_lines(moderator, superuser):
    Form(superuser, f"{ADMIN}/serverkey/add/").send(label="Studio")
    line, key = Action.objects.get(kind="key"), ServerKey.objects.get()
    shown = ["Studio" in each.get(f"{ADMIN}/action/").text for each in (moderator, superuser)]
    assert shown == [False, True]
    assert moderator.get(f"{ADMIN}/action/decide/?kind=undo&action={line.pk}").status_code == 302
    assert moderator.post(f"{ADMIN}/serverkey/confirm/revoke/?id={key.pk}").status_code == 403
