"""The routes under `/_antfacets`."""

import flask
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from sidecar import metrics
from sidecar.errors import ApiError
from sidecar.proxy import responses
from sidecar.proxy.call import Call
from sidecar.search.handler import Searches

PREFIX = "/_antfacets"

_READY_TIMEOUT = 2.0


def blueprint(searches: Searches) -> flask.Blueprint:
    routes = flask.Blueprint("own", __name__, url_prefix=PREFIX)

    @routes.get("/health")
    def health() -> flask.Response:
        return responses.own({"status": "ok"})

    @routes.get("/ready")
    def ready() -> flask.Response:
        # The kernels are warm before the port opens. Any answer from the cluster will do, 401 included.
        try:
            searches.upstream.send(Call("GET", "/"), None, "ready", _READY_TIMEOUT).content()
        except ApiError as error:
            raise ApiError(503, error.kind, error.reason) from None
        return responses.own({"status": "ready"})

    @routes.get("/metrics")
    def exposition() -> flask.Response:
        return flask.Response(metrics.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    return routes
