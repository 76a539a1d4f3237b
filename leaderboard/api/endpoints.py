"""The one style of endpoint: a function over msgspec Structs, served by a thin DRF view.

A view takes the `Call`, its path's parameters as text, and optionally `query` and `body`, whose
annotations say how to decode them. It returns a Struct, None, or a ready response. The OpenAPI
document is made from the same declarations.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar, get_type_hints

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from leaderboard import limits
from leaderboard.api.calls import Call
from leaderboard.api.decoding import decode, decode_query, read_body
from leaderboard.api.problems import problem_response
from leaderboard.api.replies import JSON, reply
from leaderboard.caches import remembering
from leaderboard.refusals import Refusal

View = TypeVar("View", bound=Callable[..., object])
Auth = Literal["none", "optional", "token", "server key"]


@dataclass
class Endpoint:
    """Decorates a view. `refuses` lists its codes, beyond those that any request can meet."""

    method: str
    route: str
    statuses: tuple[int, ...] = (200,)  # the usual one first
    auth: Auth = "none"
    refuses: tuple[str, ...] = ()
    returns: Any = None  # the reply's shape, where the view returns a ready response
    content_type: str = JSON
    body_bytes: int = limits.BODY_BYTES

    view: Callable[..., object] = field(init=False)
    query: Any = field(init=False)
    body: Any = field(init=False)

    def __call__(self, view: View) -> View:
        hints = get_type_hints(view, include_extras=True)
        self.view, self.query, self.body = view, hints.get("query"), hints.get("body")
        self.returns = self.returns or hints["return"]
        self._decoder = self.body and msgspec.json.Decoder(self.body)
        self._decode_query = remembering(partial(decode_query, self.query))
        ENDPOINTS.append(self)
        return view

    def serve(self, request: Request, **arguments: object) -> HttpResponseBase:
        call = Call(request._request)
        if self.auth in ("token", "server key") and not call.bearer:
            raise call.bad_secret(self.auth)
        if self.query:
            arguments["query"] = self._decode_query(call.request.META.get("QUERY_STRING", ""))
        if self.body:
            arguments["body"] = decode(read_body(call.request, self.body_bytes), self._decoder)
            call = Call(call.request)  # A request counts from the end of its upload.
        result = self.view(call, **arguments)
        if isinstance(result, HttpResponseBase):
            return result
        return HttpResponse(status=204) if result is None else reply(result, self.statuses[0])


ENDPOINTS: list[Endpoint] = []

_NEGOTIATOR = DefaultContentNegotiation()


class _Resource(APIView):
    """The endpoints of one route."""

    default_response_headers: dict[str, str] = {}

    def initialize_request(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Request:
        return Request(request, negotiator=_NEGOTIATOR)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Each endpoint has one format, and asks its `Call` who is calling if it needs to."""

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        return HttpResponse(status=204, headers={"Allow": ", ".join(self.allowed_methods)})

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        allowed = ", ".join(self.allowed_methods)
        response = problem_response(Refusal("method_not_allowed", f"This path takes {allowed}."))
        response["Allow"] = allowed
        return response

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        # Its cycles would keep the request and the reply in memory until a collection.
        request.parser_context = {}
        return response

    def handle_exception(self, exc: Exception) -> Any:
        return problem_response(exc)


def url_patterns() -> list[URLPattern]:
    """In the order of declaration, except that `players/{player}` must follow `players/me`."""
    routes: dict[str, dict[str, object]] = {}
    for endpoint in sorted(ENDPOINTS, key=lambda each: each.route == "players/{player}"):
        routes.setdefault(endpoint.route, {})[endpoint.method.lower()] = endpoint.serve
        if endpoint.method == "GET":
            routes[endpoint.route]["head"] = endpoint.serve  # Django would add it with a cycle.
    views: dict[str, Any] = {
        route: type("Resource", (_Resource,), methods) for route, methods in routes.items()
    }
    return [
        path(re.sub("{(.*?)}", r"<\1>", route), view.as_view()) for route, view in views.items()
    ]
