"""Serves the page's files."""

from pathlib import Path

import flask

_FOLDER = Path(__file__).with_name("static")

# Python asks the operating system for these, and a browser refuses a module that comes with a wrong one.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # so that no string can become markup, even by mistake
    "trusted-types entity",  # but for an entity such as `&eacute;`, in markup.js
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # the page's URL holds the query
}


def blueprint() -> flask.Blueprint:
    routes = flask.Blueprint("page", __name__)

    @routes.get("/ui")
    def page() -> flask.Response:
        return asset("index.html")

    @routes.get("/ui/")
    def page_with_a_slash() -> flask.Response:
        # Relative, like all of the page's links, as a proxy in front may serve us under a prefix.
        query = flask.request.query_string.decode("latin-1")
        return flask.Response(status=308, headers={"Location": f"../ui?{query}" if query else "../ui"})

    @routes.get("/ui/<name>")
    def asset(name: str) -> flask.Response:
        response = flask.send_from_directory(_FOLDER, name, mimetype=_TYPES.get(Path(name).suffix))
        response.headers.update(_HEADERS)
        return response

    return routes
