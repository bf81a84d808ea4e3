"""Pieces of requests, and ways to read replies."""

import json

JAGUAR = {"multi_match": {"query": "jaguar", "fields": ["title", "body"]}}
FACET = {"t": {"terms": {"field": "_topics", "size": 50}}}
JSON = {"Content-Type": "application/json"}
NDJSON = {"Content-Type": "application/x-ndjson"}


def topic(key):
    return {"term": {"_topics": key}}


def selecting(key, query=JAGUAR):
    return {"query": {"bool": {"must": query, "filter": topic(key)}}, "size": 200}


def lines(*documents):
    return "".join(f"{json.dumps(document)}\n" for document in documents).encode()


def ids(reply):
    return [hit["_id"] for hit in reply["hits"]["hits"]]


def members(bucket):
    return {hit["_id"] for hit in bucket["hits"]}


def groups(reply):
    """Each top-level topic's key and ids."""
    return {bucket["key"]: members(bucket) for bucket in reply["topics"]["buckets"]}


def counts(result):
    return {bucket["key"]: bucket["doc_count"] for bucket in result["buckets"]}


def without(document, *keys):
    return {key: value for key, value in document.items() if key not in keys}


def error_of(reply):
    """The status and reason of an error in OpenSearch's envelope."""
    envelope = reply.json()
    assert envelope["status"] == reply.status
    assert envelope["error"]["root_cause"][0]["type"]
    return reply.status, envelope["error"]["reason"]


def point_in_time(server, index):
    """A search's `pit`, opened in OpenSearch's way or else in Elasticsearch's."""
    opened = server.post(f"/{index}/_search/point_in_time?keep_alive=1m")
    if opened.status == 200:
        return {"id": opened.json()["pit_id"]}
    return {"id": server.json(f"/{index}/_pit?keep_alive=1m")["id"]}
