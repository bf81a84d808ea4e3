"""The Flask application: it hands each request to the part that answers it."""

import contextlib
import threading
import time
from collections.abc import Iterator
from wsgiref.types import WSGIEnvironment

import flask
from werkzeug.exceptions import HTTPException

import clustering
from sidecar.config.settings import Settings, SettingsError
from sidecar.facet import guard
from sidecar.monitoring import log, metrics
from sidecar.proxy import body, responses, wsgi
from sidecar.proxy.aws.unsigned import ready_to_sign
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.routes import advertise, nodes, own, typed_paths
from sidecar.routes.carrot2 import handler as carrot2
from sidecar.routes.search import SearchHandler
from sidecar.routes.templates import Templates
from sidecar.search.endpoints import Kind, recognise
from sidecar.topics.resolver import Resolver
from sidecar.topics.scheduler import Scheduler
from sidecar.wire.errors import ApiError


def create_app(settings: Settings) -> flask.Flask:
    upstream = Upstream(settings)
    check_options(settings)
    clustering.warm_up(settings.model)
    return assemble(settings, upstream)


def assemble(settings: Settings, upstream: Upstream) -> flask.Flask:
    """An application that remembers nothing yet. It is quick, and loads no file."""
    scheduler = Scheduler(settings, upstream)
    searches = SearchHandler(settings, upstream, scheduler, Resolver(settings, scheduler), Templates(upstream))
    permits = threading.BoundedSemaphore(settings.threads)
    app = flask.Flask(__name__, static_folder=None)
    app.register_blueprint(own.blueprint(searches))

    # The cluster's paths do not go through Flask's router, which decodes them, merges their slashes, and answers
    # OPTIONS and HEAD itself.
    @app.before_request
    def proxy() -> flask.Response | None:
        environ = flask.request.environ
        flask.g.started = time.monotonic()
        if wsgi.target(environ).startswith(f"{own.PREFIX}/"):
            return None
        call = Call.from_environ(environ)
        if upstream.signer:  # first of all, so that the guards judge what is sent
            call = ready_to_sign(call)
        route = recognise(call.method, call.path)
        flask.g.route = route.kind
        match route.renders_to or route.kind:
            case Kind.SEARCH | Kind.MSEARCH | Kind.COUNT:
                with _with_a_permit(permits, environ) as (read, since):
                    return searches.run(call, route, read, since).response()
            case Kind.CARROT2:
                with _with_a_permit(permits, environ) as (read, _):
                    return carrot2.search_with_clusters(searches, call, route, read)
            case Kind.ALGORITHMS:
                with body.inspected(environ) as read:
                    return carrot2.algorithms(settings, read)
            case Kind.WRITE_BY_QUERY | Kind.OTHER_QUERY:
                with body.inspected(environ) as read:
                    payload = guard.screen_query(call, read, writes=route.kind is Kind.WRITE_BY_QUERY)
            case Kind.PASS if guard.may_set_aliases(call):
                with body.inspected(environ) as read:
                    payload = guard.screen_aliases(call, read)
            case Kind.PASS if route.if_typed:
                with body.inspected(environ) as read:
                    if search := typed_paths.as_search(upstream, call, route, read, settings.upstream_timeout):
                        return searches.run(call, search, read, time.monotonic()).response()
                    payload = read.payload()
            case Kind.PASS if listing := advertise.listing_of(call, settings):
                with body.inspected(environ) as read:
                    return advertise.answer(call, read, listing, upstream, settings)
            case Kind.PASS if settings.hide_nodes and nodes.is_discovery(call):
                return nodes.answer(flask.request, call, body.stream(environ), upstream)
            case Kind.PASS:
                payload = body.stream(environ)
        return responses.relay(upstream.send(call, payload, "pass"))

    app.register_error_handler(Exception, _error)
    app.after_request(_count)
    return app


def check_options(settings: Settings) -> None:
    """Raises SettingsError for a profile, a language or a model that cannot be had."""
    _ = settings.profile_file
    try:
        for scope in settings.scopes():
            clustering.check_options(settings.algorithm, settings.model, scope.language)
    except ValueError as error:
        raise SettingsError(str(error)) from None


@contextlib.contextmanager
def _with_a_permit(permits: threading.BoundedSemaphore, environ: WSGIEnvironment) -> Iterator[tuple[body.Body, float]]:
    """Waits for one of the `threads` permits, which bound the memory. Yields the body, and when the budget began.

    The body is read first, so that a caller who is slow to send it holds no permit.
    """
    with body.inspected(environ) as read:
        asked = time.monotonic()
        with permits:
            yield read, asked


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
    route = flask.g.get("route", "own")
    metrics.REQUESTS.labels(route, f"{response.status_code // 100}xx").inc()
    metrics.REQUEST_SECONDS.labels(route).observe(time.monotonic() - flask.g.started)
    return response
