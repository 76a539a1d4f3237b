from django.contrib import admin
from django.http import HttpResponse
from django.urls import include, path, re_path

from leaderboard.api.openapi_page import reference_page

# Here rather than at set-up, which would load most of Rally into every offline command.
admin.autodiscover()

urlpatterns = [
    path("api/v1/", include("leaderboard.api.urls")),
    path("admin/", admin.site.urls),
    re_path("^api/docs/?$", reference_page),
    # Browsers ask for this on pages that name no icon of their own.
    path("favicon.ico", lambda request: HttpResponse(status=204)),
    path("", include("leaderboard.pages.urls")),
]
handler500 = "leaderboard.pages.frame.server_error"
