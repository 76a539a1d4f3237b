from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client


def logged_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def password(game):
    """Of the moderator `mod`, made as an operator would."""
    output = StringIO()
    call_command("moderator", "mod", stdout=output)
    return output.getvalue().split()[-1]


@pytest.fixture
def moderator(password):
    return logged_in(User.objects.get(username="mod"))


@pytest.fixture
def superuser(game):
    return logged_in(User.objects.create_superuser("root"))
