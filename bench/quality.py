"""Quality and speed of the clustering library, beside scikit-learn's TF-IDF and k-means.

python -m bench.quality DATA [--algorithm NAME] [--model M] [--plot FILE]
"""

import contextlib
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from statistics import fmean, median
from unittest import mock

import click
import numpy as np
import psutil
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from bench import measures, suites
from bench.suites import Case
from clustering import ALGORITHMS, MAX_CHARS, MAX_HITS, Hit, Result, cluster, warm_up
from clustering.algorithms import ants

Cluster = Callable[[list[Hit], str], Result]

# ARI of Carrot2 4.8.6 with default settings on the same lists, for the plot.
PEER_SUITES = ("ambient", "moresque", "stackoverflow", "banking", "turkish", "russian")
PEERS = {
    "Lingo": dict(zip(PEER_SUITES, (0.348, 0.190, 0.325, 0.356, 0.132, 0.018), strict=True)),
    "STC": dict(zip(PEER_SUITES, (0.427, 0.240, 0.586, 0.463, 0.166, 0.006), strict=True)),
}
COLOURS = ("#c3c8ce", "#7d8791", "#b8430f")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="ants")
@click.option("--model", help="A model2vec folder or Hugging Face id.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw ARI beside the peers' into this file.")
def main(data: Path, algorithm: str, model: str | None, plot: Path | None) -> None:
    loaded = {path.stem: suites.read(path) for path in sorted(data.glob("*.jsonl"))}
    if not loaded:
        raise click.UsageError(f"{data} has no *.jsonl files")
    warm_up(model)
    run = partial(cluster, algorithm=algorithm, model=model)
    with threadpool_limits(1):
        print(f"{'suite':14}{'ARI':>6}{'F10':>6}{'label':>6}{'overlap':>8}{'ms':>7}{'k-means':>8}{'ratio':>6}")
        aris = {name: report_suite(name, cases, run) for name, cases in loaded.items()}
        if {"ambient", "banking"} <= loaded.keys():
            report_strays(loaded["banking"], loaded["ambient"], run)
        for name in ("ambient", "moresque", "stackoverflow", "banking"):
            if name in loaded:
                report_long_lists(name, loaded[name], run)
        report_memory([case for cases in loaded.values() for case in cases], run)
    if plot:
        draw({**PEERS, algorithm: aris}, plot)


def without_ants() -> contextlib.AbstractContextManager:
    """Within this, the ants leave each text in a heap of its own."""
    return mock.patch.object(ants, "partition", lambda cosines, *_, **__: np.arange(len(cosines), dtype=np.int32))


def k_means(hits: list[Hit]) -> list[str]:
    """The yardstick: ten clusters, the best of three starts, each named by its heaviest term."""
    tf_idf = TfidfVectorizer(stop_words="english")
    weights = tf_idf.fit_transform([f"{hit.title} {hit.snippet}" for hit in hits])
    centres = KMeans(min(10, len(hits)), n_init=3, random_state=0).fit(weights).cluster_centers_
    return list(tf_idf.get_feature_names_out()[centres.argmax(axis=1)])


def race(cases: list[Case], run: Cluster) -> tuple[list[Result], str]:
    """Median CPU time of ours and of the yardstick, taking turns by ten lists so that a busy machine slows both."""
    results, ours, theirs = [], [], []
    for start in range(0, len(cases), 10):
        for case in cases[start : start + 10]:
            began = time.process_time()
            results.append(run(case.hits, case.query))
            ours.append(time.process_time() - began)
        for case in cases[start : start + 10]:
            began = time.process_time()
            k_means(case.hits)
            theirs.append(time.process_time() - began)
    return results, f"{median(ours) * 1000:7.1f}{median(theirs) * 1000:8.1f}{median(ours) / median(theirs):6.2f}"


def report_suite(name: str, cases: list[Case], run: Cluster) -> float:
    results, times = race(cases, run)
    rows = []
    for case, result in zip(cases, results, strict=True):
        found, labels = suites.found(result), [topic.label for topic in result.topics]
        label = measures.label_match(case.gold, found, labels, case.names, case.query)
        overlaps = sum(map(len, found)) + len(result.other) > len(case.hits)
        rows.append((measures.adjusted_rand(case.gold, found), measures.best_f(case.gold, found), label, overlaps))
    ari, f10, label, overlap = map(fmean, zip(*rows, strict=True))
    print(f"{name:14}{ari:6.3f}{f10:6.3f}{format(label, '.3f') if label else '-':>6}{overlap:8.2f}{times}")
    return ari


def report_strays(cases: list[Case], sources: list[Case], run: Cluster) -> None:
    rng, caught, placed = random.Random(0), [], []
    for case in cases:
        strays = [rng.choice(source.hits) for source in rng.sample(sources, 8)]
        other = run(strays + case.hits, case.query).other
        caught.append(sum(i < 8 for i in other) / 8)
        placed.append(1 - sum(i >= 8 for i in other) / len(case.hits))
    print(f"\n8 ambient hits in a banking list: {fmean(caught):.1%} in other, {fmean(placed):.1%} of the rest placed\n")


def report_long_lists(name: str, cases: list[Case], run: Cluster) -> None:
    rng, pools = random.Random(0), []
    for _ in range(7):
        hits = dict.fromkeys(hit for case in rng.sample(cases, len(cases)) for hit in case.hits)
        pools.append(Case("", list(hits)[:1000], {}, {}))
    print(f"{f'1,000 hits of {name}':40}{race(pools, run)[1]}")


def report_memory(cases: list[Case], run: Cluster) -> None:
    """The most and longest hits allowed. Memory is sampled from another thread, as the kernels release the GIL."""
    rng, snippets = random.Random(0), [str(hit.snippet) for case in cases for hit in case.hits]
    starts = (rng.randrange(len(snippets)) for _ in range(MAX_HITS))
    hits = [Hit("", " ".join(snippets[start : start + 60])[:MAX_CHARS]) for start in starts]
    process, began = psutil.Process(), time.monotonic()
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(run, hits, "")
        while not wait([job], timeout=0.002).done:
            peak = max(peak, process.memory_info().rss)
    seconds, megabytes = time.monotonic() - began, (peak - before) / 1e6
    print(f"\n{MAX_HITS} hits of {MAX_CHARS} characters: {job.result().status}, {seconds:.2f} s, +{megabytes:.0f} MB")


def draw(aris: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    ours = list(aris.values())[-1]
    names = sorted(ours, key=ours.__getitem__, reverse=True)
    axes = Figure(figsize=(8, 3.2), layout="constrained").subplots()
    for place, (method, values) in enumerate(aris.items()):
        shown = [name for name in names if name in values]
        positions = [names.index(name) + 0.27 * (place - 1) for name in shown]
        bars = axes.bar(positions, [values[name] for name in shown], 0.27, label=method, color=COLOURS[place])
        axes.bar_label(bars, fmt="%.2f", fontsize=7)
    axes.set_xticks(range(len(names)), names)
    axes.set_ylabel("adjusted Rand index")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    axes.figure.savefig(path, dpi=130)


if __name__ == "__main__":
    main()
