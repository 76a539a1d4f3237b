"""Static files, served straight from the installed packages: there is no collectstatic step."""

from collections.abc import Callable
from importlib.resources import files

from django.http import HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware


class StaticFiles(WhiteNoiseMiddleware):  # type: ignore[misc]
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        super().__init__(get_response)
        client = files("leaderboard") / "static" / "client"
        if client.is_dir():
            self.add_files(str(client), prefix="/client/")
