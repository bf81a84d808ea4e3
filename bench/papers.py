"""The two papers' own experiments, on our implementations.

python -m bench.papers DATA [--runs N]

DATA holds ambient.jsonl and uci/*.csv (numeric rows with the class last).
"""

import csv
from pathlib import Path
from statistics import fmean, harmonic_mean

import click
import numpy as np
from sklearn.metrics import rand_score
from sklearn.preprocessing import minmax_scale

from bench import measures, suites
from clustering import ALGORITHMS, cluster, cluster_vectors

# F_c of the fuzzy ants in Tables V and VII of Schockaert et al.
PUBLISHED = {"ART1": 0.15, "ART2": 0.07, "ART3": 0.12, "ART4": 0.24, "ART5": 0.23, "ART6": 0.01}
PUBLISHED |= {"wine": 0.13, "iris": 0.16, "glass": 0.36, "soybean": 0.11, "thyroid": 0.18, "pima": 0.44}

# Table IV: each class's size and mean, with a standard deviation of 0.2. ART4 is uniform, and is made below.
# The paper gives ART3's last class the mean of its second. We take that for a misprint of (0.8, 0.2).
LOW, HIGH = 0.2, 0.8
GAUSSIAN = {
    "ART1": [(100, (x, y)) for x in (LOW, HIGH) for y in (LOW, HIGH)],
    "ART2": [(500, (LOW, LOW)), (500, (HIGH, HIGH))],
    "ART3": [(500, (LOW, LOW)), (500, (HIGH, HIGH)), (50, (LOW, HIGH)), (50, (HIGH, LOW))],
    "ART5": [(100, (x, y)) for x in (LOW, HIGH, 1.4) for y in (LOW, HIGH, 1.4)],
    "ART6": [(100, (x, y) * 4) for x in (LOW, HIGH) for y in (LOW, HIGH)],
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=10, show_default=True, help="For each numeric set. The paper has 50.")
def main(data: Path, runs: int) -> None:
    print(f"{'F_c':10}{'ours':>6}{'paper':>7}")
    for name, published in PUBLISHED.items():
        errors = []
        for seed in range(runs):
            rows, classes = artificial(name, seed) if name.startswith("ART") else real(data / "uci" / f"{name}.csv")
            errors.append(1 - rand_score(classes, cluster_vectors(minmax_scale(rows), seed=seed)))  # eq. 8
        print(f"{name:10}{fmean(errors):6.2f}{published:7.2f}")

    cases = suites.read(data / "ambient.jsonl")
    columns = ["precision", "recall", "F", "accuracy", "SSL_1", "SSL_2", "SSL_3", "SSL_4"]
    print(f"\n{'ambient':10}" + "".join(f"{column:>10}" for column in columns))
    for algorithm in ALGORITHMS:
        rows = []
        for case in cases:
            found = suites.found(cluster(case.hits, case.query, algorithm=algorithm))
            lengths = [measures.search_length(case.gold, found, len(case.hits), k) for k in range(1, 5)]
            rows.append([100 * value for value in measures.retrieval(case.gold, found)] + lengths)
        precision, recall, *rest = map(fmean, zip(*rows, strict=True))
        figures = [precision, recall, harmonic_mean([precision, recall]), *rest]
        print(f"{algorithm:10}" + "".join(f"{figure:10.1f}" for figure in figures))


def artificial(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    if name == "ART4":
        classes = [rng.uniform((low, -10), (high, 10), (100, 2)) for low, high in ((-1, 1), (2, 3))]
    else:
        classes = [rng.normal(mean, 0.2, (size, len(mean))) for size, mean in GAUSSIAN[name]]
    return np.concatenate(classes), np.repeat(range(len(classes)), [len(rows) for rows in classes])


def real(path: Path) -> tuple[np.ndarray, np.ndarray]:
    table = np.array([row for row in csv.reader(path.read_text().splitlines()) if row])
    return table[:, :-1].astype(float), table[:, -1]


if __name__ == "__main__":
    main()
