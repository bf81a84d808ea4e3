"""Requests on `_topics.all`, and an index with more matches than a window holds."""

from tests.support import corpus
from tests.support.searches import JAGUAR, counts

ALL = "_topics.all"
KEYS = {"t": {"terms": {"field": ALL}}}
MATCHES = 723  # of `many_documents`, for `jaguar`


def many_documents():
    return corpus.documents(cars=300, cats=240, mac=180)


def key(text):
    return {"term": {ALL: text}}


def phrase(text, fields=("title", "body")):
    """What a key means, as the cluster itself is asked."""
    return {"multi_match": {"type": "phrase", "query": text, "fields": list(fields)}}


def narrowed(*filters, query=JAGUAR):
    return {"bool": {"must": query, "filter": list(filters)}}


def total(server, index, query, params="", **options):
    body = {"query": query, "size": 0, "track_total_hits": True}
    return server.json(f"/{index}/_search?{params}", body, **options)["hits"]["total"]["value"]


def facet(server, index, query=JAGUAR, params="", terms=None, headers=None, **body):
    aggs = {"t": {"terms": {"field": ALL, **(terms or {})}}}
    reply = server.json(f"/{index}/_search?{params}", {"query": query, "aggs": aggs, **body}, headers=headers)
    return reply["aggregations"]["t"]


def counted_and_clicked(server, index, query=JAGUAR, params=""):
    """The facet's counts, once each has been compared with its click."""
    found = counts(facet(server, index, query, params))
    assert found == {text: total(server, index, narrowed(key(text), query=query), params) for text in found}
    return found
