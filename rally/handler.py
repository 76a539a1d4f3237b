"""Django's WSGI handler without the per-request signals, which cost as much as a ranking read."""

import re
import threading
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from leaderboard import limits
from leaderboard.api.gate import PREFIX
from rally.uploads import Upload

# All text is UTF-8. Django would look up any codec that a Content-Type's parameters named.
IDLE_PARAMETERS = re.compile(r";(?! ?boundary=)[^;]*")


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
        if ";" in environ.get("CONTENT_TYPE", ""):
            environ["CONTENT_TYPE"] = IDLE_PARAMETERS.sub("", environ["CONTENT_TYPE"])
        if environ["REQUEST_METHOD"] != "GET":
            environ["wsgi.input"] = Upload(environ)
            # The API has its own limits. Django sets none on the files of a form.
            is_api = environ["PATH_INFO"].startswith(PREFIX)
            if not is_api and int(environ.get("CONTENT_LENGTH") or 0) > limits.FORM_BYTES:
                start_response("413 Content Too Large", [("Content-Type", "text/plain")])
                return [f"A form may hold {limits.FORM_BYTES:,} bytes at most.".encode()]
        try:
            response = self._middleware_chain(WSGIRequest(environ))  # type: ignore[attr-defined]
        finally:
            self.borrowed.give_back()
        headers = list(response.items())
        if response.cookies:
            headers += [("Set-Cookie", each.OutputString()) for each in response.cookies.values()]
        start_response(f"{response.status_code} {response.reason_phrase}", headers)
        if not response.streaming:
            return [response.content]
        # A stream may query as it goes. Closing it sends Django's signal, which tidies up.
        return response  # type: ignore[no-any-return]
