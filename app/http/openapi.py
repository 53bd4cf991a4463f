"""The OpenAPI document, built from the routes' own declarations."""

import re
from functools import cache
from typing import Any

import msgspec

from app.http.routing import Route
from app.limits import MAX_BATCH
from app.routes import GROUPS
from app.routes.service import VERSION
from engine.public import replies
from tasks.messages.catalog import MESSAGES
from tasks.messages.parsing import full_schema
from tasks.messages.schemas import ForUser

_WHO = {"open": "anyone", "public": "anyone", "user": "user", "operator": "operator"}
_ERROR = {"$ref": "#/components/responses/Error"}
_BATCH = {
    "type": "array",
    "maxItems": MAX_BATCH,
    "items": {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"enum": list(MESSAGES)}, "data": {"type": "object"}},
    },
}


class ErrorReply(msgspec.Struct):
    error: replies.Error


@cache
def document() -> dict[str, Any]:
    routes = [(group.title, route) for group in GROUPS for route in group.all]
    (error, *shapes), components = msgspec.json.schema_components(
        [ErrorReply, *(route.reply for _, route in routes)],
        ref_template="#/components/schemas/{name}",
    )
    paths: dict[str, dict[str, Any]] = {}
    for (title, route), shape in zip(routes, shapes, strict=True):
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(title, route, shape)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Oddsmith", "version": VERSION},
        "tags": [{"name": group.title} for group in GROUPS],
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {"Error": {"description": "A refusal", "content": _json(error)}},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(title: str, route: Route, reply: dict[str, Any]) -> dict[str, Any]:
    content = {"text/plain": {"schema": reply}} if route.reply is str else _json(reply)
    responses = {str(route.status): {"description": "Done", "content": content}, "default": _ERROR}
    if route.status == 201 and "duplicate" in route.reply.__struct_fields__:
        responses["200"] = {"description": "A repeat: the first reply", "content": content}
    operation: dict[str, Any] = {
        "operationId": "_".join(re.findall(r"\w+", f"{route.method.lower()} {route.path}")),
        "tags": [title],
        "summary": route.summary,
        "x-who": _WHO[route.access],
        "security": [{"key": []}] if route.access in ("user", "operator") else [{}, {"key": []}],
        "responses": responses,
    }
    if route.schema is None:
        user = full_schema(ForUser).fields["user_id"].json_schema  # type: ignore[attr-defined]
        return operation | {
            "parameters": [{"name": "userId", "in": "query", "required": False, "schema": user}],
            "requestBody": {"required": True, "content": _json(_BATCH)},
        }

    parameters, body = [], {}
    fields: dict[Any, Any] = {f.data_key: f for f in full_schema(route.schema).fields.values()}
    if "{orderId}" in route.path:
        fields.pop("clientOrderId", None)
    for name, field in fields.items():
        in_path, shape = f"{{{name}}}" in route.path, field.json_schema
        if field.allow_none:
            shape = {"anyOf": [shape, {"type": "null"}]}
        if in_path or not route.has_body:
            place, required = "path" if in_path else "query", in_path or field.required
            parameters.append({"name": name, "in": place, "required": required, "schema": shape})
        else:
            body[name] = shape
    if body:
        needed = [name for name in body if fields[name].required]
        shape = {"type": "object", "properties": body, "additionalProperties": False}
        content = _json(shape | {"required": needed})
        operation["requestBody"] = {"required": bool(needed), "content": content}
    return operation | {"parameters": parameters}


def _json(shape: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": shape}}
