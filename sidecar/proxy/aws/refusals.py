"""Tells the refusals of AWS, which stands before the cluster, from the cluster's own."""

import json

from sidecar.wire.jsontext import Json

SIGNATURE_REFUSED = "AWS refuses the sidecar's signature: check its credentials, its clock, and aws_region"


def is_of_serverless(body: Json) -> bool:
    """Serverless gives this one answer for a bad signature, and for a role that its policies do not let in."""
    error = body.get("error") if isinstance(body, dict) else None
    return isinstance(error, dict) and error.get("type") == "Forbidden"


def is_of_the_signature(status: int, content: bytes) -> bool:
    """A domain writes `message` for bad or expired credentials, and `Message` where a policy forbids only this call."""
    if status not in (401, 403):
        return False
    try:
        body = json.loads(content)
    except ValueError:
        return False
    return is_of_serverless(body) or (isinstance(body, dict) and "message" in body and "error" not in body)
