"""The OpenAPI document as a page, drawn by a copy of Swagger UI that Rally serves itself."""

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe


@require_safe
@csp_update({"img-src": ["'self'", "data:"]})  # Swagger UI's style sheet holds its icons.
def reference_page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")
