"""`_search_with_clusters`: an ordinary search, whose own hits are the window."""

import time
from dataclasses import replace

import flask

import clustering
from sidecar.config.settings import Settings
from sidecar.outcome import HitId, Outcome, WindowTopics
from sidecar.proxy import params, responses
from sidecar.proxy.body import Body
from sidecar.proxy.call import Call
from sidecar.routes import report, rollout
from sidecar.routes.carrot2 import request, shapes
from sidecar.routes.carrot2.request import PluginRequest
from sidecar.routes.search import Exchange, SearchHandler
from sidecar.search import filter_path, topic_params
from sidecar.search.endpoints import Kind, Route
from sidecar.search.request import Search
from sidecar.search.window import window_of
from sidecar.topics import weak_hits
from sidecar.topics.clusterer import count_profile
from sidecar.wire import jsontext
from sidecar.wire.errors import BadRequest
from sidecar.wire.jsontext import Object

_POST_PARAMS = {"pretty", "human", "error_trace", "filter_path", "_slice", "project_routing"}


def algorithms(settings: Settings, body: Body) -> flask.Response:
    if body.head:
        raise BadRequest("_algorithms takes no body")
    names = [settings.algorithm, *clustering.ALGORITHMS, *request.PLUGIN_ALGORITHMS]  # the first is the default
    return responses.own({"algorithms": list(dict.fromkeys(names))})


def search_with_clusters(searches: SearchHandler, call: Call, route: Route, body: Body) -> flask.Response:
    started = time.monotonic()
    asked = _read(call, body)
    settings = _settings(searches.settings, route, call, asked)
    found = _search(searches, call, route, asked)
    if found.reply.status != 200:
        return found.response()
    content = found.whole()
    searched = time.monotonic()

    document = jsontext.loads(content)
    hits = document["hits"]["hits"]
    ids = [HitId(hit["_index"], hit.get("_id", "")) for hit in hits]
    scores = [hit.get("_score") for hit in hits]
    least = weak_hits.least_good_score(scores) if _has_weak_hits(call, route, asked) else None
    texts = weak_hits.marked([shapes.read_hit(hit, asked.field_mapping) for hit in hits], scores, least)
    count_profile(settings)
    if withheld := rollout.withheld(call, asked.query_hint, settings):
        outcome = replace(withheld, top=WindowTopics(ids, other=range(len(ids))))
    else:
        outcome = searches.scheduler.cluster(call, ids, texts, asked.query_hint, settings)
        report.topics(outcome, time.monotonic() - searched)
    clustered = time.monotonic()

    added = {
        "clusters": shapes.clusters(outcome, ungrouped=asked.create_ungrouped),
        "info": _info(asked, outcome, searched - started, clustered - searched),
    }
    if asked.max_hits is None and "filter_path" not in call.params:
        return responses.edited(found.reply, jsontext.append(content, added, pretty=call.is_pretty))
    document["hits"]["hits"] = hits[: asked.max_hits]
    document = filter_path.apply(document | added, call.params.get("filter_path", ""))
    return responses.edited(found.reply, jsontext.dumps(document, pretty=call.is_pretty))


def _read(call: Call, body: Body) -> PluginRequest:
    if (call.method == "POST") != bool(body.head):
        raise BadRequest("_search_with_clusters takes a POST with a body, or a GET with none")
    if call.method == "GET":
        return request.from_params(call.params)
    for name in call.params:
        is_taken = name in _POST_PARAMS or params.is_ours(name) or params.is_foreign(name)
        if name in request.GET_PARAMS or not is_taken:
            raise BadRequest(f"a POST does not take the parameter [{name}]; put it in search_request")
    return request.from_body(body.document())


def _settings(general: Settings, route: Route, call: Call, asked: PluginRequest) -> Settings:
    scoped = general.for_indices(route.indices)
    if scoped is None:
        raise BadRequest("the search is outside the setting `indices`")
    size = str(call.params.get("size", asked.search_request.get("size", 0)))
    if size.isdecimal() and float(size) > general.max_window:
        raise BadRequest(f"size: at most {general.max_window} hits can be clustered")
    settings = topic_params.parse(call.params).over(scoped)
    algorithm = asked.algorithm if asked.algorithm in clustering.ALGORITHMS else settings.algorithm
    return settings.model_copy(update={"algorithm": algorithm, "language": asked.language or settings.language})


def _has_weak_hits(call: Call, route: Route, asked: PluginRequest) -> bool:
    """They are told by the scores of the top hits, so only on the first page in the order of the scores."""
    given = {**asked.search_request, **call.params}
    if "sort" in given or "search_after" in given or str(given.get("from", 0)) != "0":
        return False
    window = window_of(Search(route.indices, call.params, asked.search_request), topic_params.parse(call.params), ())
    return weak_hits.can_be_told(window, window.text)


def _search(searches: SearchHandler, call: Call, route: Route, asked: PluginRequest) -> Exchange:
    """Take the path of any other search, so that `_topics` works in `search_request` too."""
    kept = call.without_params({*request.GET_PARAMS, "filter_path", "format", "topics"}.__contains__)
    path = "/" + call.path.lstrip("/").partition("/")[0] if route.indices else ""  # without Elasticsearch 7's type
    target = f"{path}/_search?{kept.query}{'&' if kept.query else ''}topics=false"
    search = responses.for_editing(replace(call, method="POST", target=target).as_json())
    body = Body.of(jsontext.dumps(asked.search_request))
    return searches.run(search, replace(route, kind=Kind.SEARCH), body, time.monotonic())


def _info(asked: PluginRequest, outcome: Outcome, searching: float, clustering: float) -> Object:
    seconds = {"search": searching, "clustering": clustering, "total": searching + clustering}
    return {
        "algorithm": outcome.algorithm,
        **{f"{name}-millis": str(round(value * 1000)) for name, value in seconds.items()},
        "max-hits": "" if asked.max_hits is None else str(asked.max_hits),
        "languages": ", ".join(outcome.top.languages) if outcome.top.hits else "",
        **{name: str(value) for name, value in outcome.summary().items()},
    }
