"""The JSON Schemas of the OpenAPI document, in the forms that client generators read rightly."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

import msgspec

from leaderboard.api.openapi_terms import FIELDS

Json = dict[str, Any]

_REF = "#/components/schemas/{name}"


def schemas_of(bodies: Sequence[Any], replies: Sequence[Any]) -> tuple[dict[Any, Json], Json]:
    """The schema of each shape, and the named schemas to which those refer."""
    shapes = [*bodies, *replies]
    schemas, components = msgspec.json.schema_components(shapes, ref_template=_REF)
    sent_by_clients = {each["title"] for each in msgspec.json.schema_components(bodies)[1].values()}
    sparse = set(_omitting_defaults(replies))
    for component in components.values():
        for name, field in component.get("properties", {}).items():
            field |= FIELDS.get(name, {})
            if name.endswith(("_at", "until")):
                field["format"] = "date-time"
            if "default" not in field:
                continue
            # openapi-typescript takes a field with a default for one that is always there.
            default = field.pop("default")
            if component["title"] not in sent_by_clients | sparse:
                component["required"].append(name)  # A reply does include it.
            elif default is not None:
                note = f"The default is `{json.dumps(default)}`."
                field["description"] = f"{field.get('description', '')} {note}".strip()
    named = {name: simplify(component) for name, component in components.items()}
    return dict(zip(shapes, map(simplify, schemas), strict=True)), named


def _omitting_defaults(shapes: Iterable[Any]) -> Iterator[str]:
    """The names of the Structs, at any depth, that leave out a field which has its default."""
    for shape in shapes:
        if isinstance(shape, type) and issubclass(shape, msgspec.Struct):
            if shape.__struct_config__.omit_defaults:
                yield shape.__name__
            yield from _omitting_defaults(each.type for each in msgspec.structs.fields(shape))
        else:
            yield from _omitting_defaults(get_args(shape))


def simplify(schema: Json) -> Json:
    """An equivalent schema, with every part in its plainest form."""
    schema = dict(schema)
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            schema[keyword] = simplify(schema[keyword])
    if "properties" in schema:
        schema["properties"] = {name: simplify(each) for name, each in schema["properties"].items()}

    if schema.get("multipleOf") == 1:  # In JSON Schema 8.0 is an integer already.
        del schema["multipleOf"]
        schema["type"] = "integer"
    if "prefixItems" in schema:
        schema |= _tuple_items([simplify(each) for each in schema.pop("prefixItems")])
    if "anyOf" in schema:
        schema = _any_of([simplify(each) for each in schema.pop("anyOf")]) | schema
    return schema


def _tuple_items(members: list[Json]) -> Json:
    """`maxItems` ends a tuple, so `items` is free to serve the tools that ignore `prefixItems`."""
    if all(member == members[0] for member in members):
        return {"items": members[0]}
    kinds = [{"type": member["type"]} if "type" in member else member for member in members]
    return {"prefixItems": members, "items": _any_of(kinds)}


def _any_of(options: list[Json]) -> Json:
    distinct = [each for index, each in enumerate(options) if each not in options[:index]]
    return {"anyOf": distinct} if len(distinct) > 1 else distinct[0]
