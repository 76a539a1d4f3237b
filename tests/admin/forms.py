"""Fills in and sends the admin's forms as a browser would, from the HTML of their pages."""

from html import unescape
from html.parser import HTMLParser

from django.utils.html import strip_tags

ADMIN = "/admin/leaderboard"


class Form(HTMLParser):
    """The last form of the page at `path`, which stays as it is while the server moves on."""

    def __init__(self, client, path, page=None):
        super().__init__()
        self.client, self.path, self.page = client, path, page or client.get(path)
        assert self.page.status_code == 200
        self.feed(self.page.text)

    @classmethod
    def on(cls, reply):
        path = reply.redirect_chain[-1][0] if reply.redirect_chain else reply.request["PATH_INFO"]
        return cls(reply.client, path, reply)

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        is_sent = has.get("type") not in ("checkbox", "radio", "submit") or "checked" in has
        if tag == "form":
            self.action, self.values = has.get("action") or self.path, {}
        elif tag in ("select", "textarea"):
            self.name = has.get("name")
        elif tag == "option" and "selected" in has and self.name:
            self.values[self.name] = [has["value"]]
        elif tag == "input" and {"name", "value"} <= set(has) and is_sent:
            self.values.setdefault(has["name"], []).append(has["value"])

    def handle_data(self, data):
        if self.lasttag == "textarea" and data.strip():
            self.values[self.name] = [data.strip()]

    def send(self, **changes):
        return self.client.post(self.action, self.values | changes, follow=True)


def screen(client, model, pk):
    return Form(client, f"{ADMIN}/{model}/{pk}/change/")


def ticking(client, model, action, ids):
    """The page to which a list's action leads."""
    data = {"action": action, "_selected_action": ids}
    return Form.on(client.post(f"{ADMIN}/{model}/", data, follow=True))


def said(reply):
    """The page's messages, as `level: text`."""
    texts = [f"{each.level_tag}: {each}" for each in reply.context["messages"]]
    return [" ".join(unescape(strip_tags(text)).split()) for text in texts]
