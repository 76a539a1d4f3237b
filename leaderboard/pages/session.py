"""Keeps a copy of the browser's token in a cookie, which outlasts script storage.

The cookie goes to this view alone, and authorises nothing: scripts still send the token to the API.
"""

from datetime import timedelta

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from leaderboard import limits
from leaderboard.api.context import DjangoContext
from leaderboard.api.problems import problem_reply
from leaderboard.api.replies import JSON
from leaderboard.api.views.players import SignedIn, signed_in
from leaderboard.moderation.notices import Notice, notices_for
from leaderboard.players import tokens
from leaderboard.players.lookup import find_player

COOKIE = "rally_player"
COOKIE_PATH = "/session"
COOKIE_AGE = timedelta(days=400)  # the longest that browsers allow; each visit renews it


class Session(msgspec.Struct):
    player: SignedIn | None
    notices: list[Notice]


# Another origin can send PUT only after a CORS preflight, which this path never grants.
@csrf_exempt
@never_cache
@require_http_methods(["PUT"])
def session(request: HttpRequest) -> HttpResponse:
    """Says who is here: the bearer token's player, or else the cookie's. The cookie follows."""
    try:
        found = _find_session(DjangoContext(request), request.COOKIES.get(COOKIE, ""))
    except Exception as error:
        return problem_reply(error).for_django()
    response = HttpResponse(msgspec.json.encode(found), JSON)
    if found.player:
        response.set_cookie(
            COOKIE,
            found.player.token,
            max_age=COOKIE_AGE,
            path=COOKIE_PATH,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Strict",
        )
    elif COOKIE in request.COOKIES:
        response.delete_cookie(COOKIE, COOKIE_PATH, samesite="Strict")
    return response


def _find_session(context: DjangoContext, cookie: str) -> Session:
    offered = [token for token in (context.bearer, cookie) if token]
    for token in offered:
        if caller := tokens.callers([token], context.now)[0]:
            player = find_player(caller.id)
            return Session(signed_in(player, token), notices_for(player))
    if offered:
        context.spend(limits.BAD_TOKENS)
    return Session(None, [])
