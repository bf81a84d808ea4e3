"""Whom the command acts as. Credentials are never flags, which other users of the machine can see."""

import base64
import os
import sys

import click

from sidecar.commands.remote.findings import Failure

USER = "ANTFACETS_CHECK_USER"
PASSWORD = "ANTFACETS_CHECK_PASSWORD"
AUTHORIZATION = "ANTFACETS_CHECK_AUTHORIZATION"

HOW = f"Set {USER} and {PASSWORD}, or {AUTHORIZATION} to a whole header such as `Bearer …`."


def given() -> str | None:
    """The Authorization header that the variables ask for."""
    if header := os.environ.get(AUTHORIZATION, "").strip():
        if not (header.isascii() and header.isprintable()):
            raise Failure("Access", f"{AUTHORIZATION} is not one line of ASCII", "Set it to the header's value alone.")
        return header
    user, password = os.environ.get(USER), os.environ.get(PASSWORD)
    if not user and not password:
        return None
    if user and password is not None:
        return _basic(user, password)
    if completed := prompted(user, password):
        return completed
    raise Failure("Access", f"{PASSWORD if user else USER} is not set", HOW)


def prompted(user: str | None = None, password: str | None = None) -> str | None:
    """None if there is no terminal to ask on."""
    if not sys.stdin.isatty():
        return None
    user = user or click.prompt("User name for the cluster", err=True)
    return _basic(user, password or click.prompt("Password", hide_input=True, err=True))


def _basic(user: str, password: str) -> str:
    return f"Basic {base64.b64encode(os.fsencode(f'{user}:{password}')).decode()}"
