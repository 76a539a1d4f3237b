"""Django's WSGI handler without the per-request signals, which cost as much as a ranking read."""

import re
import threading
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest, get_path_info
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from leaderboard import limits
from leaderboard.api.gate import PREFIX
from rally.uploads import Upload

# All text is UTF-8. Django would look up any codec that a Content-Type's parameters named.
IDLE_PARAMETERS = re.compile(r";(?! ?boundary=)[^;]*")


class ApiRequest(WSGIRequest):
    """The API reads its own body and query, so Django prepares neither."""

    content_type, resolver_match, _read_started = "", None, False  # for Django's error pages

    def __init__(self, environ: dict[str, Any]) -> None:
        self.META = self.environ = environ
        self.path = self.path_info = get_path_info(environ)
        self.method = environ["REQUEST_METHOD"].upper()


class Borrowed(threading.local):
    """The pooled connection that this thread's request has taken, if any."""

    connection: BaseDatabaseWrapper | None = None

    def note(self, connection: BaseDatabaseWrapper, **signal: Any) -> None:
        self.connection = connection

    def give_back(self) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            connection.close()


class Handler(WSGIHandler):
    def __init__(self) -> None:
        super().__init__()
        self.borrowed = Borrowed()
        if settings.REDIS_URL:  # With SQLite, each thread keeps its connection.
            connection_created.connect(self.borrowed.note)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:  # type: ignore[override]
        if environ["REQUEST_METHOD"] != "GET":
            environ["wsgi.input"] = Upload(environ)
        request: WSGIRequest
        if environ["PATH_INFO"].startswith(PREFIX):
            request = ApiRequest(environ)
        elif int(environ.get("CONTENT_LENGTH") or 0) > limits.FORM_BYTES:
            # The API has its own limits. Django sets none on the files of a form.
            start_response("413 Content Too Large", [("Content-Type", "text/plain")])
            return [f"A form may hold {limits.FORM_BYTES:,} bytes at most.".encode()]
        else:
            environ["CONTENT_TYPE"] = IDLE_PARAMETERS.sub("", environ.get("CONTENT_TYPE", ""))
            request = WSGIRequest(environ)
        try:
            response = self._middleware_chain(request)  # type: ignore[attr-defined]
        finally:
            self.borrowed.give_back()
        headers = list(response.headers.items())
        if response.cookies:
            headers += [("Set-Cookie", each.OutputString()) for each in response.cookies.values()]
        start_response(f"{response.status_code} {response.reason_phrase}", headers)
        if not response.streaming:
            return [response.content]
        # A stream may query as it goes. Closing it sends Django's signal, which tidies up.
        return response  # type: ignore[no-any-return]
