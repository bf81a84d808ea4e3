"""What a proxy needs of a request and WSGI does not give: its bytes as they came, and the caller's socket.

Our gunicorn worker hands these over. Under any other server, or Flask's test client, standard WSGI stands in.
"""

from collections.abc import Iterable
from socket import socket
from string import punctuation
from urllib.parse import quote, unquote
from wsgiref.types import WSGIEnvironment

from werkzeug.datastructures import EnvironHeaders


def target(environ: WSGIEnvironment) -> str:
    """The path and the query, with their escapes, as Latin-1."""
    raw: str = environ.get("RAW_URI") or environ.get("REQUEST_URI", "")
    if caller(environ):
        return raw
    # Only the raw path tells the id `a%2Fb` from two steps, but it also holds the prefix of a mounted application.
    path = raw.partition("?")[0]
    if unquote(path, "latin-1") != environ["PATH_INFO"]:
        path = quote(environ["PATH_INFO"], safe="/,*:", encoding="latin-1")
    query = environ.get("QUERY_STRING")
    # A test client leaves spaces as they were typed.
    return quote((path or "/") + (f"?{query}" if query else ""), safe=punctuation, encoding="latin-1")


def headers(environ: WSGIEnvironment) -> Iterable[tuple[str, str]]:
    """WSGI cannot tell `a_b` from `a-b`, so `server/worker.py` leaves the headers on the body as they came."""
    return getattr(environ["wsgi.input"], "headers", None) or EnvironHeaders(environ)


def caller(environ: WSGIEnvironment) -> socket | None:
    return environ.get("gunicorn.socket")
