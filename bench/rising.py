"""Plants spikes in collections, and asks `significant_terms` what rose: python -m bench.rising DATA

DATA holds `corpora/NAME.jsonl.xz`, with `id`, `title` and `body` on each line. For each spike, all the documents that
hold one phrase are put in a week of their own, with enough random others to make them a set share of it. A document
has a date in each week that it was drawn for, so one index serves every spike. The background is the whole index.
"""

import argparse
import contextlib
import json
import lzma
import random
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from statistics import mean, median

import psutil

import clustering
from sidecar.commands.demo.opensearch import opensearch
from tests.support import corpus
from tests.support.all_matches import ALL, key, narrowed, phrase
from tests.support.http import Server
from tests.support.searches import NDJSON, lines
from tests.support.sidecar import serving

PLACES = {0.05: 5, 0.02: 10}  # a spike with this share of its week must be among so many keys
WEEK_SIZES = range(500, 2001)

_TEXT = {"type": "text", "analyzer": "english"}
_COPIED = {**_TEXT, "copy_to": "both"}  # `significant_text` takes one field
MAPPINGS = {"properties": {"title": _COPIED, "body": _COPIED, "both": _TEXT, "date": {"type": "date"}}}

# One or two words of a title name something if they follow an article or a preposition, and end their clause.
_SMALL = "the|an?|of|in|for|with|on|from|by|and|or|to|as|at|when|after|not|its|this|that|one"
_SMALL += "|is|are|was|has|does|can|will|should"
_WORD = rf"(?!(?:{_SMALL})\b)[a-z]{{3,}}"
_NAME = re.compile(rf"\b(?:the|an?|of|in|for|with|on) ({_WORD}(?: {_WORD})?)(?=$|[.,:;](?!\w)| (?:{_SMALL})\b)")


@dataclass(frozen=True)
class Spike:
    phrase: str
    share: float
    holders: frozenset[str]
    members: frozenset[str]  # of its week
    monday: date

    @property
    def week(self):
        return {"range": {"date": {"gte": str(self.monday), "lt": str(self.monday + timedelta(7))}}}


def plant(cluster, index, documents, count, chance):
    said = Counter(name for one in documents.values() for name in set(_NAME.findall(one["title"].lower())))
    names, spikes = sorted(name for name, times in said.items() if times >= 2), []
    for share in PLACES:
        wanted = len(spikes) + count
        for name in chance.sample(names, len(names)):
            search = {"query": phrase(name), "size": round(share * WEEK_SIZES.stop) + 1, "_source": False}
            holders = frozenset(hit["_id"] for hit in cluster.json(f"/{index}/_search", search)["hits"]["hits"])
            if (size := round(len(holders) / share)) in WEEK_SIZES:
                members = holders.union(chance.sample(sorted(documents.keys() - holders), size - len(holders)))
                spikes.append(Spike(name, share, holders, members, date(2020, 1, 6) + timedelta(weeks=len(spikes))))
            if len(spikes) == wanted:
                break
    return spikes


def dated(documents, spikes, chance):
    return {
        id_: {**one, "date": [str(s.monday + timedelta(chance.randrange(7))) for s in spikes if id_ in s.members]}
        for id_, one in documents.items()
    }


def totals(server, index, queries):
    searches = [part for query in queries for part in ({}, {"query": query, "size": 0, "track_total_hits": True})]
    reply = server.post(f"/{index}/_msearch", body=lines(*searches), headers=NDJSON).json() if queries else {}
    return [one["hits"]["total"]["value"] for one in reply.get("responses", ())]


def is_found(cluster, index, spike, buckets, meaning):
    """By a key that holds most of the spike's documents, and at most as many others that week."""
    first = buckets[: PLACES[spike.share]]
    inside = totals(cluster, index, [narrowed(meaning(one["key"]), query=phrase(spike.phrase)) for one in first])
    return any(
        2 * held > len(spike.holders) and one["doc_count"] <= 2 * held for one, held in zip(first, inside, strict=True)
    )


