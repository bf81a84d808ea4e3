"""The keys of `_topics.all` on whole collections, and their cost: python -m bench.all_matches DATA [keys] [cost]

DATA holds `corpora/NAME.jsonl.xz`, with `id`, `title` and `body` on each line, and `searches/NAME.jsonl`, with a
`query` on each line. Only the searches that match 300 documents or more count.
"""

import argparse
import contextlib
import json
import lzma
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import psutil

from sidecar.commands.demo.opensearch import opensearch
from tests.support import corpus
from tests.support.all_matches import ALL, facet, key, narrowed, phrase, total
from tests.support.http import Server
from tests.support.searches import counts
from tests.support.sidecar import serving

FEWEST_MATCHES = 300
ROUNDS = 300


@dataclass(frozen=True)
class Collection:
    name: str
    documents: dict[str, dict[str, str]]
    searches: list[str]


@dataclass(frozen=True)
class Row:
    agrees: bool  # each count is its click, and the cluster's own count of the phrase
    cover: float
    largest: float
    drills: list[bool]  # for each key: a click gives two new keys and keeps its own


def collections(folder, pattern="*"):
    """Those that have searches."""
    for path in sorted((folder / "corpora").glob(f"{pattern}.jsonl.xz")):
        name = path.name.partition(".")[0]
        if not (folder / "searches" / f"{name}.jsonl").exists():
            continue
        with lzma.open(path, "rt", encoding="utf8") as file:
            documents = {doc["id"]: {"title": doc["title"], "body": doc["body"]} for doc in map(json.loads, file)}
        with (folder / "searches" / f"{name}.jsonl").open(encoding="utf8") as file:
            yield Collection(name, documents, [json.loads(line)["query"] for line in file])


def indexed(cluster, documents, analyzer):
    text = {"type": "text", "analyzer": analyzer}
    return corpus.indexed(cluster, documents, {"properties": {"title": text, "body": text}}, "bench")


def match(words):
    return {"multi_match": {"query": words, "fields": ["title", "body"]}}


def judge(cluster, sidecar, index, words, show):
    query = match(words)
    matches, found = total(cluster, index, query), counts(facet(sidecar, index, query))
    agrees, drills = True, []
    if show:
        print(f"  {words} ({matches}): {', '.join(f'{text} {count}' for text, count in found.items())}")
    for text, count in found.items():
        clicked = narrowed(key(text), query=query)
        asked_directly = total(cluster, index, narrowed(phrase(text), query=query))
        agrees &= count == total(sidecar, index, clicked) == asked_directly
        inside = counts(facet(sidecar, index, clicked))
        drills.append(inside.get(text) == count and len(inside.keys() - found.keys()) >= 2)
        if show and len(drills) == 1:
            print(f"      inside {text}: {', '.join(one for one in inside if one != text)}")
    covered = total(sidecar, index, narrowed({"terms": {ALL: list(found)}}, query=query))
    return Row(agrees, covered / matches, max(found.values(), default=0) / matches, drills)


def summary(name, rows):
    largest, drills = [row.largest for row in rows], [one for row in rows for one in row.drills]
    print(
        f"{name:10} {len(rows):3} searches | count is click {sum(row.agrees for row in rows):3}"
        f" | cover, median {median(row.cover for row in rows):.2f}"
        f" | largest key, median {median(largest):.2f}, most {max(largest):.2f}"
        f" | drills down: largest key {mean(any(row.drills[:1]) for row in rows):.0%}, any key {mean(drills):.0%}"
    )


def keys(cluster, options):
    every = []
    with serving(cluster.url, "--workers", 1, "--budget", 30) as sidecar:
        for one in collections(options.data):
            with indexed(cluster, one.documents, options.analyzer) as index:
                broad = [words for words in one.searches if total(cluster, index, match(words)) >= FEWEST_MATCHES]
                rows = [judge(cluster, sidecar, index, words, options.show) for words in broad]
            summary(one.name, rows)
            every += rows
    summary("all", every)


def cost(cluster, options):
    """On the largest collection, and on a tenth of it. Nothing is remembered or cached but the lookup of fields."""
    largest = max(collections(options.data), key=lambda one: len(one.documents))
    tenth = dict(list(largest.documents.items())[::10])
    with (
        serving(cluster.url, "--workers", 1, "--reuse", 0, "--cache", 0) as sidecar,
        indexed(cluster, tenth, options.analyzer) as small,
        indexed(cluster, largest.documents, options.analyzer) as large,
    ):
        broad = [query for query in map(match, largest.searches) if total(cluster, small, query) >= 140]
        for index in (small, large):
            _choosing(cluster, sidecar, index, [{"match_all": {}}, *broad])
        _selecting(cluster, sidecar, large, broad[0])


def _choosing(cluster, sidecar, index, queries):
    [worker] = psutil.Process(sidecar.process.pid).children()
    for query in queries * 10:  # until the JVM is warm
        facet(sidecar, index, query)
    before = sum(worker.cpu_times()[:2])
    times = [_ms(facet, sidecar, index, query) for query in queries * 20]
    own = (sum(worker.cpu_times()[:2]) - before) * 1000 / len(times)
    matches = median(total(cluster, index, query) for query in queries)
    print(f"new keys, {matches:,.0f} matches: {own:.1f} ms of the sidecar's CPU, in a search of {median(times):.0f} ms")


def _selecting(cluster, sidecar, index, query):
    text = next(iter(counts(facet(sidecar, index, query))))
    path, ours, theirs = f"/{index}/_search", narrowed(key(text), query=query), narrowed(phrase(text), query=query)
    pairs = [
        (_ms(sidecar.post, path, {"query": ours}), _ms(cluster.post, path, {"query": theirs})) for _ in range(ROUNDS)
    ]
    through, direct = map(median, zip(*pairs, strict=True))
    print(f"a selection: {through - direct:.1f} ms added to the cluster's {direct:.1f} ms")


def _ms(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - started) * 1000


def main():
    cases = {"keys": keys, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="keys or cost; by default both")
    parser.add_argument("--analyzer", default="english")
    parser.add_argument("--cluster", help="the URL of a throw-away cluster, to use in place of a new one")
    parser.add_argument("--show", action="store_true", help="print each search's keys")
    options = parser.parse_args()
    if unknown := set(options.cases) - cases.keys():
        parser.error(f"no such case: {', '.join(unknown)}")
    with contextlib.nullcontext(options.cluster) if options.cluster else opensearch() as url:
        for name in options.cases or cases:
            cases[name](Server(url), options)


if __name__ == "__main__":
    main()
