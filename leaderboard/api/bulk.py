"""An endpoint whose bodies are so large that one on every thread would exhaust memory."""

import threading

from django.http import HttpResponseBase
from rest_framework.request import Request

from leaderboard import limits
from leaderboard.api.calls import Call
from leaderboard.api.endpoints import Endpoint
from leaderboard.refusals import Refusal

WAIT_S = 2

_turns = threading.BoundedSemaphore(limits.BATCHES_AT_ONCE)


class BulkEndpoint(Endpoint):
    """Reads a few bodies at a time, and none from a stranger, who could hold a turn by stalling."""

    def serve(self, request: Request, **arguments: object) -> HttpResponseBase:
        Call(request._request).server_key()  # The view asks again: it may be revoked meanwhile.
        if not _turns.acquire(timeout=WAIT_S):
            raise Refusal("unavailable", "Too many batches are under way.", retry_after_s=1)
        try:
            return super().serve(request, **arguments)
        finally:
            _turns.release()
