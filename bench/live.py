"""Both facets through a real sidecar, on whole collections: python -m bench.live DATA [--heaps] [--cost]

DATA holds `corpora/NAME.jsonl.xz`, with `id`, `title`, `body` and perhaps `tags` on each line, and `live/NAME.json`.
That has the `language`, `short` searches (every word required), `long` ones (questions, any word suffices), and either
a list of `poor` labels or `tagged`. The first ten buckets count, less those that only repeat the search.

poor   Short searches: the share of the labels that are on the list of dull or broken ones.
named  Short: the share of the labels that people chose as a tag for a tenth of the label's hits, and for two.
cover  Short: the share of the matches that are in a bucket. For `_topics`, of the top 100.
keys   Short: the number of buckets. `offered` is the same for the questions.
stray  Questions: the share of the labels whose first three hits are less than .6 as near to the question in meaning
       as the search's first ten.
apt    Questions: the share of the labels that two of the first twenty hits hold, at three times the index's rate.
reach  Questions: the share of the first ten hits that are in a bucket.
"""

import argparse
import contextlib
import json
import lzma
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import psutil
from sklearn.cluster import KMeans

from bench import judge
from bench.facet_measures import _stems
from clustering import Hit, Profile
from clustering.profile import learning
from sidecar.commands.demo.opensearch import opensearch
from tests.support import corpus
from tests.support.all_matches import ALL, key
from tests.support.http import Server
from tests.support.sidecar import ANTFACETS, serving

MEASURES = ("poor", "named", "cover", "keys", "offered", "stray", "apt", "reach")
ANALYZERS = {"en": "english", "de": "german"}


@dataclass(frozen=True)
class Suite:
    index: str
    about: dict
    documents: dict[str, dict]

    def words(self, text):
        return _stems(text, self.about["language"])[1]


class Search:
    def __init__(self, sidecar, suite, field, words, operator):
        self._sidecar, self._suite, self._field, self._words = sidecar, suite, field, words
        self._query = {"multi_match": {"query": words, "fields": ["title", "body"], "operator": operator}}
        facet = self._ask(size=0, aggs={"t": {"terms": {"field": field}}})["aggregations"]["t"]
        if facet["meta"]["topics"]["status"] != "complete":
            raise SystemExit(f"{words}: {facet['meta']['topics']}")
        self.labels = [bucket["key"] for bucket in facet["buckets"] if self._own(bucket["key"])]

    def short(self):
        about, matches = self._suite.about, self._hits(None, 0)[0]
        covered = self._hits(self.labels, 0)[0]
        row = {"keys": len(self.labels), "cover": covered / (matches if self._field == ALL else min(matches, 100))}
        if self.labels and (poor := {one.removesuffix("s") for one in about.get("poor", ())}):
            row["poor"] = fmean(label.lower().removesuffix("s") in poor for label in self.labels)
        if about.get("tagged"):
            row["named"] = fmean(list(map(self._is_a_tag, self.labels)) or [0])
        return row

    def long(self):
        if not self.labels:
            return {"offered": 0, "apt": 0, "reach": 0}
        first = self._hits(None, 20)[1]
        return {
            "offered": len(self.labels),
            "stray": fmean(self._near(self._hits([one], 3)[1]) < 0.6 * self._near(first[:10]) for one in self.labels),
            "apt": fmean(self._is_apt(label, first) for label in self.labels),
            "reach": len(set(self._hits(self.labels, 10)[1]) & set(first[:10])) / len(first[:10]),
        }

    def _ask(self, **body):
        body = {"query": self._query, "track_total_hits": True, "_source": False, **body}
        return self._sidecar.json(f"/{self._suite.index}/_search?topics=false", body)

    def _hits(self, labels, size):
        """Their number and the first ids, after a click on any of some labels."""
        hits = self._ask(size=size, **({} if labels is None else {"post_filter": {"terms": {self._field: labels}}}))
        return hits["hits"]["total"]["value"], [hit["_id"] for hit in hits["hits"]["hits"]]

    def _own(self, text):
        return self._suite.words(text) - self._suite.words(self._words)

    def _is_a_tag(self, label):
        tags = [self._suite.documents[one]["tags"] for one in self._hits([label], 100)[1]]
        return sum(self._own(label) in map(self._own, own) for own in tags) >= max(2, len(tags) / 10)

    def _near(self, ids):
        texts = [f"{(doc := self._suite.documents[one])['title']}. {doc['body'][:600]}" for one in ids]
        return fmean(float(judge.embed(self._words) @ judge.embed(text)) for text in texts)

    def _is_apt(self, label, first):
        def count(*filters):
            return self._sidecar.json(f"/{self._suite.index}/_count", {"query": {"bool": {"filter": filters}}})["count"]

        held = count(key(label), {"ids": {"values": first}})
        return held >= 2 and held / len(first) >= 3 * count(key(label)) / len(self._suite.documents)


