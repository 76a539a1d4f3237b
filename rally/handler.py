"""Django's WSGI handler without the per-request signals, which cost as much as a ranking read."""

import threading
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.http import HttpResponse

from leaderboard.refusals import Refusal
from rally.uploads import Readers, Upload

FORM_BYTES = 256 * 1024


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
        self.readers = Readers(settings.RALLY_WEB_THREADS)
        self.borrowed = Borrowed()
        if settings.REDIS_URL:  # With SQLite, each thread keeps its connection.
            connection_created.connect(self.borrowed.note)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:  # type: ignore[override]
        try:
            if "CONTENT_LENGTH" in environ or "HTTP_TRANSFER_ENCODING" in environ:
                environ["wsgi.input"] = Upload(environ["wsgi.input"], self.readers)
                if not environ["PATH_INFO"].startswith("/api/v1/"):
                    buffer_form(environ)
            response = self._middleware_chain(WSGIRequest(environ))  # type: ignore[attr-defined]
        except Refusal as refusal:
            response = HttpResponse(refusal.detail, "text/plain", status=refusal.status)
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


def buffer_form(environ: dict[str, Any]) -> None:
    """Reads a page's form now. Inside Django's middleware, a Refusal would be a 500."""
    length = int(environ.get("CONTENT_LENGTH") or 0)
    if length > FORM_BYTES:
        raise Refusal("too_large", f"A form may hold {FORM_BYTES} bytes at most.")
    environ["wsgi.input"] = BytesIO(environ["wsgi.input"].read(length))
