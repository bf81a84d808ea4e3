"""Time and memory of the clustering library, beside scikit-learn's TF-IDF and k-means on the same lists.

python -m bench.speed DATA [--algorithm NAME] [--model M] [--subtopics]
"""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from statistics import median

import click
import psutil
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from bench import suites
from bench.suites import Case
from clustering import ALGORITHMS, MAX_CHARS, MAX_HITS, Hit, Result, cluster, warm_up

Cluster = Callable[[list[Hit], str], Result]

LONG_LIST = 1000


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="ants")
@click.option("--model", help="A model2vec folder or Hugging Face id.")
@click.option("--subtopics", is_flag=True, help="Only the `topics` key shows them.")
def main(data: Path, algorithm: str, model: str | None, subtopics: bool) -> None:
    loaded = {path.stem: suites.read(path) for path in suites.paths(data)}
    warm_up(model)
    run = partial(cluster, algorithm=algorithm, model=model, subtopics=subtopics)
    with threadpool_limits(1):
        print(f"{'':28}{'ms':>7}{'k-means':>8}{'ratio':>6}")
        for name, cases in loaded.items():
            print(f"{name:28}{race(cases, run)}")
        for name, cases in loaded.items():
            if cases[0].language == "en":
                print(f"{f'{LONG_LIST:,} hits of {name}':28}{race(pooled(cases), run)}")
        report_memory([case for cases in loaded.values() for case in cases if case.language == "en"], run)


def k_means(hits: list[Hit]) -> list[str]:
    """The yardstick: ten clusters, the best of three starts, each named by its heaviest term."""
    tf_idf = TfidfVectorizer(stop_words="english")
    weights = tf_idf.fit_transform([f"{hit.title} {hit.snippet}" for hit in hits])
    centres = KMeans(min(10, len(hits)), n_init=3, random_state=0).fit(weights).cluster_centers_
    return list(tf_idf.get_feature_names_out()[centres.argmax(axis=1)])


def race(cases: list[Case], run: Cluster) -> str:
    """Median CPU time of ours and of the yardstick, taking turns by ten lists so that a busy machine slows both."""
    ours, theirs = [], []
    for start in range(0, len(cases), 10):
        ours += [_seconds(run, case.hits, case.query) for case in cases[start : start + 10]]
        theirs += [_seconds(k_means, case.hits) for case in cases[start : start + 10]]
    return f"{median(ours) * 1000:7.1f}{median(theirs) * 1000:8.1f}{median(ours) / median(theirs):6.2f}"


def pooled(cases: list[Case]) -> list[Case]:
    """Long lists, each of whole short ones, with no query."""
    rng, pools = random.Random(0), []
    for _ in range(7):
        hits = [hit for case in rng.sample(cases, len(cases)) for hit in case.hits]
        pools.append(Case("", hits[:LONG_LIST], {}, {}))
    return pools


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


def _seconds(work: Callable, *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


if __name__ == "__main__":
    main()
