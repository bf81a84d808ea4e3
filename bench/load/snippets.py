"""Topics from the sidecar's snippets beside topics from the cluster's highlights.

Both are judged on the same text, twice: on the whole documents, and on the highlights, which favours the highlighter.
"""

import contextlib
from statistics import mean

from bench import facet_measures
from bench.all_matches import collections, indexed, match
from bench.suites import Case
from clustering import Hit, Topic
from tests.support.kettles import Worker
from tests.support.sidecar import serving

WAYS = ("auto", "highlighter")
MEASURES = ("bits", "true", "cover")


def scores(cluster, sidecars, index, collection, words):
    """By the text that is judged, and the way."""
    search = {"query": match(words)}
    window = Worker(cluster, snippets="highlighter").fetch(index, search)
    place = {hit.id: number for number, hit in enumerate(window.ids)}
    documents = [collection.documents[hit.id] for hit in window.ids]
    texts = {"documents": [Hit(one["title"], one["body"]) for one in documents], "highlights": list(window.texts)}
    found = {}
    for way, sidecar in sidecars.items():
        buckets = sidecar.json(f"/{index}/_search", search)["topics"]["buckets"]
        topics = [Topic(one["key"], tuple(place[hit["_id"]] for hit in one["hits"]), one["score"]) for one in buckets]
        for judged, hits in texts.items():
            found[judged, way] = facet_measures.measure(Case(words, hits, {}, {}), topics)
    return found


def report(name, rows):
    for judged in ("documents", "highlights"):
        parts = []
        for measure in MEASURES:
            ours, theirs = (mean(row[judged, way].get(measure, 0) for row in rows) for way in WAYS)
            parts.append(f"{measure} {ours:.3f} against {theirs:.3f} ({ours / theirs - 1:+.1%})")
        print(f"snippets, {name}, {len(rows)} searches, judged on the {judged}: {', '.join(parts)}")


def snippets(cluster, options):
    with contextlib.ExitStack() as stack:
        sidecars = {
            way: stack.enter_context(serving(cluster.url, "--workers", 1, "--budget", 30, "--snippets", way))
            for way in WAYS
        }
        everything = []
        for collection in collections(options.data):
            with indexed(cluster, collection.documents, "english") as index:
                rows = [scores(cluster, sidecars, index, collection, words) for words in collection.searches]
            report(collection.name, rows)
            everything += rows
        report("all", everything)
        alone, both = (sidecars["auto"].metric("antfacets_snippets_total", way=way) for way in ("source", "both"))
        print(f"snippets: {alone:.0f} windows came from `_source` alone, and {both:.0f} asked for highlights too")
