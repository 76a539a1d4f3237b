"""Reads bodies and query strings into typed values."""

import re
from codecs import BOM_UTF8
from functools import cache
from types import NoneType
from typing import Any, TypeVar, cast, get_args
from urllib.parse import parse_qsl

import msgspec

from leaderboard.refusals import Refusal
from leaderboard.rulesets.inputs import RUN_RULE, OtherRuns, in_whole_numbers

T = TypeVar("T")

_ZERO_OR_ONE = re.compile(rb"[01](\.0+)?")
_PERCENT_ENCODED = (
    "It is percent-encoded, as a form's field is. Send the JSON's own bytes: in Unity, call "
    'UnityWebRequest.Post(url, json, "application/json"), or use an UploadHandlerRaw.'
)


def decode(body: bytes | msgspec.Raw, decoder: msgspec.json.Decoder[T]) -> T:
    """The body as JSON, whatever its Content-Type says. No body counts as `{}`."""
    text = bytes(body).removeprefix(BOM_UTF8) or b"{}"
    try:
        try:
            return decoder.decode(text)
        except msgspec.ValidationError:
            return decoder.decode(_in_plain_json(text, decoder.type))
    except msgspec.ValidationError as error:
        problem = f"This JSON is not what the request takes. {_in_our_words(str(error))}"
        if "`$.inputs[" in problem:
            return cast(T, _with_other_runs(text, decoder.type, problem))
        raise Refusal("malformed", problem) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cause = _PERCENT_ENCODED if text[:3].upper() == b"%7B" else error
        problem = f"The body is not the UTF-8 JSON that this request takes. {cause}"
        raise Refusal("malformed", problem) from None
    except RecursionError:
        raise Refusal("malformed", "The body is nested too deeply.") from None


def _with_other_runs(text: bytes, shape: Any, fault: str) -> Any:
    """A lap whose runs are left for its board's ruleset, which is not known yet, to read."""
    lap: Any = decode(text, _any_runs(shape))
    lap.inputs = OtherRuns(bytes(lap.inputs), fault)
    return lap


@cache
def _any_runs(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(
        msgspec.defstruct("Lap", [("inputs", msgspec.Raw)], bases=(shape,), kw_only=True)
    )


def _in_plain_json(text: bytes, shape: Any) -> bytes:
    """Rewrites the habits of game engines: 1.0 for true, and null for a field that is left out."""
    given, plain = msgspec.json.decode(text, type=_undecoded(shape)), {}
    for field in msgspec.structs.fields(shape):
        value = getattr(given, field.name)
        means_left_out = bytes(value) == b"null" and NoneType not in get_args(field.type)
        if value and (field.required or not means_left_out):
            is_flag = bool in (field.type, *get_args(field.type)) and _ZERO_OR_ONE.fullmatch(value)
            plain[field.name] = bool(float(bytes(value))) if is_flag else value
    return msgspec.json.encode(plain)


@cache
def _undecoded(shape: Any) -> Any:
    """A struct with the fields of `shape`, each of which stays JSON text."""
    fields = [(field.name, msgspec.Raw, msgspec.Raw()) for field in msgspec.structs.fields(shape)]
    return msgspec.defstruct("Undecoded", fields)


def _in_our_words(fault: str) -> str:
    """Every number in a body is whole, although it may be written as a float."""
    fault = in_whole_numbers(fault)
    return f"{fault}. {RUN_RULE}" if ".inputs[" in fault else fault


def decode_query(shape: type[T], text: str) -> T:
    """An empty parameter counts as absent."""
    try:
        pairs = parse_qsl(text, max_num_fields=32)
        given = {name.lower(): value.strip() for name, value in pairs}
        return msgspec.convert(given, shape, strict=False)
    except (msgspec.ValidationError, ValueError) as error:
        raise Refusal("malformed", f"The query is not what this request takes. {error}") from None
