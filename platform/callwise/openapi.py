"""The OpenAPI description, made from the same models that validate requests."""

import re
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from dialogue_apps.calls.orders import Order
from dialogue_apps.channels.answers import Error
from dialogue_apps.channels.errors import STATUSES
from dialogue_apps.channels.http import OPERATIONS, PREFIX
from monitoring.reports import ControlsReport, PointsReport, TablesReport
from monitoring.scope import FILTERS


def describe_api() -> dict[str, Any]:
    models: list[type[BaseModel]] = [Error, PointsReport, ControlsReport, Order, TablesReport]
    models += [model for operation in OPERATIONS for model in (operation.body, operation.answer)]
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, Any] = {
        PREFIX + operation.path: {
            "post": _operation(operation.path, operation.name, operation.summary, operation.answer)
            | {"requestBody": {"required": True, **_content(operation.body)}}
        }
        for operation in OPERATIONS
    }
    summary = "Traffic, estimates and verdicts"
    paths[PREFIX + "points"] = {"get": _operation("points", "points", summary, PointsReport)}
    paths[PREFIX + "controls"] = {
        "get": _operation("controls", "controls", "The log of controls", ControlsReport),
        "post": _operation("controls", "control", "Pause, pin, freeze and so on", ControlsReport)
        | {"requestBody": {"required": True, **_content(Order)}},
    }
    report = _operation("reports/{page}", "report", "A page's tables", TablesReport)
    report["parameters"] += [
        {"name": name, "in": "query", "schema": {"type": "string"}} for name in (*FILTERS, "csv")
    ]
    paths[PREFIX + "reports/{page}"] = {"get": report}
    health = {"200": {"description": "Taking calls"}, "503": {"description": "No database"}}
    paths["/healthz"] = {"get": {"operationId": "health", "security": [], "responses": health}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "callwise", "version": version("callwise")},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(path: str, name: str, summary: str, answer: type[BaseModel]) -> dict[str, Any]:
    refusals = {
        str(status): {
            "description": ", ".join(code for code in STATUSES if STATUSES[code] == status),
            **_content(Error),
        }
        for status in STATUSES.values()
    }
    return {
        "operationId": name,
        "summary": summary,
        "parameters": [
            {"name": parameter, "in": "path", "required": True, "schema": {"type": "string"}}
            for parameter in re.findall(r"\{(\w+)\}", PREFIX + path)
        ],
        "responses": {"200": {"description": "Done", **_content(answer)}, **refusals},
    }


def _content(model: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    return {"content": {"application/json": {"schema": schema}}}
