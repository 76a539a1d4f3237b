"""A running Rally server, as a command talks to it."""

import time
from typing import TypeVar

import httpx
import msgspec
from django.core.management import CommandError

from leaderboard.api.problems import Problem
from leaderboard.infra.web_urls import parse_web_url

T = TypeVar("T")

PATIENCE_S = 90  # the most that one request waits in all, when the server asks it to
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Remote:
    def __init__(self, url: str, timeout_s: int = 20) -> None:
        self.url = _site_of(url)
        self.http = httpx.Client(base_url=f"{self.url}/api/v1", timeout=timeout_s)

    def use_token(self, token: str, kind: str = "token", prefix: str = "rp_") -> None:
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise CommandError(f"That is not a {kind}. A {kind} starts with {prefix}.")
        self.http.headers["Authorization"] = f"Bearer {token}"

    def ask(self, method: str, path: str, shape: type[T], body: object = None) -> T:
        """The reply, once the server no longer says to retry: it is busy, or a lap is pending."""
        content = None if body is None else msgspec.json.encode(body)
        waited_s = 0
        while True:
            response = self._send(method, path, content)
            retry_after = response.headers.get("Retry-After", "")
            wait_s = max(1, int(retry_after)) if retry_after.isdecimal() else None
            if wait_s is None or (waited_s := waited_s + wait_s) > PATIENCE_S:
                return self._read(response, shape)
            time.sleep(wait_s)

    def _send(self, method: str, path: str, content: bytes | None) -> httpx.Response:
        try:
            return self.http.request(method, path, content=content)
        except (httpx.HTTPError, UnicodeError) as error:
            raise CommandError(f"Cannot reach {self.url}: {error}. Is Rally running?") from error

    def _read(self, response: httpx.Response, shape: type[T]) -> T:
        if response.has_redirect_location:
            raise CommandError(f"{self.url} redirects to {response.headers['Location']}.")
        try:
            if response.is_success:
                return msgspec.json.decode(response.content, type=shape)
            problem = msgspec.json.decode(response.content, type=Problem)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise CommandError(
                f"{self.url} does not answer as Rally does: {response.url.path} gave HTTP "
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
