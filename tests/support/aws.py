"""Stands in for AWS's front door: checks each signature with awscrt, a signer that shares no code with botocore."""

import hashlib
import os
import re
from datetime import UTC, datetime

from awscrt import auth
from awscrt.http import HttpHeaders, HttpRequest

# The examples in AWS's documentation.
KEYS = {
    "AKIAIOSFODNN7EXAMPLE": "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
    "AKIAI44QH8DHBEXAMPLE": "je7MtGbClwBF/2Zp9Utk/h3yCo8nvbEXAMPLEKEY",
}
FIRST_KEY, SECOND_KEY = KEYS
TOKEN = "AQoEXAMPLEH4aoAH0gNCAPy"
REGION = "eu-west-1"
FLAGS = ("--aws-region", REGION, "--lend-aws-role")
FORBIDDEN = {"status": 403, "error": {"reason": "403 Forbidden", "type": "Forbidden"}}  # as Serverless refuses

# With these, and none of this machine's own variables for AWS, botocore has nowhere to look.
NO_CREDENTIALS = {
    **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull),
    "AWS_EC2_METADATA_DISABLED": "true",
}
CREDENTIALS = {
    **NO_CREDENTIALS,
    "AWS_ACCESS_KEY_ID": FIRST_KEY,
    "AWS_SECRET_ACCESS_KEY": KEYS[FIRST_KEY],
    "AWS_SESSION_TOKEN": TOKEN,
}

_AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=(\w+)/\S+, SignedHeaders=(\S+), Signature=\w+")
_NOT_SERVERLESS = re.compile(r"^/(\?|$)|^/_(nodes|scripts|cluster)|scroll|_stats")


def signed_by(request):
    """The access key, and the names of the signed headers."""
    key, names = _AUTHORIZATION.fullmatch(request.headers["Authorization"]).groups()
    return key, names.split(";")


def is_signed(request, service):
    """By the bytes that came."""
    headers, sha256 = request.headers, hashlib.sha256(request.body).hexdigest()
    if not _AUTHORIZATION.fullmatch(", ".join(headers.get_all("Authorization", ()))):
        return False
    key, names = signed_by(request)
    amazons = {name.lower() for name in headers if name.lower().startswith("x-amz-")}
    if not {"host", *amazons} <= set(names) or headers["X-Amz-Content-Sha256"] != sha256:
        return False
    config = auth.AwsSigningConfig(
        credentials_provider=auth.AwsCredentialsProvider.new_static(key, KEYS[key], headers["X-Amz-Security-Token"]),
        region=REGION,
        service=service,
        date=datetime.strptime(headers["X-Amz-Date"], "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC),
        signed_body_value=sha256,
        signed_body_header_type=auth.AwsSignedBodyHeaderType.X_AMZ_CONTENT_SHA_256,
    )
    given = [(name, headers[name]) for name in names if name not in amazons]  # awscrt adds those itself
    again = auth.aws_sign_request(HttpRequest(request.command, request.path, HttpHeaders(given)), config).result()
    return again.headers.get("Authorization") == headers["Authorization"]


def front_door(service):
    """A fault for the gate."""

    def fault(seen):
        if not is_signed(seen, service):
            return seen.answer(403, {"message": "The request signature does not match."})
        return service == "aoss" and _NOT_SERVERLESS.search(seen.path) and seen.answer(404)

    return fault
