"""The Flask application: it hands each request to the part that answers it."""

import flask
from werkzeug.exceptions import HTTPException

import clustering
from sidecar import log, metrics
from sidecar.errors import ApiError
from sidecar.facet import guard
from sidecar.proxy import body, responses, wsgi
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.routes import own
from sidecar.routes.carrot2 import handler as carrot2
from sidecar.routes.search import SearchHandler
from sidecar.search.endpoints import Kind, recognise
from sidecar.settings import Settings, SettingsError
from sidecar.topics.resolver import Resolver
from sidecar.topics.scheduler import Scheduler


def create_app(settings: Settings) -> flask.Flask:
    upstream = Upstream(settings)
    warm_up(settings)
    return assemble(settings, upstream)


def assemble(settings: Settings, upstream: Upstream) -> flask.Flask:
    """An application that remembers nothing yet. It is quick, and loads no file."""
    scheduler = Scheduler(settings, upstream)
    searches = SearchHandler(settings, upstream, scheduler, Resolver(settings, scheduler))
    app = flask.Flask(__name__, static_folder=None)
    app.register_blueprint(own.blueprint(searches))

    # The cluster's paths do not go through Flask's router, which decodes them, merges their slashes, and answers
    # OPTIONS and HEAD itself.
    @app.before_request
    def proxy() -> flask.Response | None:
        environ = flask.request.environ
        if wsgi.target(environ).startswith(f"{own.PREFIX}/"):
            return None
        call = Call.from_environ(environ)
        route = recognise(call.method, call.path)
        flask.g.route = route.kind
        match route.kind:
            case Kind.SEARCH | Kind.MSEARCH | Kind.COUNT:
                return searches.run(call, route, body.read(environ)).response()
            case Kind.CARROT2:
                return carrot2.search_with_clusters(searches, call, route, body.read(environ))
            case Kind.ALGORITHMS:
                return carrot2.algorithms(settings, body.read(environ))
            case Kind.WRITE_BY_QUERY | Kind.OTHER_QUERY:
                payload = guard.screen_query(call, body.read(environ), writes=route.kind is Kind.WRITE_BY_QUERY)
            case Kind.PASS:
                payload = body.stream(environ)
        return responses.relay(upstream.send(call, payload, "pass"))

    app.register_error_handler(Exception, _error)
    app.after_request(_count)
    return app


def warm_up(settings: Settings) -> None:
    """Raises SettingsError for a language or a model that cannot be had."""
    try:
        for scope in settings.scopes():
            clustering.check_options(language=scope.language)
        clustering.warm_up(settings.model)
    except ValueError as error:
        raise SettingsError(str(error)) from None


def _error(error: Exception) -> flask.Response:
    if isinstance(error, ApiError):
        answer = error
    elif isinstance(error, HTTPException):
        answer = ApiError(
            error.code or 500, "illegal_argument_exception", f"{error.name}: no such route of the sidecar"
        )
    else:
        answer = ApiError(500, "exception", f"internal error in the sidecar: {type(error).__name__}")
    if answer.status >= 500 and answer.kind != "topics_unavailable_exception":  # that one has been logged
        cause = None if answer is error else error
        log.failure("request failed", cause, route=flask.g.get("route"), status=answer.status, reason=answer.reason)
    return responses.own(answer.envelope(), answer.status)


def _count(response: flask.Response) -> flask.Response:
    metrics.REQUESTS.labels(flask.g.get("route", "own"), f"{response.status_code // 100}xx").inc()
    return response
