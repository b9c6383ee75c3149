"""The OpenAPI document, with steps typed from the catalogue and with examples."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from genesift.algorithms.catalogue import METHODS, describe
from genesift.schemas.predictions import PredictionRequest
from genesift.schemas.problems import Problem
from genesift.service.examples import EXAMPLES
from genesift.service.webhooks import description as webhooks

_REFERENCE = "#/components/schemas/{model}"


def document(app: FastAPI) -> dict[str, Any]:
    described = get_openapi(
        title=app.title,
        summary=app.summary,
        version=app.version,
        routes=app.routes,
        webhooks=webhooks.router.routes,
    )
    described["security"] = [{"key": []}]
    described["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = described["components"]["schemas"]

    # FastAPI does not know these: no handler returns the one, and a child process parses the other.
    for model in (Problem, PredictionRequest):
        schema = model.model_json_schema(ref_template=_REFERENCE)
        schemas |= schema.pop("$defs") | {model.__name__: schema}

    titles = {name: f"{name.title().replace('_', '')}Step" for name in METHODS}
    schemas |= {title: _step_schema(name, title) for name, title in titles.items()}
    references = {name: _REFERENCE.format(model=title) for name, title in titles.items()}
    schemas["Step"] = {
        "description": schemas["Step"]["description"],
        "oneOf": [{"$ref": reference} for reference in references.values()],
        "discriminator": {"propertyName": "method", "mapping": references},
    }

    for schema in (schemas[name] for name in ("Upload", "Attachments")):
        for field in {"file", "labels", "features"}.intersection(schema["properties"]):
            # Generators know a file by its format, and not yet by OpenAPI 3.1's contentMediaType.
            schema["properties"][field] = {
                "type": "string",
                "format": "binary",
                "description": schema["properties"][field]["description"],
            }

    for name, examples in EXAMPLES.items():
        schemas[name]["examples"] = examples
    return described


def _step_schema(name: str, title: str) -> dict[str, Any]:
    method = describe(name)
    return {
        "title": title,
        "description": method.summary,
        "type": "object",
        "properties": {"method": {"type": "string", "const": name}, **method.parameters},
        "required": ["method"],
        "additionalProperties": False,
    }