def ask(server, index, spike, aggregation):
    started = time.perf_counter()
    reply = server.json(f"/{index}/_search", {"size": 0, "query": spike.week, "aggs": {"r": aggregation}})
    return reply["aggregations"]["r"]["buckets"], (time.perf_counter() - started) * 1000


def ours(cluster, sidecar, index, spike):
    buckets, ms = ask(sidecar, index, spike, {"significant_terms": {"field": ALL}})
    clicks = totals(sidecar, index, [narrowed(key(one["key"]), query=spike.week) for one in buckets])
    everywhere = totals(cluster, index, [phrase(one["key"]) for one in buckets])
    is_exact = [(one["doc_count"], one["bg_count"]) for one in buckets] == list(zip(clicks, everywhere, strict=True))
    return buckets, ms, is_found(cluster, index, spike, buckets, phrase), is_exact


def theirs(cluster, index, spike):
    buckets, ms = ask(
        cluster, index, spike, {"significant_text": {"field": "both", "source_fields": ["title", "body"]}}
    )
    return buckets, ms, is_found(cluster, index, spike, buckets, lambda stem: {"term": {"both": stem}}), None


def report(name, way, spikes, judge, show):
    rows = [(spike, *judge(spike)) for spike in spikes]
    for spike, buckets, _, found, _ in rows if show else ():
        listed = ", ".join(f"{one['key']} {one['doc_count']}/{one['bg_count']}" for one in buckets)
        print(f"  {'found ' if found else 'MISSED'} {spike.phrase} {len(spike.holders)}/{len(spike.members)}: {listed}")
    shares = (f"{share:.0%} spikes {mean(row[3] for row in rows if row[0].share == share):4.0%}" for share in PLACES)
    exact = "" if rows[0][4] is None else f" | exact counts {sum(row[4] for row in rows)} of {len(rows)}"
    keys, ms = mean(len(row[1]) for row in rows), median(row[2] for row in rows)
    print(f"{name:8} {way:17} | {' | '.join(shares)} | {keys:4.1f} keys | {ms:4.0f} ms{exact}", flush=True)


def run(cluster, name, options):
    with lzma.open(options.data / "corpora" / f"{name}.jsonl.xz", "rt", encoding="utf8") as file:
        documents = {one["id"]: {"title": one["title"], "body": one["body"]} for one in map(json.loads, file)}
    chance = random.Random(options.seed)
    with corpus.indexed(cluster, documents, MAPPINGS, "bench") as index:
        spikes = plant(cluster, index, documents, options.phrases, chance)
    with (
        corpus.indexed(cluster, dated(documents, spikes, chance), MAPPINGS, "bench") as index,
        tempfile.TemporaryDirectory() as folder,
    ):
        hits = [clustering.Hit(one["title"], one["body"]) for one in documents.values()]
        clustering.learn(hits).named(index).save(profile := Path(folder, "profile"))
        for way, flags in {"with a profile": ["--profile", profile], "without": []}.items():
            with serving(
                cluster.url, "--workers", 1, "--fields", "title,body", "--budget", options.budget, *flags
            ) as sidecar:
                report(name, way, spikes, lambda spike: ours(cluster, sidecar, index, spike), options.show)
                [worker] = psutil.Process(sidecar.process.pid).children()
                print(f"{'':26} | the sidecar's CPU: {sum(worker.cpu_times()[:2]) * 1000 / len(spikes):.0f} ms a week")
        report(name, "significant_text", spikes, lambda spike: theirs(cluster, index, spike), options.show)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=["jira", "ohsumed"], metavar="NAME")
    parser.add_argument("--phrases", type=int, default=15, help="for each collection and share")
    parser.add_argument("--budget", type=float, default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cluster", help="the URL of a throw-away cluster, to use in place of a new one")
    parser.add_argument("--show", action="store_true", help="print each week's keys")
    options = parser.parse_args()
    with contextlib.nullcontext(options.cluster) if options.cluster else opensearch() as url:
        for name in options.names:
            run(Server(url), name, options)


if __name__ == "__main__":
    main()
