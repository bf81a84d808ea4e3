"""The graded labels of both facets, through a real sidecar: python -m bench.labels [DATA] [--lists FILE]

Run `bench.fit` first. Each collection is served with the ranker that was fitted without it. Figures are means over the
searches, of the first ten buckets. Short searches need every word, and questions any word.

good      the share of the graded labels that are great or good
great     how many labels are great
keys      how many buckets there are
ungraded  the share of the labels that have no grade. `bench.grading` makes sheets of those from `--lists`
held      short: the share of the matches that are in a bucket (for `_topics`, of the top 100)
          questions: that share of the first ten hits
"""

import contextlib
import json
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from bench import fit, graded, windows
from bench.graded import Collection, Search
from clustering import Profile
from clustering.labels import ranker
from sidecar.commands.demo.opensearch import opensearch
from tests.support.sidecar import Sidecar, serving

# A field, and whether the sidecar has a profile.
SETUPS = (("_topics.all", True), ("_topics.all", False), ("_topics", True))
COLUMNS = ("good", "great", "keys", "ungraded", "held")


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--lists", type=click.Path(path_type=Path), help="Write each search's hits, labels and grades here.")
@click.option("--only", help="The families of collections to measure, with commas.")
@click.option("--cluster", "url", help="A throw-away OpenSearch that is running, in place of a new one.")
def main(data: Path | None, lists: Path | None, only: str | None, url: str | None) -> None:
    collections = [one for one in graded.collections(data) if one.is_indexed]
    rows = []
    with contextlib.nullcontext(url) if url else opensearch() as url:
        for family in only.split(",") if only else sorted({one.family for one in collections}):
            rows += measure([one for one in collections if one.family == family], url)
    report(rows)
    rated = [row for row in rows if row["confidence"] is not None]  # the keys of log lines are not
    report_confidence([row for row in rated if row["field"] == "_topics.all" and "good" in row["figures"]])
    if lists:
        lists.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf8")


def measure(family: list[Collection], url: str) -> list[dict]:
    """A row for each search and setup. The profile serves each index only under its own name, not under its alias."""
    profile, rows = windows.CACHE / "family.profile", []
    for collection in family:
        collection.index(url)
    Profile.save_all([windows.profile(one).named(one.name) for one in family], profile)
    environment = {ranker.VARIABLE: str(fit.left_out_path(family[0].family))}
    with serving(url, "--workers", 1, "--budget", 30, "--profile", profile, env=environment) as sidecar:
        for collection in family:
            sidecar.json(
                "/_aliases", {"actions": [{"add": {"index": collection.name, "alias": f"bare-{collection.name}"}}]}
            )
            searches = [search for search in collection.searches if search.kind != "others"]
            rows += [_run(sidecar, collection, search, *setup) for setup in SETUPS for search in searches]
    return rows


def report(rows: list[dict]) -> None:
    print(f"{'':40}", *(f"{column:>8}" for column in COLUMNS))
    for field, has_profile in SETUPS:
        print(f"{field}, {'with a' if has_profile else 'no'} profile")
        own = [row for row in rows if (row["field"], row["profile"]) == (field, has_profile)]
        for index in [*sorted({row["index"] for row in own}), "all"]:
            for kind in ("short", "questions"):
                figures = [row["figures"] for row in own if row["kind"] == kind and index in (row["index"], "all")]
                means = (fmean([one[column] for one in figures if column in one] or [np.nan]) for column in COLUMNS)
                print(f"  {index + ', ' + kind:38}", *(f"{mean:8.2f}" for mean in means))


def report_confidence(rows: list[dict]) -> None:
    """The lists by fifths of their confidence. The last column is the share that is in the worst fifth by labels."""
    confidence, good = np.array([(row["confidence"], row["figures"]["good"]) for row in rows]).T
    is_worst = good <= np.quantile(good, 0.2)
    print(f"\n{'confidence':>14}{'mean':>6}{'good':>6}{'worst':>6}")
    for fifth in np.array_split(np.argsort(confidence, kind="stable"), 5):
        span = f"{confidence[fifth].min():.2f} to {confidence[fifth].max():.2f}"
        print(f"{span:>14}{confidence[fifth].mean():6.2f}{good[fifth].mean():6.2f}{is_worst[fifth].mean():6.2f}")


def _run(sidecar: Sidecar, collection: Collection, search: Search, field: str, has_profile: bool) -> dict:
    def ask(**body: object) -> dict:
        path = f"/{'' if has_profile else 'bare-'}{collection.name}/_search?topics=false"
        return sidecar.json(path, {"query": search.query, "track_total_hits": True, **body})

    reply = ask(aggs={"t": {"terms": {"field": field}}})
    facet, hits = reply["aggregations"]["t"], reply["hits"]
    labels = [bucket["key"] for bucket in facet["buckets"]]
    grades, held = list(map(search.grade, labels)), 0.0
    if labels:
        clicked = ask(post_filter={"terms": {field: labels}}, _source=False)["hits"]
        if search.kind == "short":
            matches = hits["total"]["value"]
            held = clicked["total"]["value"] / (min(matches, 100) if field == "_topics" else matches)
        else:
            first = {hit["_id"] for hit in hits["hits"]}
            held = len(first & {hit["_id"] for hit in clicked["hits"]}) / len(first)
    texts = (f"{hit['_source']['title']} | {hit['_source']['body']}" for hit in hits["hits"][:5])
    return {
        "index": collection.name,
        "words": search.words,
        "kind": search.kind,
        "field": field,
        "profile": has_profile,
        "hits": [" ".join(text.split())[:200] for text in texts],
        "labels": labels,
        "grades": grades,
        "confidence": facet["meta"]["topics"].get("confidence"),
        "figures": graded.figures(grades) | {"held": held},
    }


if __name__ == "__main__":
    main()
