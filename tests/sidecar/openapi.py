"""Checks real replies against the OpenAPI file."""

from importlib import resources

import yaml
from jsonschema import Draft202012Validator

SPEC = yaml.safe_load((resources.files("sidecar.routes") / "openapi.yaml").read_bytes())


def conforms(value, schema_name):
    _validate(value, {"$ref": f"#/components/schemas/{schema_name}"})


def documented(reply, method, path, status=200):
    """The content of a reply, which must have this status and be as the file says."""
    assert reply.status == status, reply.data
    response = SPEC["paths"][path][method]["responses"][str(status)]
    if "$ref" in response:
        response = SPEC["components"]["responses"][response["$ref"].rpartition("/")[2]]
    media_type = reply.headers["Content-Type"].partition(";")[0]
    content = reply.json() if media_type == "application/json" else reply.data.decode()
    _validate(content, response["content"][media_type]["schema"])
    return content


def _validate(value, schema):
    Draft202012Validator({**schema, "components": SPEC["components"]}).validate(value)
