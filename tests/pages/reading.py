"""Reads pages as a browser without JavaScript would."""

import html
import re


def visit(game, path, status=200, **headers):
    response = game.client.get(path, **headers)
    assert response.status_code == status, response.content
    assert response["Content-Type"].startswith("text/html")
    return response.content.decode()


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def rows(markup):
    """The text of each row that belongs to a player."""
    return [words(row) for row in re.findall("<tr data-player.*?</tr>", markup, re.DOTALL)]


def link(markup, text):
    found = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', markup, re.DOTALL)
    return next((html.unescape(url) for url, inner in found if text in words(inner)), None)


def pointed_at(markup):
    found = re.search('<tr [^>]*id="found".*?</tr>', markup)
    return found and words(found[0])
