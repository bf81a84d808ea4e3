"""Measures what `significant_terms` finds, and what it wrongly finds: python -m bench.rising DATA

DATA holds `corpora/NAME.jsonl.xz`, with `id`, `title` and `body` on each line. The background is the whole index.

- Spikes: all the documents that hold one phrase are put in a week of their own, with enough random others to make them
  a set share of it. A document has a date in each week that it was drawn for, so one index serves every spike.
- Panels: ten of those weeks are asked for in one `_msearch`, and then as ten searches at once.
- Quiet weeks: 8,000 documents get random dates over a year, so any key is a false alarm.

The exit code is 1 if a figure misses its target.
"""

import argparse
import contextlib
import json
import lzma
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from statistics import mean, median

import clustering
from bench.caller import cpu_seconds
from clustering.text import abbreviations
from sidecar.commands.demo.opensearch import opensearch
from tests.support import corpus
from tests.support.all_matches import ALL, key, narrowed, phrase
from tests.support.http import Server
from tests.support.searches import NDJSON, lines
from tests.support.sidecar import serving

PLACES = {0.05: 5, 0.02: 10}  # a spike with this share of its week must be among so many keys
WEEK_SIZES = range(500, 2001)
FIRST_MONDAY = date(2020, 1, 6)
PANELS = 10
QUIET_DOCUMENTS, QUIET_WEEKS = 8000, 40

# Shares of the trials.
LEAST_FOUND = {0.05: 28 / 30, 0.02: 24 / 30}
MOST_FALSE_ALARMS = 2 / 40

RISING = {"significant_terms": {"field": ALL}}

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
        return week_of(self.monday)


def week_of(monday):
    return {"range": {"date": {"gte": str(monday), "lt": str(monday + timedelta(7))}}}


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
                spikes.append(Spike(name, share, holders, members, FIRST_MONDAY + timedelta(weeks=len(spikes))))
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


def meaning_of(text):
    """The query for a key, without the sidecar."""
    return {"bool": {"should": list(map(phrase, abbreviations.phrases_of(text)))}}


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
    buckets, ms = ask(sidecar, index, spike, RISING)
    clicks = totals(sidecar, index, [narrowed(key(one["key"]), query=spike.week) for one in buckets])
    everywhere = totals(cluster, index, [meaning_of(one["key"]) for one in buckets])
    is_exact = [(one["doc_count"], one["bg_count"]) for one in buckets] == list(zip(clicks, everywhere, strict=True))
    return buckets, ms, is_found(cluster, index, spike, buckets, meaning_of), is_exact


def theirs(cluster, index, spike):
    buckets, ms = ask(
        cluster, index, spike, {"significant_text": {"field": "both", "source_fields": ["title", "body"]}}
    )
    return buckets, ms, is_found(cluster, index, spike, buckets, lambda stem: {"term": {"both": stem}}), None


def listed(buckets):
    return ", ".join(f"{one['key']} {one['doc_count']}/{one['bg_count']}" for one in buckets)


def report(name, way, spikes, judge, show):
    """Prints how many spikes were found, and returns whether that meets the targets."""
    rows = [(spike, *judge(spike)) for spike in spikes]
    for spike, buckets, _, found, _ in rows if show else ():
        sizes = f"{len(spike.holders)}/{len(spike.members)}"
        print(f"  {'found ' if found else 'MISSED'} {spike.phrase} {sizes}: {listed(buckets)}")
    found = {share: [row[3] for row in rows if row[0].share == share] for share in PLACES}
    shares = (f"{share:.0%} spikes {sum(each)} of {len(each)}" for share, each in found.items())
    exact = "" if rows[0][4] is None else f" | exact counts {sum(row[4] for row in rows)} of {len(rows)}"
    keys, ms = mean(len(row[1]) for row in rows), median(row[2] for row in rows)
    print(f"{name:8} {way:17} | {' | '.join(shares)} | {keys:4.1f} keys | {ms:4.0f} ms{exact}", flush=True)
    return all(mean(found[share]) >= least for share, least in LEAST_FOUND.items())


def in_one_request(sidecar, index, searches):
    body = lines(*(part for search in searches for part in ({}, search)))
    return sidecar.post(f"/{index}/_msearch", body=body, headers=NDJSON).json()["responses"]


def side_by_side(sidecar, index, searches):
    with ThreadPoolExecutor(len(searches)) as browser:
        return list(browser.map(lambda search: sidecar.json(f"/{index}/_search", search), searches))


