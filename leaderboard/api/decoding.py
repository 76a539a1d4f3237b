"""Reads bodies and query strings into typed values."""

from codecs import BOM_UTF8
from typing import TypeVar
from urllib.parse import parse_qsl

import msgspec
from django.http import HttpRequest

from leaderboard.refusals import Refusal
from leaderboard.replay.inputs import RUN_RULE

T = TypeVar("T")


def read_body(request: HttpRequest, most_bytes: int) -> bytes:
    is_chunked = "HTTP_TRANSFER_ENCODING" in request.META
    length = 0 if is_chunked else int(request.META.get("CONTENT_LENGTH") or 0)
    if length <= most_bytes:
        try:
            # Django reads nothing of a chunked upload, as it declares no length.
            body: bytes = request.META["wsgi.input"].read(most_bytes + 1 if is_chunked else length)
        except OSError:
            raise Refusal("malformed", "The upload broke off.") from None
        if len(body) <= most_bytes:
            return body
    raise Refusal("too_large", f"This request's body may have at most {most_bytes:,} bytes.")


def decode(body: bytes | msgspec.Raw, decoder: msgspec.json.Decoder[T]) -> T:
    """The body as JSON, whatever its Content-Type says. No body counts as `{}`."""
    try:
        return decoder.decode(bytes(body).removeprefix(BOM_UTF8) or b"{}")
    except msgspec.ValidationError as error:
        problem = f"This JSON is not what the request takes. {_in_our_words(str(error))}"
        raise Refusal("malformed", problem) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        problem = f"The body is not the UTF-8 JSON that this request takes. {error}"
        raise Refusal("malformed", problem) from None
    except RecursionError:
        raise Refusal("malformed", "The body is nested too deeply.") from None


def _in_our_words(fault: str) -> str:
    fault = fault.replace("`float` that's a multiple of 1.0", "a whole number")
    return f"{fault}. {RUN_RULE}" if ".inputs[" in fault else fault


def decode_query(shape: type[T], text: str) -> T:
    """An empty parameter counts as absent."""
    try:
        pairs = parse_qsl(text, max_num_fields=32)
        given = {name.lower(): value.strip() for name, value in pairs}
        return msgspec.convert(given, shape, strict=False)
    except (msgspec.ValidationError, ValueError) as error:
        raise Refusal("malformed", f"The query is not what this request takes. {error}") from None
