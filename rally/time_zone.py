"""Shows the times on pages and in the admin in the game's time zone.

Django's own TIME_ZONE stays UTC, as Django refuses a zone that only the `tzdata` package has.
"""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

Handler = Callable[[HttpRequest], HttpResponseBase]


def time_zone_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        with timezone.override(settings.RALLY_TIME_ZONE):
            return get_response(request)

    return middleware
