"""Answers API requests ahead of the site's middleware: they have no use for sessions or CSRF."""

from collections.abc import Callable

from corsheaders.middleware import CorsMiddleware
from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, URLResolver
from django.urls.resolvers import RoutePattern

from leaderboard.api import urls
from leaderboard.api.problems import problem_response
from leaderboard.caches import remembering
from leaderboard.refusals import Refusal

PREFIX = "/api/v1/"

Handler = Callable[[HttpRequest], HttpResponseBase]

_resolve = remembering(URLResolver(RoutePattern(PREFIX), urls).resolve)


def api_gate(site: Handler) -> Handler:
    with_cors = CorsMiddleware(_serve)

    def gate(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(PREFIX):
            return site(request)
        return with_cors(request) if "HTTP_ORIGIN" in request.META else _serve(request)  # type: ignore[return-value]

    return gate


def _serve(request: HttpRequest) -> HttpResponseBase:
    try:
        match = request.resolver_match = _resolve(request.path_info)
    except Resolver404:
        hint = " Paths have no trailing slash." if request.path_info.endswith("/") else ""
        return problem_response(Refusal("not_found", f"The API has no such path.{hint}"))
    response: HttpResponseBase = match.func(request, **match.kwargs)
    return response