def panels(cluster, sidecar, index, spikes, send):
    """Prints how many panels of a dashboard found their spike of 5%, and returns whether all did."""
    spikes = [spike for spike in spikes if spike.share == 0.05][:PANELS]
    started = time.perf_counter()
    replies = send(sidecar, index, [{"size": 0, "query": spike.week, "aggs": {"r": RISING}} for spike in spikes])
    ms = (time.perf_counter() - started) * 1000
    results = [reply["aggregations"]["r"] for reply in replies]
    found = sum(
        is_found(cluster, index, spike, one["buckets"], meaning_of) for spike, one in zip(spikes, results, strict=True)
    )
    statuses = dict(Counter(one["meta"]["topics"]["status"] for one in results))
    way = send.__name__.replace("_", " ")
    print(f"{'':26} | panels {way} {found} of {len(spikes)} | {ms:4.0f} ms | {statuses}", flush=True)
    return found == len(spikes)


def quiet_weeks(cluster, name, documents, chance, options):
    """Prints in how many weeks of random dates something rose, and returns whether that meets the target."""
    ids = chance.sample(sorted(documents), min(QUIET_DOCUMENTS, len(documents)))
    year = {id_: {**documents[id_], "date": str(FIRST_MONDAY + timedelta(chance.randrange(364)))} for id_ in ids}
    with corpus.indexed(cluster, year, MAPPINGS, "bench") as index, started_for(cluster, options) as sidecar:
        weeks = [week_of(FIRST_MONDAY + timedelta(weeks=week)) for week in range(QUIET_WEEKS)]
        replies = [sidecar.json(f"/{index}/_search", {"size": 0, "query": one, "aggs": {"r": RISING}}) for one in weeks]
    results = [reply["aggregations"]["r"] for reply in replies]
    alarms = [one["buckets"] for one in results if one["buckets"]]
    unanswered = sum(one["meta"]["topics"]["status"] not in ("complete", "capped") for one in results)
    for buckets in alarms if options.show else ():
        print(f"  FALSE ALARM {listed(buckets)}")
    print(f"{name:8} {'quiet weeks':17} | something rose in {len(alarms)} of {QUIET_WEEKS} | {unanswered} unanswered")
    return len(alarms) + unanswered <= MOST_FALSE_ALARMS * QUIET_WEEKS


def started_for(cluster, options, *flags):
    """A sidecar that remembers nothing, so that the panels cost what new ones do."""
    forgetful = ("--reuse", 0, "--cache", 0)
    return serving(
        cluster.url, "--workers", 1, "--fields", "title,body", "--budget", options.budget, *forgetful, *flags
    )


def run(cluster, name, options):
    """Whether every figure meets its target."""
    with lzma.open(options.data / "corpora" / f"{name}.jsonl.xz", "rt", encoding="utf8") as file:
        documents = {one["id"]: {"title": one.get("title", ""), "body": one["body"]} for one in map(json.loads, file)}
    chance = random.Random(options.seed)
    with corpus.indexed(cluster, documents, MAPPINGS, "bench") as index:
        spikes = plant(cluster, index, documents, options.phrases, chance)
    met = []
    with (
        corpus.indexed(cluster, dated(documents, spikes, chance), MAPPINGS, "bench") as index,
        tempfile.TemporaryDirectory() as folder,
    ):
        hits = [clustering.Hit(one["title"], one["body"]) for one in documents.values()]
        clustering.learn(hits).named(index).save(profile := Path(folder, "profile"))
        for way, flags in {"with a profile": ["--profile", profile], "without": []}.items():
            with started_for(cluster, options, *flags) as sidecar:
                before = cpu_seconds(sidecar)
                met.append(report(name, way, spikes, lambda spike: ours(cluster, sidecar, index, spike), options.show))
                print(
                    f"{'':26} | the sidecar's CPU: {(cpu_seconds(sidecar) - before) * 1000 / len(spikes):.0f} ms a week"
                )
                met += [panels(cluster, sidecar, index, spikes, send) for send in (in_one_request, side_by_side)]
        report(name, "significant_text", spikes, lambda spike: theirs(cluster, index, spike), options.show)
    return quiet_weeks(cluster, name, documents, chance, options) and all(met)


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
        met = [run(Server(url), name, options) for name in options.names]
    sys.exit(None if all(met) else "a figure missed its target")


if __name__ == "__main__":
    main()