@contextlib.contextmanager
def loaded(cluster, data):
    with contextlib.ExitStack() as stack:
        suites = {}
        for path in sorted((data / "live").glob("*.json")):
            about = json.loads(path.read_text("utf8"))
            with lzma.open(data / "corpora" / f"{path.stem}.jsonl.xz", "rt", encoding="utf8") as lines:
                documents = {str(one["id"]): one for one in map(json.loads, lines)}
            text = {"type": "text", "analyzer": ANALYZERS[about["language"]]}
            texts = {name: {"title": one["title"], "body": one["body"]} for name, one in documents.items()}
            index = stack.enter_context(corpus.indexed(cluster, texts, {"properties": {"title": text, "body": text}}))
            suites[path.stem] = Suite(index, about, documents)
        yield suites


def score(sidecar, suites, field, title, show, kinds=("short", "long")):
    by_suite = {}
    for name, suite in suites.items():
        rows = []
        for kind in kinds:
            for words in suite.about.get(kind, ()):
                search = Search(sidecar, suite, field, words, "and" if kind == "short" else "or")
                rows.append(search.short() if kind == "short" else search.long())
                if show:
                    print(f"    {words}: {', '.join(search.labels)}")
        by_suite[name] = _means(rows)
    for name, row in (*(by_suite.items() if show else ()), (f"{field}, {title}", _means(by_suite.values()))):
        print(f"{name:32}", *(f"{measure} {value:.2f}" for measure, value in row.items()), sep="  ", flush=True)


def _means(rows):
    return {name: fmean(values) for name in MEASURES if (values := [row[name] for row in rows if name in row])}


def k_means(vectors):
    return [KMeans(len(vectors) // 50, n_init=1, random_state=0).fit_predict(vectors)]


def at_random(vectors):
    """No heaps: all that is left of this sign is that it knows nothing."""
    return [np.random.default_rng(0).integers(len(vectors) // 50, size=len(vectors))]


def learn_with(sort, suites, path):
    parts = []
    for suite in suites.values():
        hits = [Hit(one["title"], one["body"]) for one in suite.documents.values()]
        parts.append(Profile(learning.learn(hits, None, (), lambda _: None, sort), suite.index))
    Profile.save_all(parts, path)


def cost(sidecars, suites):
    """The sidecars take turns, so that a busy machine slows both alike."""
    workers = [psutil.Process(one.process.pid).children()[0] for one in sidecars]
    searches = [(suite, words) for suite in suites.values() for words in suite.about["short"]]
    for field in (ALL, "_topics"):
        for rounds in (1, 3):  # the first warms up
            before = [sum(worker.cpu_times()[:2]) for worker in workers]
            for suite, words in searches * rounds:
                for sidecar in sidecars:
                    Search(sidecar, suite, field, words, "and")
        without, with_one = (sum(worker.cpu_times()[:2]) - then for worker, then in zip(workers, before, strict=True))
        print(f"{field}: with a profile, the sidecar's CPU for a search is {with_one / without:.2f} of that without")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--heaps", action="store_true", help="also learn with k-means' heaps, and with none")
    parser.add_argument("--cost", action="store_true", help="also measure what a profile adds to a search")
    parser.add_argument("--show", action="store_true", help="print each search's labels, and each suite's figures")
    parser.add_argument("--cluster", help="the URL of a throw-away cluster, to use in place of a new one")
    options = parser.parse_args()
    with (
        contextlib.nullcontext(options.cluster) if options.cluster else opensearch() as url,
        loaded(Server(url), options.data) as suites,
        tempfile.TemporaryDirectory() as folder,
    ):
        profile, flags = Path(folder, "profile"), (url, "--workers", 1, "--budget", 30)
        indices = [part for suite in suites.values() for part in ("--index", suite.index)]
        subprocess.run(
            [*ANTFACETS, "learn", "--upstream", url, *indices, "--output", profile], capture_output=True, check=True
        )
        for title, more in (("no profile", ()), ("a profile", ("--profile", profile))):
            with serving(*flags, *more) as sidecar:
                for field in (ALL, "_topics"):
                    score(sidecar, suites, field, title, options.show)
        if options.cost:
            flags += ("--cache", 0, "--reuse", 0)
            with serving(*flags) as plain, serving(*flags, "--profile", profile) as learned:
                cost([plain, learned], suites)
        for title, sort in (("k-means' heaps", k_means), ("no heaps", at_random)) if options.heaps else ():
            learn_with(sort, suites, profile)
            with serving(*flags, "--profile", profile) as sidecar:
                score(sidecar, suites, ALL, title, options.show, ["short"])


if __name__ == "__main__":
    main()
