from django.contrib import admin
from django.http import HttpResponse
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    # Browsers ask for this on pages that name no icon of their own.
    path("favicon.ico", lambda request: HttpResponse(status=204)),
    path("", include("leaderboard.pages.urls")),
]
