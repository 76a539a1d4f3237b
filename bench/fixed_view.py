"""The yardstick: a stock DRF view that returns fixed bytes, with no middleware."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["*"],
    USE_I18N=False,
    REST_FRAMEWORK={"DEFAULT_AUTHENTICATION_CLASSES": [], "UNAUTHENTICATED_USER": None},
)
application = get_wsgi_application()

from rest_framework.views import APIView  # noqa: E402  DRF reads the settings on import.


class Fixed(APIView):
    def get(self, request: object) -> HttpResponse:
        return HttpResponse(b'{"fixed":true}', "application/json")


urlpatterns = [path("fixed", Fixed.as_view())]
