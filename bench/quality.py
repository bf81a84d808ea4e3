"""How good the topics are, on ordinary searches and against people's groups.

python -m bench.quality DATA [--algorithm NAME] [--model M] [--without-ants] [--plot FILE]

`bench/facet_measures.py` and `bench/measures.py` define the measures.
"""

import contextlib
import math
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest import mock

import click
import numpy as np
from threadpoolctl import threadpool_limits

from bench import facet_measures, measures, suites
from bench.suites import Case
from clustering import ALGORITHMS, Hit, Result, cluster
from clustering.algorithms import ants

Cluster = Callable[[list[Hit], str], Result]
Rows = dict[str, list[dict[str, float]]]  # for each suite, the measures of each list

FACET = ("bits", "true", "whole", "apt", "ami", "cover", "giant", "steady")
GROUPS = ("ari", "f10", "label", "overlap")
STRAYS = 8

# Carrot2 4.8.6's Lingo with default settings on the same lists, for the plot.
LINGO_BITS = {"wikipedia": 1.33, "jira": 1.34, "ohsumed": 1.37, "tosdr": 1.42, "bestbuy": 1.84}
LINGO_ARI = {"ambient": 0.348, "moresque": 0.190, "stackoverflow": 0.325, "banking": 0.356, "turkish": 0.132}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="ants")
@click.option("--model", help="A model2vec folder or Hugging Face id.")
@click.option("--without-ants", "idle", is_flag=True, help="The ants leave each text in a heap of its own.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw bits and ARI beside Lingo's into this file.")
def main(data: Path, algorithm: str, model: str | None, idle: bool, plot: Path | None) -> None:
    run = partial(cluster, algorithm=algorithm, model=model, deadline=math.inf)
    loaded = {path: suites.read(path) for path in suites.paths(data)}
    searches = {path.stem: cases for path, cases in loaded.items() if suites.is_ordinary(path)}
    grouped = {path.stem: cases for path, cases in loaded.items() if not suites.is_ordinary(path)}
    with threadpool_limits(1), without_ants() if idle else contextlib.nullcontext():
        facets = {name: [as_facet(case, run) for case in cases] for name, cases in searches.items()}
        groups = {name: [as_groups(case, run) for case in cases] for name, cases in grouped.items()}
        report("searches", facets, FACET)
        report("people's groups", groups, GROUPS)
        if {"ambient", "banking"} <= grouped.keys():
            report_strays(grouped["banking"], grouped["ambient"], run)
    if plot:
        draw(facets | groups, plot)


def without_ants() -> contextlib.AbstractContextManager:
    return mock.patch.object(ants, "partition", lambda cosines, *_, **__: np.arange(len(cosines), dtype=np.int32))


def as_facet(case: Case, run: Cluster) -> dict[str, float]:
    topics, later = run(case.hits, case.query).topics, run(case.hits[:-2], case.query).topics
    return facet_measures.measure(case, topics) | {"steady": facet_measures.steadiness(topics, later)}


def as_groups(case: Case, run: Cluster) -> dict[str, float]:
    result = run(case.hits, case.query)
    overlaps = sum(len(topic.members) for topic in result.topics) + len(result.other) > len(case.hits)
    return measures.against_groups(case, result.topics) | {"overlap": overlaps}


def report(title: str, rows: Rows, keys: tuple[str, ...]) -> None:
    figures = {name: measures.means(own) for name, own in rows.items()}
    if english := [row for row in figures.values() if "bits" in row]:
        figures["English, mean"] = measures.means(english)
    print(f"\n{title:16}", *(f"{key:>7}" for key in keys))
    for name, row in figures.items():
        print(f"{name:16}", *(f"{row[key]:7.3f}" if key in row else " " * 7 for key in keys))


def report_strays(cases: list[Case], sources: list[Case], run: Cluster) -> None:
    rng, caught, placed = random.Random(0), [], []
    for case in cases:
        strays = [rng.choice(source.hits) for source in rng.sample(sources, STRAYS)]
        other = run(strays + case.hits, case.query).other
        caught.append(sum(i < STRAYS for i in other) / STRAYS)
        placed.append(1 - sum(i >= STRAYS for i in other) / len(case.hits))
    outcome = f"{fmean(caught):.1%} in other, {fmean(placed):.1%} of the rest placed"
    print(f"\n{STRAYS} ambient hits in a banking list: {outcome}")


def draw(rows: Rows, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    panels = {
        "Ordinary searches: bits gained by a click": ("bits", LINGO_BITS),
        "People's groups: adjusted Rand index": ("ari", LINGO_ARI),
    }
    for axes, (title, (key, lingo)) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        ours, places = [measures.means(rows[name])[key] for name in lingo], np.arange(len(lingo))
        axes.bar_label(axes.bar(places - 0.2, list(lingo.values()), 0.4, label="Lingo", color="#aab1b9"), fmt="%.2f")
        axes.bar_label(axes.bar(places + 0.2, ours, 0.4, label="antfacets", color="#b8430f"), fmt="%.2f")
        axes.set_xticks(places, list(lingo), fontsize=8)
        axes.set_title(title, fontsize=11, pad=12)
        axes.set_yticks([])
        axes.spines[["top", "right", "left"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    main()
