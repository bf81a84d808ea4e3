"""The routes under `/_antfacets`."""

import time
from importlib import resources

import flask
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from sidecar.monitoring import metrics
from sidecar.proxy import body, responses
from sidecar.proxy.call import Call
from sidecar.routes import hit_lists, report
from sidecar.routes.page import handler as page
from sidecar.routes.records import BadInput
from sidecar.routes.search import SearchHandler
from sidecar.search import topic_params
from sidecar.topics import kernels
from sidecar.wire.errors import ApiError, BadRequest
from sidecar.wire.jsontext import Object

PREFIX = "/_antfacets"

_READY_TIMEOUT = 2.0


def blueprint(searches: SearchHandler) -> flask.Blueprint:
    routes = flask.Blueprint("own", __name__, url_prefix=PREFIX)

    @routes.get("/health")
    def health() -> flask.Response:
        return responses.own({"status": "ok"})

    @routes.get("/ready")
    def ready() -> flask.Response:
        if not kernels.are_ready_in_every_worker():
            return responses.own(ApiError(503, "topics_unavailable_exception", kernels.NOT_READY).envelope(), 503)
        try:
            searches.upstream.check_reachable(_READY_TIMEOUT)
        except ApiError as error:
            raise ApiError(503, error.kind, error.reason) from None
        return responses.own({"status": "ready"})

    @routes.get("/metrics")
    def exposition() -> flask.Response:
        return flask.Response(metrics.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    @routes.post("/cluster")
    def cluster() -> flask.Response:
        with body.inspected(flask.request.environ) as read:
            return responses.own(_cluster(searches, flask.request, read))

    @routes.get("/openapi.yaml")
    def openapi() -> flask.Response:
        return flask.Response(
            (resources.files("sidecar.routes") / "openapi.yaml").read_bytes(), mimetype="application/yaml"
        )

    if searches.settings.ui:
        routes.register_blueprint(page.blueprint())
    return routes


def _cluster(searches: SearchHandler, request: flask.Request, read: body.Body) -> Object:
    asked = topic_params.parse(request.args)
    document = read.document()
    started = time.monotonic()
    try:
        records = hit_lists.read(document, asked.fields or hit_lists.FIELDS)
    except BadInput as error:
        raise BadRequest(str(error)) from None
    settings = asked.over(searches.settings)
    # The setting `window` is for searches. Only the caller can say that some of its own hits are not wanted.
    window = slice(asked.window and settings.window)
    query = records.query if asked.query is None else asked.query
    call = Call.from_environ(request.environ)
    outcome = searches.scheduler.cluster(call, records.ids[window], records.hits[window], query, settings)
    added = time.monotonic() - started
    report.topics(outcome, added)
    return outcome.to_json(added)
