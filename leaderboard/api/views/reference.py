"""This reference."""

from datetime import date
from functools import lru_cache
from typing import Any

import msgspec

from leaderboard.api import openapi
from leaderboard.api.context import RequestContext
from leaderboard.api.endpoints import Endpoint
from leaderboard.api.replies import Reply, cacheable
from leaderboard.boards import calendar


@Endpoint("GET", "openapi.json", (200, 304), returns=dict[str, Any])
def read_openapi(context: RequestContext) -> Reply:
    """Read the OpenAPI document. /api/docs shows it as a page."""
    return cacheable(context, _encoded(calendar.today(context.now).date))


@lru_cache(maxsize=1)
def _encoded(today: date) -> bytes:
    return msgspec.json.encode(openapi.document(today))
