import ipaddress
import json
import logging

import pytest

from rally.middleware import RequestContextMiddleware
from tests import asgi


async def echo(scope, receive, send):
    logging.getLogger("view").warning("in the view")
    await send({"type": "http.response.start", "status": 200, "headers": []})
    body = json.dumps([scope["client"][0], scope["scheme"]]).encode()
    await send({"type": "http.response.body", "body": body})


@pytest.fixture
def ask(settings):
    settings.RALLY_TRUSTED_PROXIES = [ipaddress.ip_network("10.0.0.0/8")]
    settings.RALLY_LOG_REQUESTS = True
    app = RequestContextMiddleware(echo)

    def ask(peer, *raw, **headers):
        named = [(name.replace("_", "-"), value) for name, value in headers.items()]
        return asgi.call(app, query="code=hunter2", headers=[*named, *raw], client=peer)

    return ask


@pytest.mark.parametrize(
    ("peer", "forwarded", "seen"),
    [
        ("192.0.2.1", "198.51.100.1", ["192.0.2.1", "http"]),
        ("10.0.0.1", "198.51.100.1", ["198.51.100.1", "https"]),
        ("::ffff:10.0.0.1", "2001:DB8::1", ["2001:db8::1", "https"]),
        ("10.0.0.1", "203.0.113.9, 198.51.100.1, 10.0.0.2", ["198.51.100.1", "https"]),
        ("10.0.0.1", "203.0.113.9, unknown", ["10.0.0.1", "https"]),
        ("10.0.0.1", "198.51.100.1:5000, 10.0.0.2:80", ["198.51.100.1", "https"]),
        ("10.0.0.1", "[2001:db8::1]:5000", ["2001:db8::1", "https"]),
        ("10.0.0.1", "", ["10.0.0.1", "https"]),
    ],
)
def test_forwarded_headers_count_only_from_a_trusted_proxy(ask, peer, forwarded, seen):
    response = ask(peer, x_forwarded_for=forwarded, x_forwarded_proto="https")
    assert json.loads(response.content) == seen


@pytest.mark.parametrize(("given", "scheme"), [("https, http", "https"), ("http, https", "http")])
def test_of_several_schemes_the_first_is_the_clients(ask, given, scheme):
    assert json.loads(ask("10.0.0.1", x_forwarded_proto=given).content)[1] == scheme


def test_a_header_with_underscores_is_not_the_proxys(ask):
    response = ask("10.0.0.1", ("x_forwarded_for", "203.0.113.9"), x_forwarded_for="192.0.2.1")
    assert json.loads(response.content)[0] == "192.0.2.1"


def test_only_a_trusted_proxy_chooses_the_request_id(ask):
    assert ask("10.0.0.1", x_request_id="abc")["X-Request-ID"] == "abc"
    assert ask("10.0.0.1", x_request_id="a b")["X-Request-ID"] != "a b"
    assert len({ask("192.0.2.1", x_request_id="abc")["X-Request-ID"] for _ in range(3)}) == 3


def test_log_lines_carry_the_request_id_and_no_secret(ask, monkeypatch, tmp_path):
    handler = next(each for each in logging.root.handlers if each.name == "stderr")
    with (tmp_path / "log").open("w") as stream:
        monkeypatch.setattr(handler, "stream", stream)
        request_id = ask("192.0.2.1", authorization="Bearer hunter2")["X-Request-ID"]
    lines = (tmp_path / "log").read_text().splitlines()
    assert len(lines) == 2
    assert all(request_id in line and "hunter2" not in line for line in lines)
