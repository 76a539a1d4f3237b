"""A running Rally server, as a command talks to it."""

import secrets
import time
from typing import TypeVar

import httpx
import msgspec
from django.core.management import CommandError

from leaderboard.api.problems import Problem
from leaderboard.api.views.players import NewPlayer, SignedIn
from leaderboard.infra.web_urls import parse_web_url

T = TypeVar("T")

TIMEOUT_S = 20
PATIENCE_S = 90  # the most that one request waits in all, when the server asks it to
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Remote:
    def __init__(self, url: str, timeout_s: int = TIMEOUT_S) -> None:
        self.url = _site_of(url)
        self.http = httpx.Client(base_url=f"{self.url}/api/v1", timeout=timeout_s)

    def use_token(self, token: str, kind: str = "token", prefix: str = "rp_") -> None:
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise CommandError(f"That is not a {kind}. A {kind} starts with {prefix}.")
        self.http.headers["Authorization"] = f"Bearer {token}"

    def sign_up_bot(self) -> SignedIn:
        wanted = NewPlayer(f"Bot {secrets.token_hex(4).upper()}", bot=True)
        return self.ask("POST", "players", SignedIn, wanted)

    def ask(self, method: str, path: str, shape: type[T], body: object = None) -> T:
        """The reply, once the server no longer says to retry: it is busy, or a lap is pending."""
        content = None if body is None else msgspec.json.encode(body)
        waited_s = 0
        while True:
            response = self._send(method, path, content)
            wait_s = retry_after_s(response)
            if wait_s is None or (waited_s := waited_s + wait_s) > PATIENCE_S:
                return read_reply(self.url, response, shape)
            time.sleep(wait_s)

    def _send(self, method: str, path: str, content: bytes | None) -> httpx.Response:
        try:
            return self.http.request(method, path, content=content)
        except (httpx.HTTPError, UnicodeError) as error:
            raise CommandError(f"Cannot reach {self.url}: {error}. Is Rally running?") from error


def retry_after_s(response: httpx.Response) -> int | None:
    asked = response.headers.get("Retry-After", "")
    return max(1, int(asked)) if asked.isdecimal() else None


def read_reply(url: str, response: httpx.Response, shape: type[T]) -> T:
    if response.has_redirect_location:
        raise CommandError(f"{url} redirects to {response.headers['Location']}.")
    try:
        if response.is_success:
            return msgspec.json.decode(response.content or b"null", type=shape)
        problem = msgspec.json.decode(response.content, type=Problem)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise CommandError(
            f"{url} does not answer as Rally does: {response.url.path} gave HTTP "
            f"{response.status_code}, without the expected JSON."
        ) from error
    raise CommandError(f"The server refused ({problem.code}): {problem.detail}")


def _site_of(text: str) -> str:
    text = text.strip()
    has_scheme = "://" in text
    url = parse_web_url(text if has_scheme else f"http://{text}")
    if url is None:
        raise CommandError(f"{text!r} is not a server's URL, such as http://127.0.0.1:8000.")
    # To guess for another machine could send a token in the clear.
    if not has_scheme and url.host not in _LOOPBACK:
        raise CommandError(f"Start {text!r} with https:// or http://.")
    return str(url.copy_with(query=None, fragment=None)).rstrip("/").removesuffix("/api/v1")
