"""The server's secret keys. The first signs, and what an earlier key signed still counts."""

from django.conf import settings
from django.utils.crypto import salted_hmac


def secret_keys() -> tuple[str, ...]:
    return (str(settings.SECRET_KEY), *settings.SECRET_KEY_FALLBACKS)


def keyed_digests(salt: str, text: str) -> list[str]:
    """A digest of `text` under each key. Store the first, and look for any."""
    return [salted_hmac(salt, text, key, algorithm="sha256").hexdigest() for key in secret_keys()]
