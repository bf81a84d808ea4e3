"""`antfacets cluster` on a large file, as a whole command, beside scikit-learn's TF-IDF and k-means.

python -m bench.large_file CORPUS

CORPUS is JSON Lines with `id`, `title` and `body`, and may be packed with xz. It is run as a CSV file, once as it is
and once with ten times the rows. scikit-learn's time is for fitting alone, with no start-up and no file to read.
"""

import csv
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import click
from threadpoolctl import threadpool_limits

from bench.speed import k_means
from clustering import Hit

TIMES = 10
ROUNDS = 5  # by turns, so that a busy machine slows both


class Run(NamedTuple):
    seconds: float
    megabytes: float
    placed: int


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(corpus: Path) -> None:
    with (lzma.open if corpus.suffix == ".xz" else open)(corpus, "rt", encoding="utf8") as lines:
        rows = [(one["id"], one["title"], one["body"]) for one in map(json.loads, lines)]
    with tempfile.TemporaryDirectory() as folder:
        command(rows[:100], 1, Path(folder))  # compiles the kernels, if this is their first use
        hits = [Hit(title, body) for _, title, body in rows]
        ours, theirs = zip(*((command(rows, 1, Path(folder)), yardstick(hits)) for _ in range(ROUNDS)), strict=True)
        once, baseline, tenfold = median_low(ours), median_low(theirs), command(rows, TIMES, Path(folder))
    print(f"{'':14}{'rows':>8}{'seconds':>9}{'MB':>6}{'placed':>8}")
    print(f"{'scikit-learn':14}{len(rows):8,}{baseline:9.1f}")
    for count, run in ((len(rows), once), (TIMES * len(rows), tenfold)):
        print(f"{'antfacets':14}{count:8,}{run.seconds:9.1f}{run.megabytes:6.0f}{run.placed / count:8.0%}")
    print(f"{once.seconds / baseline:.2f} of scikit-learn's time")
    print(f"{tenfold.seconds / once.seconds:.1f} times as long for {TIMES} times the rows")


def command(rows: list[tuple[str, str, str]], times: int, folder: Path) -> Run:
    """Each copy of a row gets a number of its own, so that no work is saved on equal texts."""
    with (folder / "in.csv").open("w", encoding="utf8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "title", "body"])
        for copy in range(times):
            table.writerows((f"{key}.{copy}", title + f" ({copy})" * bool(copy), body) for key, title, body in rows)
    arguments = [sys.executable, "-m", "sidecar", "cluster", folder / "in.csv", "--output", folder / "out.csv"]
    started = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        raise click.ClickException("antfacets cluster failed")
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        placed = sum(bool(row["topics"]) for row in csv.DictReader(file))
    return Run(seconds, usage.ru_maxrss / 1024, placed)


def yardstick(hits: list[Hit]) -> float:
    """Seconds on one thread, as antfacets runs."""
    with threadpool_limits(1):
        started = time.perf_counter()
        k_means(hits)
        return time.perf_counter() - started


if __name__ == "__main__":
    csv.field_size_limit(sys.maxsize)
    main()
