"""`antfacets cluster` on a large file, as a whole command, beside scikit-learn's TF-IDF and k-means.

python -m bench.large_file CORPUS

CORPUS is JSON Lines with `id`, `title` and `body`, and may be packed with xz. It is run as a CSV file, once as it is
and once with ten times the rows. scikit-learn's time is for fitting alone, with no start-up and no file to read.
With `--unread`, some of its rows are run alone, beside 768 numbers each, and in a table of 16,383 columns.
"""

import csv
import json
import lzma
import os
import random
import resource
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
UNREAD = [
    ("in.json", 5000, 0),
    ("in.json", 5000, 768),
    ("in.json", 10_000, 768),
    ("in.csv", 300, 0),
    ("in.csv", 300, 16_380),
]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    placed: int


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--unread", is_flag=True, help="Measure what fields cost that are not read.")
def main(corpus: Path, unread: bool) -> None:
    with (lzma.open if corpus.suffix == ".xz" else open)(corpus, "rt", encoding="utf8") as lines:
        rows = [(one["id"], one["title"], one["body"]) for one in map(json.loads, lines)]
    with tempfile.TemporaryDirectory() as folder:
        command(rows[:100], 1, Path(folder))  # compiles the kernels, if this is their first use
        if unread:
            with_unread_fields(rows, Path(folder))
            return
        hits = [Hit(title, body) for _, title, body in rows]
        ours, theirs = zip(*((command(rows, 1, Path(folder)), yardstick(hits)) for _ in range(ROUNDS)), strict=True)
        once, baseline, tenfold = median_low(ours), median_low(theirs), command(rows, TIMES, Path(folder))
    print(f"{'':14}{'rows':>8}{'seconds':>9}{'MB':>6}{'placed':>8}")
    print(f"{'scikit-learn':14}{len(rows):8,}{baseline:9.1f}")
    for count, run in ((len(rows), once), (TIMES * len(rows), tenfold)):
        print(f"{'antfacets':14}{count:8,}{run.seconds:9.1f}{run.megabytes:6.0f}{run.placed / count:8.0%}")
    print(f"{once.seconds / baseline:.2f} of scikit-learn's time")
    print(f"{tenfold.seconds / once.seconds:.1f} times as long for {TIMES} times the rows")


def with_unread_fields(rows: list[tuple[str, str, str]], folder: Path) -> None:
    chance = random.Random(0)
    vector = [chance.gauss(0, 1) for _ in range(768)]
    print(f"{'file':10}{'rows':>8}{'numbers':>9}{'CPU s':>7}{'MB':>6}")
    for name, count, numbers in UNREAD:
        with (folder / name).open("w", encoding="utf8", newline="") as file:
            if name.endswith(".csv"):
                csv.writer(file).writerow(["id", "title", "body", *(f"c{column}" for column in range(numbers))])
                csv.writer(file).writerows([*row, *chance.choices(range(999), k=numbers)] for row in rows[:count])
            else:  # a record at a time, since a child's peak memory starts at its parent's
                for at, (key, title, body) in enumerate(rows[:count]):
                    record = {"id": key, "title": title, "body": body, "vector": vector[:numbers]}
                    file.write(("," if at else "[") + json.dumps(record))
                file.write("]")
        usage = cluster(folder / name)
        print(f"{name:10}{count:8,}{numbers:9,}{usage.ru_utime + usage.ru_stime:7.1f}{usage.ru_maxrss / 1024:6.0f}")


def cluster(*arguments: object) -> resource.struct_rusage:
    line = [sys.executable, "-m", "sidecar", "cluster", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("antfacets cluster failed")
    return usage


def command(rows: list[tuple[str, str, str]], times: int, folder: Path) -> Run:
    """Each copy of a row gets a number of its own, so that no work is saved on equal texts."""
    with (folder / "in.csv").open("w", encoding="utf8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "title", "body"])
        for copy in range(times):
            table.writerows((f"{key}.{copy}", title + f" ({copy})" * bool(copy), body) for key, title, body in rows)
    started = time.perf_counter()
    usage = cluster(folder / "in.csv", "--output", folder / "out.csv")
    seconds = time.perf_counter() - started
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
